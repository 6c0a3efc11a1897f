"""Extract term candidates from a text, or from an engine's memory with their translations."""

from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from phrasewright.corpus.statistics import Corpus
from phrasewright.corpus.terms import TermCandidate, TermFinder
from phrasewright.engine.concordance import GAP_MARKER, Concordancer, TranslationCount, count_translations
from phrasewright.engine.sentence_pairs import UNKNOWN_LANGUAGE, infer_file_language, read_sentences
from phrasewright.errors import InputError, check_range
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.concept import Concept
from phrasewright.formats.sheets import SHEET_SUFFIXES
from phrasewright.text.languages import check_language
from phrasewright.text.search import fold_text, strip_accents
from phrasewright.text.stems import get_stemmer

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine

MAX_TERMS = 100_000
_SAMPLE_SIZE = 30  # segments in which a term's translations are counted
_FUNCTION_WORD_SAMPLE_SIZE = 30_000  # target segments
_MIN_SHARE = 0.15  # of a term's occurrences, for a translation to be listed
_MIN_AGREEMENT = 0.3  # for the most frequent translation; below it, none is listed
_MAX_SUFFIX_LENGTH = 2  # letters that a word may gain and still be the same term


@dataclass(frozen=True)
class ProposedTerm:
    """A term candidate with its frequency, score and translations."""

    term: str
    frequency: int
    score: float  # meaningful only for ranking
    translations: tuple[TranslationCount, ...] = ()  # most frequent first, counted in a sample
    agreement: float | None = None  # the share of that sample which has the first translation

    def to_concept(self) -> Concept:
        """Return a concept with only the most frequent translation, as the others may be errors."""
        return Concept((self.term,), tuple(translation.text for translation in self.translations[:1]))


def extract_terms(
    segments: Sequence[str],
    language: str,
    *,
    reference: Sequence[str] | None = None,
    limit: int = 50,
    min_frequency: int = 2,
) -> list[ProposedTerm]:
    """Return up to `limit` term candidates of `segments`, best first.

    A candidate needs `min_frequency` occurrences, and is dropped if it is as frequent in `reference`.
    """
    check_range("The limit", limit, 1, MAX_TERMS)
    candidates = _iter_candidates(segments, check_language(language), reference, min_frequency)
    return [ProposedTerm(*candidate) for candidate in islice(candidates, limit)]


