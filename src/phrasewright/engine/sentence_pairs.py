"""Align the sentences of a document and its translation, to get pairs for a memory."""

import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from phrasewright.align.sentence_lexicon import WordTranslation
from phrasewright.align.sentences import find_beads
from phrasewright.documents.opening import open_document
from phrasewright.documents.paragraph import get_line_separator
from phrasewright.errors import InputError, check_range
from phrasewright.formats.export import write_segments
from phrasewright.formats.inline import Code, TaggedSegment, read_tags
from phrasewright.formats.lines import read_lines
from phrasewright.formats.pair_file import Segment
from phrasewright.formats.parallel import group_by_prefix
from phrasewright.formats.sheets import write_rows
from phrasewright.runtime.progress import Progress, Stages
from phrasewright.runtime.threads import Cores
from phrasewright.text.languages import check_language, find_language_code, get_base_language
from phrasewright.text.tokens import Tokenizer, TokenKind

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine

MAX_SENTENCES = 200_000  # on either side
DEFAULT_MIN_CONFIDENCE = 0.5
UNKNOWN_LANGUAGE = "und"
_MIN_PROBABILITY = 0.02  # of a word's translation in an engine


@dataclass(frozen=True)
class SentencePair:
    """Sentences that translate each other. One side is empty if the other was left untranslated."""

    source: str
    target: str
    source_lines: tuple[int, ...]  # counted from 1; in a document, sentences are counted
    target_lines: tuple[int, ...]
    confidence: float  # the probability that exactly these sentences belong together


@dataclass(frozen=True)
class AlignedDocuments:
    """The sentence alignment of two documents."""

    languages: tuple[str, str]
    origin: str
    beads: list[SentencePair]  # in order, with each sentence in exactly one

    def pairs(self, min_confidence: float = DEFAULT_MIN_CONFIDENCE) -> list[SentencePair]:
        """Return the beads that have text on both sides and at least `min_confidence`."""
        check_range("The minimum confidence", min_confidence, 0.0, 1.0)
        return [
            bead for bead in self.beads if bead.source and bead.target and bead.confidence >= min_confidence
        ]

    def write_pairs(
        self, file: BinaryIO, name: Path, min_confidence: float = DEFAULT_MIN_CONFIDENCE
    ) -> list[str]:
        """Write the pairs to `file` in the format of the suffix of `name`. Return notes for the user."""
        if UNKNOWN_LANGUAGE in self.languages:
            raise InputError(f"{name} has to name its languages. Give them with --source and --target.")
        now = int(time.time())
        segments = [
            Segment(number, pair.source, pair.target, self.origin, now)
            for number, pair in enumerate(self.pairs(min_confidence), 1)
        ]
        return write_segments(file, name, segments, self.languages)

    def format_tsv(self, min_confidence: float = DEFAULT_MIN_CONFIDENCE) -> str:
        """Return the pairs with at least `min_confidence` as two columns of TSV, with no header."""
        table = io.BytesIO()
        write_rows(
            table, Path("pairs.tsv"), ((pair.source, pair.target) for pair in self.pairs(min_confidence))
        )
        return table.getvalue().decode("utf-8-sig")


