"""Check a translation against its source: numbers, negations, codes, terms and untranslated text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from phrasewright.checks.codes import check_codes, check_markup, check_percent_signs
from phrasewright.checks.copied_words import check_copied_words
from phrasewright.checks.findings import Finding
from phrasewright.checks.messages import check_message
from phrasewright.checks.negation import check_negation
from phrasewright.checks.numbers import check_numbers
from phrasewright.checks.pairs import DEFAULT_OPTIONS, OptionalCount, PairOptions, select_plural_source
from phrasewright.checks.units import check_units
from phrasewright.formats.context import Context
from phrasewright.text.escapes import find_lone_apostrophe
from phrasewright.text.languages import check_language, get_base_language
from phrasewright.text.message_format import has_selection
from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.tokens import Token, TokenKind

if TYPE_CHECKING:
    from phrasewright.adaptation.terms import Breach
    from phrasewright.engine.engine import Engine

_MIN_COPIED_WORDS = 3  # consecutive plain words, in a fully copied segment
_MIN_RUN_LENGTH = 6  # consecutive plain words, in a partly copied segment
_QUOTED = re.compile(r"`[^`]{1,400}`|\"[^\"]{1,400}\"|“[^”]{1,400}”|«[^»]{1,400}»")


def check_translation(
    source: str,
    target: str,
    languages: tuple[str, str],
    engine: Engine | None = None,
    options: PairOptions = DEFAULT_OPTIONS,
) -> list[Finding]:
    """Return the findings in `target`, a translation of `source` between `languages`.

    With an `engine`, term violations and copied unknown words are also reported.
    """
    languages = check_language(languages[0]), check_language(languages[1])

    def check_variant(source_text: str, target_text: str, count: OptionalCount | None) -> list[Finding]:
        findings = _check_text(source_text, target_text, languages, engine, options.is_confirmed)
        count = count or options.optional_count
        return [
            finding
            for finding in findings
            if not (count and _is_about_count(finding, source_text, target_text, count))
        ]

    if options.is_java and (apostrophe := find_lone_apostrophe(target)) and not find_lone_apostrophe(source):
        message = "Java's MessageFormat reads a single apostrophe as a quote. Double it."
        return [Finding("syntax", message, (), (apostrophe,))]
    if target.strip() and (
        options.is_icu or options.is_java or has_selection(source) or has_selection(target)
    ):
        return check_message(source, target, languages, check_variant)
    return check_variant(source, target, None)


def check_segment(
    source: str, target: str, languages: tuple[str, str], engine: Engine | None, context: Context
) -> list[Finding]:
    """Return the findings in the translation of a document's unit, which has `context`."""
    compared, count = source, None
    if context.implied_numbers:
        plural = context.plural_source or source
        compared, count = select_plural_source(source, plural, target, context.implied_numbers)
    options = PairOptions(is_java=context.is_java, optional_count=count)
    findings = check_translation(compared, target, languages, engine, options)
    return findings if compared == source else [replace(finding, source_spans=()) for finding in findings]


def _is_about_count(finding: Finding, source: str, target: str, count: OptionalCount) -> bool:
    """Return whether `finding` says only that `count` is omitted, or is written as its value."""
    source_texts = [source[slice(*span)] for span in finding.source_spans]
    target_texts = [target[slice(*span)] for span in finding.target_spans]
    if finding.kind == "placeholder":
        return source_texts == [count.placeholder] and not target_texts
    values = [
        text for text in source_texts + target_texts if text.isdecimal() and float(text) in count.numbers
    ]
    return finding.kind == "number" and values == source_texts + target_texts


def _check_text(
    source: str, target: str, languages: tuple[str, str], engine: Engine | None, is_confirmed: bool
) -> list[Finding]:
    source_tokens, target_tokens = (
        get_tokenizer(languages[0]).tokenize(source),
        get_tokenizer(languages[1]).tokenize(target),
    )
    if _has_text(source_tokens) and not _has_text(target_tokens):
        return [Finding("empty", "The translation is empty.", ((0, len(source)),))]
    findings = [*check_numbers(source, target, languages), *check_codes(source_tokens, target_tokens)]
    findings += check_markup(source, target)
    findings += check_percent_signs(source, target)
    findings += check_units((source, target), (source_tokens, target_tokens), languages)
    findings += check_negation((source_tokens, target_tokens), languages, engine)
    if get_base_language(languages[0]) != get_base_language(languages[1]):
        untranslated = list(_check_untranslated(source, target, source_tokens, target_tokens, engine))
        if not (untranslated or is_confirmed):
            untranslated += check_copied_words(source, source_tokens, target_tokens, engine)
        findings += untranslated
    if engine:
        findings += (
            _build_term_finding(breach, source, target) for breach in engine.terms.breaches(source, target)
        )
    return findings