def extract_term_pairs(
    engine: Engine,
    segments: Sequence[str] | None = None,
    *,
    reference: Sequence[str] | None = None,
    limit: int = 50,
    min_frequency: int = 2,
) -> list[ProposedTerm]:
    """Return up to `limit` terms of the memory of `engine` that have a dominant translation, best first.

    If source-language `segments` are given, return their terms instead, with any translations that the memory
    has.
    """
    check_range("The limit", limit, 1, MAX_TERMS)
    concordancer, stored = Concordancer(engine), engine.memory.segments()
    sample = stored[:: len(stored) // _FUNCTION_WORD_SAMPLE_SIZE + 1]
    target_finder = TermFinder([segment.target for segment in sample], engine.target)
    if segments is not None:
        candidates = _iter_candidates(segments, engine.source, reference, min_frequency)
        return [
            _attach_translations(candidate, concordancer, target_finder)
            for candidate in islice(candidates, limit)
        ]
    sources = [segment.source for segment in stored]
    proposed: list[ProposedTerm] = []
    for candidate in _iter_candidates(sources, engine.source, reference, min_frequency):
        # Agreement can only lower a score, so the rest cannot enter the list.
        if len(proposed) == limit and candidate.score <= proposed[-1].score:
            break
        term = _attach_translations(candidate, concordancer, target_finder)
        if term.agreement:
            insort(
                proposed,
                replace(term, score=term.score * term.agreement**0.5),
                key=lambda entry: -entry.score,
            )
            del proposed[limit:]
    return proposed


def _attach_translations(
    candidate: TermCandidate, concordancer: Concordancer, target_finder: TermFinder
) -> ProposedTerm:
    """Return `candidate` with its frequent translations in a sample of the memory."""
    concordance = concordancer.search(candidate.text, side="source", limit=0, sample=_SAMPLE_SIZE)
    occurrence_count = sum(entry.count for entry in concordance.translations) + concordance.unlinked
    normalised = (
        (_normalise_translation(entry.text, candidate.text, target_finder), entry.count)
        for entry in concordance.translations
    )
    translations = count_translations(
        (text, count) for text, count in normalised if text and GAP_MARKER not in text
    )
    if not translations or translations[0].count < _MIN_AGREEMENT * occurrence_count:
        return ProposedTerm(*candidate)
    frequent = tuple(entry for entry in translations if entry.count >= _MIN_SHARE * occurrence_count)
    return ProposedTerm(*candidate, frequent, frequent[0].count / occurrence_count)


def read_documents(
    files: Sequence[str | PathLike[str]], language: str | None = None, encoding: str | None = None
) -> tuple[list[str], str]:
    """Return the sentences of `files` and their `language`, which defaults to that in the first name."""
    paths = list(map(Path, files))
    for path in paths:
        if get_format_suffix(path) in (".tmx", *SHEET_SUFFIXES) and get_format_suffix(path) != ".txt":
            raise InputError(
                f"{path} is no document. If it holds pairs, train an engine on it and name that."
            )
    language = check_language(language or next(map(infer_file_language, paths), None) or UNKNOWN_LANGUAGE)
    return [sentence for path in paths for sentence in read_sentences(path, language, encoding)], language


def _iter_candidates(
    segments: Sequence[str], language: str, reference: Sequence[str] | None, min_frequency: int
) -> Iterator[TermCandidate]:
    """Yield the term candidates of `segments`, best first, with only the best inflected form of each."""
    check_range("The minimum frequency", min_frequency, 1, 10**9)
    if isinstance(segments, str) or isinstance(reference, str):
        raise InputError("Terms are extracted from a list of segments. Put a single text in a list.")
    reference_corpus = None if reference is None else Corpus(reference, language)
    if reference_corpus is not None and not reference_corpus.size:
        raise InputError("The reference has no words. Give a general text in the same language.")
    stem = get_stemmer(language) or str
    variants_by_stems: dict[tuple[str, ...], list[list[str]]] = {}
    for candidate in TermFinder(segments, language).iter_candidates(min_frequency, reference_corpus):
        words = fold_text(candidate.text).split()
        stems = tuple(map(stem, words))
        variants = variants_by_stems.setdefault(stems, [])
        is_formula = len(stems) > 2 and stems[0] == stems[-1]  # "step by step"
        if not is_formula and not any(
            all(map(_is_suffix_variant, words, other, strict=True)) for other in variants
        ):
            variants.append(words)
            yield candidate


def _is_suffix_variant(word: str, other: str) -> bool:
    """Return whether `word` and `other` differ by a short suffix, as "file" and "files" do.

    A shared stem is not enough: "translator" and "translation" are different terms.
    """
    shorter, longer = sorted((strip_accents(word), strip_accents(other)), key=len)
    return longer.startswith(shorter) and len(longer) - len(shorter) <= _MAX_SUFFIX_LENGTH


def _normalise_translation(translation: str, term: str, target_finder: TermFinder) -> str:
    """Return `translation` without function words at its edges or a capital that comes from a heading."""
    words = translation.split()
    content_indices = [
        index
        for index, word in enumerate(words)
        if word not in GAP_MARKER and word.lower() not in target_finder.function_words
    ]
    if not content_indices:
        return ""
    first, *rest = words[content_indices[0] : content_indices[-1] + 1]
    is_heading_case = (
        term[0].islower() and first.istitle() and first.lower() in target_finder.lower_case_words
    )
    return " ".join([first.lower() if is_heading_case else first, *rest])
