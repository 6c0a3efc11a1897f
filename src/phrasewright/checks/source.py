"""Check a text before it is translated: the PACE writing rules that need no parser, and unknown words."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from phrasewright.checks.english import check_english
from phrasewright.checks.findings import Finding, Span
from phrasewright.checks.messages import check_message_syntax
from phrasewright.errors import check_range
from phrasewright.text.languages import check_language, get_base_language
from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.sentences import split_sentences
from phrasewright.text.tokens import Token, TokenKind, is_unspaced

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine

MAX_SENTENCE_LENGTH = 25  # words

_CODE_LIKE = re.compile(r"[\d_.=&]")
_SPACE = re.compile(r"\s")
_QUOTED_CODE = re.compile(r"`[^`]{1,200}`")


def check_source(
    text: str, language: str, engine: Engine | None = None, *, max_sentence_length: int = MAX_SENTENCE_LENGTH
) -> list[Finding]:
    """Return the findings in the segment `text`, in order of position.

    With an `engine`, its unknown words are also reported. `max_sentence_length` is in words.
    """
    [findings] = check_sources([text], language, engine, max_sentence_length=max_sentence_length)
    return findings


def check_sources(
    texts: Sequence[str],
    language: str,
    engine: Engine | None = None,
    *,
    max_sentence_length: int = MAX_SENTENCE_LENGTH,
) -> Iterator[list[Finding]]:
    """Yield the result of `check_source` for each of `texts`, which `engine` translates on all cores."""
    check_range("The maximum sentence length", max_sentence_length, 1, 10_000)
    unknown_words: Iterable[Sequence[str]] = [()] * len(texts)
    if engine:
        translations = engine.translate_all(texts, threads=1 if len(texts) == 1 else None)
        unknown_words = (translation.unknown_words for translation in translations)
    for text, words in zip(texts, unknown_words, strict=True):
        yield _check_segment(text, language, words, max_sentence_length)


def _check_segment(text: str, language: str, unknown_words: Sequence[str], max_length: int) -> list[Finding]:
    tokens = get_tokenizer(check_language(language)).tokenize(text)
    findings = list(_check_sentence_lengths(text, tokens, language, max_length))
    if get_base_language(language) == "en":
        findings += check_english(_mask_code(text, tokens))
    findings += _check_unknown_words(tokens, unknown_words)
    findings += check_message_syntax(text)
    return sorted(findings, key=lambda finding: finding.source_spans)


def _mask_code(text: str, tokens: Sequence[Token]) -> str:
    """Return `text` with tags replaced by spaces, and code and URLs by underscores. Offsets are unchanged."""
    characters = list(_QUOTED_CODE.sub(lambda code: "_" * len(code[0]), _SPACE.sub(" ", text)))
    for token in tokens:
        if token.kind > TokenKind.NUMBER:
            characters[token.start : token.end] = (" " if token.kind is TokenKind.TAG else "_") * len(
                token.text
            )
    return "".join(characters)


def _check_sentence_lengths(
    text: str, tokens: Sequence[Token], language: str, max_length: int
) -> Iterator[Finding]:
    if len(tokens) <= max_length:
        return
    prose = _mask_code(text, tokens)
    unspaced_offsets = [token.start for token in tokens if is_unspaced(token.text)]
    for start, end in split_sentences(text, language):
        word_count = sum(
            any(map(str.isalnum, chunk)) and not is_unspaced(chunk) for chunk in prose[start:end].split()
        )
        word_count += bisect_left(unspaced_offsets, end) - bisect_left(unspaced_offsets, start)
        if word_count > max_length:
            message = (
                f"This sentence has {word_count} words. Split it into sentences of at most {max_length}."
            )
            yield Finding("long-sentence", message, ((start, end),))


def _check_unknown_words(tokens: Sequence[Token], unknown_words: Sequence[str]) -> Iterator[Finding]:
    """Yield a finding for each of `unknown_words`, except code and acronyms, which are meant to be copied."""
    reported_words = {word for word in unknown_words if not _CODE_LIKE.search(word) and not word.isupper()}
    spans: defaultdict[str, list[Span]] = defaultdict(list)
    for token in tokens:
        if token.text in reported_words:
            spans[token.text].append((token.start, token.end))
    for word, word_spans in spans.items():
        message = f"The engine does not know “{word}”. Check the spelling, use another word, or add a term."
        yield Finding("unknown-word", message, tuple(word_spans))
