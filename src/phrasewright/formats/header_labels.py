"""Recognise freely worded column labels, such as `Texto original`, `Übersetzung` and `text_en`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

import regex

from phrasewright.text.languages import find_language_code, get_base_language

_MAX_WORDS = 4
# Each alternative matches at the start of a word. `\b` ends those that are also prefixes of common words.
_ROLE_PATTERNS = (
    regex.compile(
        r"\m(?:sources?\b|src\b|msgid|ori[gğjx]i?[ie]n|orixe|origem|orygina|izvor|fuente|fonte\b|sorgente|partida|"
        r"partenza|départ|ausgang|quell|urtext|ursprung|bron|oorspr|käll|kilde|lähde|lähte|alkuper|alkutek|"
        r"źródł|zdroj|forrás|eredeti|surs[aă]|kaynak|mənbə|avot|šaltin|oriģin|sumber|asli\b|asal\b|nguồn|gốc|"
        r"chanzo|jatorri|iturbur|ffynhonn|gwreiddiol|frumtext|burim|исходн|источник|ориг[иі]н|джерел|вихідн|"
        r"извор|изходен|түпнұсқа|πρωτότυπ|πηγ[ήα]|(?:ال)?(?:مصدر|أصل)|اصل|مبدأ|مبدا|منبع|ה?מקור|मूल|स्रोत|"
        r"মূল|উৎস|மூல|բնագիր|ორიგინალ)|原文|原语|原語|源|ソース|翻訳元|원문|원본|소스|ต้นฉบับ|ต้นทาง"
        r"|^(?:from|input|before|texte?|texto|testo|teksti?|текст|sentence|frase|phrase|satz|segmento?|string)$"
    ),
    regex.compile(
        r"\m(?:targets?\b|tgt\b|trg\b|msgstr|translat|locali[sz]ed|tradu[cçkzitçïí]|tradott|destin|cible|"
        r"arrivée|arrivo|llegada|chegada|meta\b|alvo\b|übersetz|uebersetz|ziel|vertal|vertaald|doel|översätt|"
        r"översatt|overs[æea]t|mål|käännö|kohde|tõl[gk]|(?:prze)?tłumacz|przekład|docelow|překlad|preklad|cíl|"
        r"cieľ|fordít|cél|țint|çeviri|hedef|tərcümə|tarjima|tulkoj|vertim|pr[i]?j?evod|terjemah|sasaran|dịch|"
        r"đích|tafsiri|(?:pag)?sasalin|salin\b|itzulpen|cyfieithi|aistriúch|þýðing|përkthim|перевод|"
        r"перевед|целев|переклад|пераклад|превод|аударма|μετάφρασ|μεταφρασ|στόχο|(?:ال)?(?:ترجم|مترجم|هدف)|"
        r"مقصد|ה?תרגום|ה?יעד|अनुवाद|लक्ष्य|অনুবাদ|மொழிபெயர்|թարգման|თარგმან)|译|譯|訳(?!元)|目标|目標|ターゲット|"
        r"번역|대상|แปล|ปลายทาง|^(?:to|output|after)$"
    ),
)
_LABEL_LOCALES = "ar cs da de el es fi fr he hi hu id it ja ko nb nl pl pt ro ru sv th tr uk vi zh"
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_CAMEL_CASE = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
# `en` and `de` are also words, so a code needs capitals or punctuation: `EN text`, `text_en`, `Text (en)`.
_MARKED_CODE = re.compile(r"\b[A-Z]{2}\b|(?<=[_(\[.-])[a-zA-Z]{2}(?![^\W_])|^[a-zA-Z]{2}(?=_)")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\W*$")
_COLUMN_NUMBER = re.compile(r"(.*?[^\W\d])[ _]?(?:(\d)|\b([A-Z]))")
_MARKUP = re.compile(r"[%<{]")
_MIN_BODY_ROWS, _MIN_SENTENCE_SHARE = 10, 0.8


class Label(NamedTuple):
    roles: frozenset[int]  # 0 for the source, 1 for the target
    languages: frozenset[str]  # base codes

    def get_side(self, bases: Sequence[str]) -> int | None:
        """Return 0 for the source column, 1 for the target column, or None. A language outranks a role."""
        sides = {side for side, base in enumerate(bases) if base in self.languages}
        sides = sides if len(sides) == 1 else set(self.roles)
        return min(sides) if len(sides) == 1 else None


def parse_label(cell: str, bases: tuple[str, str]) -> Label:
    """Return the roles and the languages that `cell` names. `bases` are the engine's base language codes."""
    if not _is_label_shaped(cell):
        return Label(frozenset(), frozenset())
    words = _split_words(_CAMEL_CASE.sub(" ", cell))
    roles = (role for role, pattern in enumerate(_ROLE_PATTERNS) if pattern.search(" ".join(words)))
    names = [word for word in words if not (word.isascii() and len(word) < 4)] + _MARKED_CODE.findall(cell)
    codes = (find_language_code(name, bases) or _load_language_names(bases).get(name) for name in names)
    return Label(frozenset(roles), frozenset(get_base_language(code) for code in codes if code))


def is_unlabelled_header(pairs: Sequence[tuple[str, str]]) -> bool:
    """Return whether the first of a two-column table's `pairs` is a header that names no known roles."""
    if len(pairs) < 2 or not all(map(_is_label_shaped, header := pairs[0])):
        return False
    first, second = (_COLUMN_NUMBER.fullmatch(cell.strip()) for cell in header)
    if first and second and first[1] == second[1] and first.groups() != second.groups():
        return True  # `Column1`, `Column2`
    body = pairs[1:]
    sentence_count = sum(not all(map(_is_label_shaped, pair)) for pair in body)
    if len(body) < _MIN_BODY_ROWS or sentence_count < _MIN_SENTENCE_SHARE * len(body):
        return False
    cells = [_split_words(cell) for cell in header]
    if cells[0] == cells[1] or _MARKUP.search("".join(header)):
        return False
    # Both labels of a header are in one language, so one of them is foreign to its column.
    columns = [set(_split_words(" ".join(column))) for column in zip(*body, strict=True)]
    return any(
        columns[side].isdisjoint(words)
        and not columns[1 - side].isdisjoint(set(words) - set(cells[1 - side]))
        for side, words in enumerate(cells)
    )


def _is_label_shaped(cell: str) -> bool:
    return (
        len(cell) <= 15 * _MAX_WORDS
        and 0 < len(_split_words(cell)) <= _MAX_WORDS
        and not _SENTENCE_END.search(cell)
    )


def _split_words(text: str) -> list[str]:
    return _WORD.findall(normalize("NFC", text).lower())


@cache
def _load_language_names(bases: tuple[str, str]) -> dict[str, str]:
    """Return the base code for each name that a major language has for one of `bases`."""
    from babel import Locale

    names = [Locale(locale).languages for locale in _LABEL_LOCALES.split()]
    return {by_code[base].lower(): base for by_code in names for base in bases if base in by_code}