def align_sentences(
    sources: Sequence[str],
    targets: Sequence[str],
    languages: tuple[str, str],
    *,
    engine: Engine | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[SentencePair]:
    """Return the beads that align `sources` with `targets`.

    Blank sentences are skipped but keep their line numbers. An `engine` supplies word translations.
    """
    if isinstance(sources, str) or isinstance(targets, str):
        raise InputError("align_sentences takes two lists of sentences. For files, use align_documents.")
    languages = check_language(languages[0]), check_language(languages[1])
    texts = [_number_sentences(sources, "The source"), _number_sentences(targets, "The target")]
    words = [
        [
            [token.text for token in tokenizer.tokenize(text) if token.kind is not TokenKind.TAG]
            for text in side.values()
        ]
        for side, tokenizer in zip(texts, map(Tokenizer, languages), strict=True)
    ]
    word_translations = list(_iter_word_translations(engine, words, languages)) if engine else []
    with Stages(progress) as stage, stage("Aligning sentences") as report:
        beads = find_beads(words[0], words[1], word_translations, Cores(threads), report)
    source_lines, target_lines = map(tuple, texts)
    pairs = []
    for source, target, confidence in beads:
        lines = source_lines[source.start : source.stop], target_lines[target.start : target.stop]
        joined = (
            _join_sentences([side[line] for line in numbers])
            for side, numbers in zip(texts, lines, strict=True)
        )
        pairs.append(SentencePair(next(joined), next(joined), *lines, confidence))
    return pairs


def align_documents(
    source_file: str | PathLike[str],
    target_file: str | PathLike[str],
    *,
    source: str | None = None,
    target: str | None = None,
    lines: bool = False,
    engine: Engine | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> AlignedDocuments:
    """Return the sentence alignment of `source_file` and `target_file`.

    With `lines`, each line is a sentence. `source` and `target` default to the languages in the file names or
    those of `engine`.
    """
    paths = Path(source_file), Path(target_file)
    languages = _infer_languages(paths, (source, target), engine)
    sources, targets = (
        read_lines(path, language, encoding) if lines else read_sentences(path, language, encoding)
        for path, language in zip(paths, languages, strict=True)
    )
    _number_sentences(sources, str(paths[0]))
    _number_sentences(targets, str(paths[1]))
    if sources == targets:
        raise InputError(
            f"{paths[0]} and {paths[1]} hold the same text. Give a document and its translation."
        )
    beads = align_sentences(sources, targets, languages, engine=engine, threads=threads, progress=progress)
    return AlignedDocuments(languages, paths[0].name, beads if lines else list(map(_renumber_tags, beads)))


def read_sentences(path: Path, language: str, encoding: str | None) -> list[str]:
    """Return the sentences of the document at `path`. Raise InputError if it is bilingual."""
    units = open_document(path, (language, UNKNOWN_LANGUAGE), encoding).units
    if any(unit.translation for unit in units):
        raise InputError(
            f"{path} already pairs its text with translations. Give it to `train` or `learn` as it is."
        )
    return [unit.source for unit in units]


def infer_file_language(path: Path) -> str | None:
    """Return the language code in a `path` such as `manual.es` or `manual.es.docx`, or None."""
    labels = (
        label for group in group_by_prefix([path, path.with_suffix("")]).values() for label in group.values()
    )
    return next(filter(None, map(find_language_code, labels)), None) if path.suffix else None


def _infer_languages(
    paths: Sequence[Path], given: Sequence[str | None], engine: Engine | None
) -> tuple[str, str]:
    """Return the two language codes from `given`, else from the names of `paths`, else from `engine`."""
    source, target = (code or infer_file_language(path) for code, path in zip(given, paths, strict=True))
    first, second = (engine.source, engine.target) if engine else (UNKNOWN_LANGUAGE, UNKNOWN_LANGUAGE)
    if get_base_language(source or "") == get_base_language(second) or get_base_language(
        target or ""
    ) == get_base_language(first):
        first, second = second, first
    return check_language(source or first), check_language(target or second)


def _number_sentences(sentences: Sequence[str], name: str) -> dict[int, str]:
    """Return the non-blank `sentences` by 1-based line number. `name` identifies them in errors."""
    numbered = {number: text.strip() for number, text in enumerate(sentences, 1) if text.strip()}
    if not numbered:
        raise InputError(f"{name} holds no text. Give a document and its translation.")
    if len(numbered) > MAX_SENTENCES:
        raise InputError(
            f"{name} has {len(numbered):,} sentences. Align it in parts of up to {MAX_SENTENCES:,}."
        )
    return numbered


def _iter_word_translations(
    engine: Engine, words: Sequence[Sequence[Sequence[str]]], languages: tuple[str, str]
) -> Iterator[WordTranslation]:
    """Yield the one-word translations of `words` by `engine`, which may have either direction."""
    document_languages, engine_languages = (
        list(map(get_base_language, languages)),
        [get_base_language(engine.source), get_base_language(engine.target)],
    )
    if engine_languages not in (document_languages, document_languages[::-1]):
        raise InputError(
            f"The engine is {engine.source}-{engine.target}, but the documents are {'-'.join(languages)}. "
            "Give an engine for these languages, or none."
        )
    is_reversed = engine_languages != document_languages
    for word in sorted({word for sentence in words[is_reversed] for word in sentence if word.isalpha()}):
        for option in engine.lookup(word):
            direct, inverse = option.probability, exp(option.features["inverse_phrase"])
            if " " not in option.target and max(direct, inverse) >= _MIN_PROBABILITY:
                if is_reversed:
                    yield WordTranslation(option.target, word, inverse, direct)
                else:
                    yield WordTranslation(word, option.target, direct, inverse)


def _join_sentences(sentences: Sequence[str]) -> str:
    text = ""
    for sentence in sentences:
        text += get_line_separator(text[-1], sentence[0]) + sentence if text else sentence
    return text


def _renumber_tags(pair: SentencePair) -> SentencePair:
    """Return `pair` with its tags numbered across its sentences, identically on both sides."""
    source, target = (
        [piece if isinstance(piece, str) else Code(piece.role) for piece in read_tags(text)]
        for text in (pair.source, pair.target)
    )
    tagged = TaggedSegment(source)
    return replace(pair, source=tagged.text, target=tagged.tag_translation(target))
