"""Inflect the words around a count for a plural form.

The models see every number as one class, so they cannot tell `2 файла` from `5 файлов`. The memory can:
its plural entries, and its sentences with literal numbers, show which word each form takes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from threading import Lock
from typing import NamedTuple

from phrasewright.formats.context import Context
from phrasewright.formats.pair_file import Segment
from phrasewright.formats.plural_forms import get_form_index, get_plurals
from phrasewright.segments.language import Language
from phrasewright.storage.memory import LogPosition, Memory
from phrasewright.text.casing import capitalise, is_capitalised, to_lower, to_upper
from phrasewright.text.counts import find_count_token
from phrasewright.text.escapes import Edit
from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.stems import get_stemmer
from phrasewright.text.tokens import Token, TokenKind

_MAX_SEGMENTS = 10_000  # of each type of evidence; the newest are used
_OFFSETS = (1, 2, -1)  # from the count: a noun or adjective, the word after it, and a preceding verb
_MAX_PREPOSITION_LENGTH = 3
_ENTRY_WEIGHT = 10  # relative to a literal number, which may be a label rather than a count
_MIN_FREQUENCY_RATIO = 0.5  # to the most frequent word, at which a word is accepted
_PREFIX_LENGTH = 4  # of the stem in a language that has no stemmer

type _Key = tuple[int, str, str, str]  # offset, preposition, stem after the count, stem at the offset


class _Neighbor(NamedTuple):
    key: _Key
    word: str  # in lower case
    token: Token


class PluralAgreement:
    """Corrects the words around a count. Any number of threads may share it.

    The memory is first read when a plural form is translated.
    """

    def __init__(self, memory: Memory, language: Language) -> None:
        self._memory, self._language, self._lock = memory, language, Lock()
        self._position: LogPosition | None = None
        self._frequencies: dict[_Key, dict[int, Counter[str]]] = {}  # by key, then form, then word

    def find_edits(self, text: str, form: int) -> list[Edit]:
        """Return the spans of `text` that do not agree with `form`, each with its replacement."""
        tokens = self._language.tokenize_words(text)
        count = find_count_token(tokens)
        if count is None or get_plurals(self._language.code).form_count == 1:
            return []
        frequencies, edits = self._load_frequencies(), []
        for key, word, token in self._iter_neighbors(tokens, tokens.index(count)):
            by_form = frequencies.get(key, {})
            if form not in by_form:
                continue
            [(best, frequency)] = by_form[form].most_common(1)
            is_contradicted = frequency >= _ENTRY_WEIGHT or any(word in words for words in by_form.values())
            if is_contradicted and by_form[form][word] < _MIN_FREQUENCY_RATIO * frequency:
                edits.append((token.start, token.end, self._copy_case(best, token.text)))
        return edits

    def _load_frequencies(self) -> dict[_Key, dict[int, Counter[str]]]:
        with self._lock:
            if (position := self._memory.get_log_position()) != self._position:
                frequencies = defaultdict[_Key, dict[int, Counter[str]]](dict)
                for key, form, word, weight in (*self._iter_entry_words(), *self._iter_number_words()):
                    frequencies[key].setdefault(form, Counter())[word] += weight
                self._position, self._frequencies = position, frequencies
            return self._frequencies

    def _iter_entry_words(self) -> Iterator[tuple[_Key, int, str, int]]:
        """Yield each form's words under the keys of all parallel forms, whose stems may differ."""
        entries = defaultdict[object, list[tuple[int, _Neighbor]]](list)
        for segment in self._memory.find_plural_forms(_MAX_SEGMENTS):
            tokens, form = self._language.tokenize_words(segment.target), segment.context.plural_form
            if form is not None and (count := find_count_token(tokens)):
                index = tokens.index(count)
                for neighbor in self._iter_neighbors(tokens, index):
                    entries[_get_entry_id(segment), len(tokens), index, neighbor.key[0]].append(
                        (form, neighbor)
                    )
        for forms in entries.values():
            for key in {neighbor.key for _, neighbor in forms}:
                yield from ((key, form, neighbor.word, _ENTRY_WEIGHT) for form, neighbor in forms)

    def _iter_number_words(self) -> Iterator[tuple[_Key, int, str, int]]:
        for target in self._memory.find_targets_with_numbers(_MAX_SEGMENTS):
            tokens = self._language.tokenize_words(target)
            for index, token in enumerate(tokens):
                if token.text.isdecimal() and len(token.text) < 4:  # not a year
                    form = get_form_index(int(token.text), self._language.code)
                    yield from ((key, form, word, 1) for key, word, _ in self._iter_neighbors(tokens, index))

    def _iter_neighbors(self, tokens: Sequence[Token], count_index: int) -> Iterator[_Neighbor]:
        """Yield the words that may agree with the count. The key has any preposition, which sets case."""
        words = {
            offset: to_lower(tokens[index].text, self._language.base)
            for offset in _OFFSETS
            if 0 <= (index := count_index + offset) < len(tokens) and tokens[index].kind is TokenKind.WORD
        }
        if 1 not in words:
            return
        stem = get_stemmer(self._language.code) or (lambda word: word[:_PREFIX_LENGTH])
        preposition = words.pop(-1, "") if len(words.get(-1, "")) <= _MAX_PREPOSITION_LENGTH else ""
        for offset, word in words.items():
            yield _Neighbor(
                (offset, preposition, stem(words[1]), stem(word)), word, tokens[count_index + offset]
            )

    def _copy_case(self, word: str, original: str) -> str:
        if original.isupper():
            return to_upper(word, self._language.base)
        return capitalise(word, self._language.base) if is_capitalised(original) else word


def is_reusable_form(segment: Segment, context: Context) -> bool:
    """Return False if `segment` is another plural form than `context`'s, and adds or omits the count."""
    if "plural" not in segment.metadata or segment.context.plural_form == context.plural_form:
        return True
    source, target = (
        sum(token.kind is TokenKind.PLACEHOLDER for token in get_tokenizer("en").tokenize(text))
        for text in (segment.source, segment.target)
    )
    return source == target


def _get_entry_id(segment: Segment) -> object:
    """Return a value that is equal for the forms of one entry."""
    return segment.context.name, str(segment.metadata["plural"].get("of", segment.source))