def _build_term_finding(breach: Breach, source: str, target: str) -> Finding:
    term, concept = source[slice(*breach.source_span)], breach.concept
    expected = " or ".join(f"“{text}”" for text in ((term,) if concept.do_not_translate else concept.targets))
    if breach.target_span is None:
        return Finding("term", f"The termbase has {expected} for “{term}”.", (breach.source_span,))
    message = f"“{target[slice(*breach.target_span)]}” is forbidden for “{term}”."
    return Finding(
        "term",
        f"{message} Use {expected}." if expected else message,
        (breach.source_span,),
        (breach.target_span,),
    )


def _has_text(tokens: Sequence[Token]) -> bool:
    return any(token.kind is not TokenKind.TAG for token in tokens)


def _is_plain_word(token: Token) -> bool:
    """Return whether `token` is a lower-case word, and not a name or code that a translation may keep."""
    return (
        token.kind is TokenKind.WORD
        and token.text[:1].isalpha()
        and token.text == token.text.lower()
        and not re.search(r"[\d_.=]", token.text)
    )


def _check_untranslated(
    source: str, target: str, source_tokens: list[Token], target_tokens: list[Token], engine: Engine | None
) -> Iterator[Finding]:
    words = [
        [token.text for token in side if token.kind is TokenKind.WORD]
        for side in (source_tokens, target_tokens)
    ]
    if words[0] and words[0] == words[1]:
        is_prose = any(
            len(run) >= _MIN_COPIED_WORDS
            for run in _find_word_runs(source, source_tokens, allow_initial_capital=True)
        )
        if is_prose or (engine and _translates_all_words(engine, source, words[0])):
            message = "The translation is the same as the source."
            yield Finding("untranslated", message, ((0, len(source)),), ((0, len(target)),))
        return
    source_spans = {
        tuple(token.text for token in run[start : start + _MIN_RUN_LENGTH]): (
            run[start].start,
            run[start + _MIN_RUN_LENGTH - 1].end,
        )
        for run in _find_word_runs(source, source_tokens)
        for start in range(len(run) - _MIN_RUN_LENGTH + 1)
    }
    for run in _find_word_runs(target, target_tokens) if source_spans else ():
        keys = [
            tuple(token.text for token in run[start : start + _MIN_RUN_LENGTH]) for start in range(len(run))
        ]
        if copied := [start for start, key in enumerate(keys) if key in source_spans]:
            span = run[copied[0]].start, run[copied[-1] + _MIN_RUN_LENGTH - 1].end
            origins = sorted(source_spans[keys[start]] for start in copied)
            yield Finding(
                "untranslated",
                "These words are left as in the source.",
                ((origins[0][0], origins[-1][1]),),
                (span,),
            )


def _find_word_runs(
    text: str, tokens: Sequence[Token], allow_initial_capital: bool = False
) -> list[list[Token]]:
    """Return the runs of plain words in `tokens` that are outside the quotation marks of `text`.

    With `allow_initial_capital`, the first token may be capitalised.
    """
    masked_text = _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), text)
    runs: list[list[Token]] = [[]]
    for index, token in enumerate(token for token in tokens if token.kind is not TokenKind.TAG):
        word = (
            token._replace(text=token.text.lower())
            if allow_initial_capital and not index and token.text.istitle()
            else token
        )
        if _is_plain_word(word) and masked_text[token.start] != "\0":
            runs[-1].append(token)
        elif runs[-1]:
            runs.append([])
    return runs


def _translates_all_words(engine: Engine, source: str, words: list[str]) -> bool:
    """Return whether `engine` translates all `words` of `source`, a short label such as `Save`."""
    translation = get_tokenizer(engine.target).tokenize(engine.translate(source).text)
    return {word.lower() for word in words}.isdisjoint(token.text.lower() for token in translation)
