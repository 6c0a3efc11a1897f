"""Errors proposed from an output and its post-edit, in the manner of Popović and Ney (2011).

Words are linked if they are equal, equal but for case, or of one stem. Linked words that had to move are
errors of order, and the rest are classed by the tokens that replace them.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from rapidfuzz.distance import Indel, LCSseq

from phrasewright.evaluate.mqm.annotation import AUTOMATIC, AnnotatedSegment, Annotation
from phrasewright.evaluate.mqm.hierarchy import MQM
from phrasewright.metrics.linking import WordLinker
from phrasewright.metrics.scores import check_lengths
from phrasewright.text.stems import get_stemmer
from phrasewright.text.tokens import Token, Tokenizer, TokenKind, is_unspaced

_FALLBACK_STEM_LENGTH = 5  # where the language has no stemmer
_MIN_FORM_SIMILARITY = 0.7  # the similarity from which a replacement is an inflected form
_MAX_SHORT_WORD_LENGTH = 3  # characters
_MAX_SHORT_WORD_SHIFT = 3  # tokens; a short word that moved further is unlinked
_MAX_COMMENT_LENGTH = 500
_MAJOR_TAGS = ("NUM", "NT8")


def propose(
    outputs: Sequence[str],
    post_edits: Sequence[str],
    sources: Sequence[str] | None = None,
    language: str | None = None,
    system: str = "output",
) -> list[AnnotatedSegment]:
    """Return the errors of `outputs` that `post_edits` imply, marked as automatic.

    Without `sources`, an untranslated word is classified as a mistranslation.
    """
    check_lengths([outputs], [post_edits] if sources is None else [post_edits, sources])
    tokenizer = Tokenizer(language or "und")
    stem = get_stemmer(language or "") or (lambda word: word[:_FALLBACK_STEM_LENGTH])
    segments = []
    for line, texts in enumerate(zip(outputs, post_edits, sources or [""] * len(outputs), strict=True), 1):
        actual, expected, source = map(tokenizer.tokenize, texts)
        if not actual and not expected:
            continue
        linker = WordLinker()
        linker.link_equal(*([token.text for token in side] for side in (actual, expected)))
        lowercase_words = [[token.text.lower() for token in side] for side in (actual, expected)]
        linker.link_equal(*lowercase_words)
        linker.link_equal(*([_get_match_key(word, stem(word)) for word in side] for side in lowercase_words))
        errors = _Comparison(actual, expected, texts[1], linker.links).find_errors(
            {token.text.lower() for token in source}
        )
        sorted_errors = tuple(sorted(errors, key=lambda error: (error.start, error.end)))
        segments.append(AnnotatedSegment(system, line, texts[0], sorted_errors, texts[2], AUTOMATIC))
    return segments


def _get_match_key(word: str, stem: str) -> str:
    """Return a key shared by the forms of `word`: its `stem`, or the digits of a number."""
    return stem if word.isalpha() else "".join(filter(str.isdigit, word)) if word[0].isdigit() else word


def _group_consecutive(indices: Sequence[int]) -> list[list[int]]:
    return [[i for _, i in run] for _, run in groupby(enumerate(indices), lambda pair: pair[1] - pair[0])]


def _is_number(token: Token) -> bool:
    return token.kind == TokenKind.NUMBER or (token.kind == TokenKind.WORD and token.text[0].isdigit())


class _Comparison:
    """The aligned tokens of an output (index `i`) and its post-edit (index `j`)."""

    def __init__(
        self, actual: list[Token], expected: list[Token], post_edit: str, links: dict[int, int]
    ) -> None:
        self._actual, self._expected, self._post_edit, self._links = actual, expected, post_edit, links
        linked_indices = sorted(links)
        order = [links[i] for i in linked_indices]
        blocks = LCSseq.editops(order, sorted(order)).as_matching_blocks()
        self._anchors = [linked_indices[block.a + k] for block in blocks for k in range(block.size)]
        self._moved = []
        rank = {j: position for position, j in enumerate(sorted(order))}
        shift = {i: abs(rank[links[i]] - position) for position, i in enumerate(linked_indices)}
        for run in _group_consecutive(sorted(links.keys() - set(self._anchors))):
            words = [actual[i].text for i in run if actual[i].kind != TokenKind.MARK]
            is_distinct = any(len(word) > _MAX_SHORT_WORD_LENGTH or is_unspaced(word) for word in words)
            if is_distinct or (words and shift[run[0]] <= _MAX_SHORT_WORD_SHIFT):
                self._moved.append(run)
            else:
                for i in run:
                    del links[i]

    def find_errors(self, source_words: set[str]) -> Iterator[Annotation]:
        """Yield the order, form and gap errors; `source_words` identifies untranslated words."""
        for run in self._moved:
            yield self._make_error("WOR", run, [])
        for i, j in self._links.items():
            actual, expected = self._actual[i].text, self._expected[j].text
            if actual != expected:
                tag = "NUM" if _is_number(self._actual[i]) else "WFRM"
                yield self._make_error("SPL" if actual.lower() == expected.lower() else tag, [i], [j])
        linked_targets = set(self._links.values())
        anchors = [
            (-1, -1),
            *((i, self._links[i]) for i in self._anchors),
            (len(self._actual), len(self._expected)),
        ]
        for (left, left_j), (right, right_j) in pairwise(anchors):
            extra = [i for i in range(left + 1, right) if i not in self._links]
            missing = [j for j in range(left_j + 1, right_j) if j not in linked_targets]
            yield from self._classify_gap(extra, missing, left, source_words)

    def _classify_gap(
        self, extra: list[int], missing: list[int], after: int, source_words: set[str]
    ) -> Iterator[Annotation]:
        """Yield the errors for the `extra` output tokens that replace the `missing` post-edit tokens."""
        numbers = (
            [i for i in extra if _is_number(self._actual[i])],
            [j for j in missing if _is_number(self._expected[j])],
        )
        pairs = dict.fromkeys(zip(*numbers, strict=False), "NUM")
        for i, j in zip(extra, missing, strict=False) if len(extra) == len(missing) else ():
            words = self._actual[i].text.lower(), self._expected[j].text.lower()
            if (
                all(map(str.isalpha, words))
                and words[0] not in source_words
                and Indel.normalized_similarity(*words) >= _MIN_FORM_SIMILARITY
            ):
                pairs[i, j] = "WFRM"
        yield from (self._make_error(tag, [i], [j]) for (i, j), tag in pairs.items())
        extra, missing = (
            sorted(set(side) - {pair[n] for pair in pairs}) for n, side in enumerate((extra, missing))
        )
        has_missing_words = any(self._expected[j].kind != TokenKind.MARK for j in missing)
        copied_indices = {
            i
            for i in extra
            if self._actual[i].kind == TokenKind.WORD and self._actual[i].text.lower() in source_words
        }
        is_covered = False
        for run in _group_consecutive(extra):
            for is_copied, group in groupby(run, lambda i: has_missing_words and i in copied_indices):
                part = list(group)
                if all(self._actual[i].kind == TokenKind.MARK for i in part):
                    yield self._make_error("TYPO", part, [] if has_missing_words else missing)
                    is_covered |= not has_missing_words
                else:
                    yield self._make_error(
                        "NT8" if is_copied else "MIST8" if has_missing_words else "ADD", part, missing
                    )
                    is_covered = True
        if missing and not is_covered:
            yield self._make_error("OMS" if has_missing_words else "TYPO", [], missing, after)

    def _make_error(self, tag: str, actual: list[int], expected: list[int], after: int = -1) -> Annotation:
        position = self._actual[after].end if after >= 0 else 0
        start, end = (
            (self._actual[actual[0]].start, self._actual[actual[-1]].end) if actual else (position, position)
        )
        words = (
            self._post_edit[self._expected[expected[0]].start : self._expected[expected[-1]].end]
            if expected
            else ""
        )
        severity = "major" if tag in _MAJOR_TAGS else "minor"
        return Annotation(
            MQM.get_path(tag), start, end, severity, comment=words[:_MAX_COMMENT_LENGTH], automatic=True
        )
