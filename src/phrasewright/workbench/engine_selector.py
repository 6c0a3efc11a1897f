"""Selection of an engine by language pair, for the APy, LibreTranslate and tmserver protocols."""

from collections.abc import Iterable
from typing import NamedTuple

from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.tokens import TokenKind
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.errors import NotFoundError
from phrasewright.workbench.languages import score_language_match

_DETECTION_CHARACTERS = 500  # length of the prefix that language detection reads


class Detection(NamedTuple):
    """A candidate source language of a text."""

    language: str
    confidence: float  # vocabulary coverage, in per cent


class EngineSelector:
    """The trained engines among `engines`, by language pair. The first engine wins a tie."""

    def __init__(self, engines: Iterable[EngineHandle]) -> None:
        self._pairs = {handle: pair for handle in engines if (pair := handle.languages)}

    def list_pairs(self) -> list[tuple[str, str]]:
        """Return each language pair with and without its variants, as clients use only listed pairs."""
        return list(
            dict.fromkeys(
                (source, target)
                for pair in self._pairs.values()
                for source in (pair[0], pair[0].partition("-")[0])
                for target in (pair[1], pair[1].partition("-")[0])
            )
        )

    def find_engine(self, source: str, target: str) -> EngineHandle:
        """Return the engine that best matches `source` and `target`, or raise NotFoundError."""
        scores = {
            handle: (score_language_match(target, pair[1]), score_language_match(source, pair[0]))
            for handle, pair in self._pairs.items()
        }
        if candidates := [handle for handle, score in scores.items() if all(score)]:
            return max(candidates, key=scores.__getitem__)
        raise self._create_unsupported_error(f"{source[:20]} to {target[:20]}")

    def detect_language(self, text: str, target: str | None = None) -> list[Detection]:
        """Return the engines' source languages, ranked by their vocabulary coverage of `text`.

        With `target`, only engines that translate to it are considered.
        """
        coverage: dict[str, float] = {}
        for handle, pair in self._pairs.items():
            if target is None or score_language_match(target, pair[1]):
                coverage[pair[0]] = max(
                    coverage.get(pair[0], 0),
                    _compute_vocabulary_coverage(handle, text[:_DETECTION_CHARACTERS]),
                )
        if not coverage:
            raise self._create_unsupported_error(f"Translating to {target[:20]}" if target else "Detection")
        return sorted(map(Detection._make, coverage.items()), key=lambda detection: -detection.confidence)

    def _create_unsupported_error(self, operation: str) -> NotFoundError:
        pairs = ", ".join(dict.fromkeys(map(" to ".join, self._pairs.values())))
        return NotFoundError(
            f"{operation} is not supported. This server translates {pairs or 'nothing yet'}."
        )


def _compute_vocabulary_coverage(handle: EngineHandle, text: str) -> float:
    """Return the percentage of the words of `text` that are in the engine's vocabulary."""
    engine = handle.engine
    words = [
        token.text for token in get_tokenizer(engine.source).tokenize(text) if token.kind is TokenKind.WORD
    ]
    unknown = set(engine.translate(text).unknown_words)
    return 100 * sum(word not in unknown for word in words) / max(len(words), 1)
