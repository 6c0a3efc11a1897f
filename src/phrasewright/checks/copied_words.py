"""Detection of source words that were copied to a draft because they have no translation."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from phrasewright.analogy.shapes import detect_main_script
from phrasewright.checks.findings import Finding
from phrasewright.text.tokens import Token, TokenKind

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine


def check_copied_words(
    source: str, source_tokens: Sequence[Token], target_tokens: Sequence[Token], engine: Engine | None
) -> Iterator[Finding]:
    """Yield a finding for each copied word that `engine` does not know.

    Without an engine, a copy is indistinguishable from a cognate, so only foreign scripts are reported.
    """
    copies = {token.text: token for token in reversed(target_tokens) if token.kind is TokenKind.WORD}
    words = {token.text: token for token in _iter_common_words(source_tokens) if token.text in copies}
    if not words:
        return
    if engine:
        unknown = set(engine.translate(source).unknown_words)
        terms = [occurrence.span for occurrence in engine.terms.find(source)]
        unknown -= {
            text for text, word in words.items() if any(start <= word.start < end for start, end in terms)
        }
    else:
        source_words = {token.text for token in source_tokens}
        translated = [text for text in copies if text not in source_words and text.isalpha()]
        unknown = {
            text
            for text in words
            if translated and detect_main_script([text]) != detect_main_script(translated)
        }
    for text, word in words.items():
        if text in unknown:
            message = (
                f"“{text}” is copied from the source. Translate it, or add it as a do-not-translate term."
            )
            yield Finding("unknown-word", message, (word[1:3],), (copies[text][1:3],))


def _iter_common_words(tokens: Sequence[Token]) -> Iterator[Token]:
    """Yield the words that are neither names nor code. The first counts if lower case follows it."""
    words = [token for token in tokens if token.kind is TokenKind.WORD]
    for index, word in enumerate(words):
        is_first_of_sentence = (
            index == 0 and word.text.istitle() and len(words) > 1 and words[1].text.islower()
        )
        if (
            word.text.isalpha()
            and len(word.text) > 1
            and (word.text == word.text.lower() or is_first_of_sentence)
        ):
            yield word
