"""Data for the editor's panels: fuzzy matches, terms, and the explanation of a segment's draft."""

from dataclasses import dataclass, replace

from phrasewright.adaptation.matching import Match
from phrasewright.backends.phrase.inspection import Option, Sense
from phrasewright.checks.findings import Finding
from phrasewright.checks.source import check_source
from phrasewright.corpus.vocabulary import RESERVED_NAMES
from phrasewright.engine.concordance import Hit
from phrasewright.engine.engine import Engine
from phrasewright.engine.translation import Phrase
from phrasewright.formats.concept import Concept
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.segments.options import Origin
from phrasewright.text.casing import capitalise, is_capitalised
from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.search import MAX_QUERY_LENGTH, Span, fold_text
from phrasewright.text.spacing import Draft, SpacingModel
from phrasewright.text.tokens import TokenKind
from phrasewright.workbench.engine_handle import EngineHandle

_N_BEST = 5
_MAX_EXAMPLES = 3
_GUESSED_ORIGINS = ("analogy", "transliteration")


@dataclass(frozen=True)
class TermOccurrence:
    """A span of the source, with the termbase concepts that match it."""

    span: Span
    concepts: list[Concept]


@dataclass(frozen=True)
class SegmentHints:
    """The fuzzy matches, terms and warnings for one source segment."""

    matches: list[Match]
    terms: list[TermOccurrence]
    findings: list[Finding]  # in the source


@dataclass(frozen=True)
class Alternative:
    """Another translation of a phrase, with its probability."""

    text: str
    probability: float


@dataclass(frozen=True)
class PhraseDetails:
    """One phrase pair of a translation, with its origin and alternatives."""

    source: str
    target: str
    source_span: Span
    target_span: Span
    origin: Origin
    evidence: tuple[str, ...]
    segment: int | None  # id of the memory segment that the phrase was extracted from, if any
    alternatives: list[Alternative]
    senses: list[Sense]


@dataclass(frozen=True)
class TranslationDetails:
    """A translation with its phrases and its n-best alternatives."""

    text: str
    phrases: list[PhraseDetails]  # in target order
    alternatives: list[str]  # for the whole segment


def collect_hints(engine: Engine, source: str, context: Context = NO_CONTEXT) -> SegmentHints:
    """Return the fuzzy matches, terms and source warnings for `source` in `context`."""
    terms = [TermOccurrence(occurrence.span, occurrence.concepts) for occurrence in engine.terms.find(source)]
    return SegmentHints(
        engine.matches(source, context=context), terms, check_source(source, engine.source, engine)
    )


def explain_translation(engine: Engine, source: str, context: Context = NO_CONTEXT) -> TranslationDetails:
    """Return the translation of `source` in `context`, with the details that the editor displays."""
    explanation = engine.explain(source, context=context)
    phrases = [
        PhraseDetails(
            *(phrase.source, phrase.target, phrase.source_span, phrase.target_span),
            *(phrase.origin, phrase.evidence, phrase.segment),
            _list_alternatives(engine, phrase, options),
            [
                _remove_punctuation_cues(sense)
                for sense in explanation.senses
                if _supports_phrase(sense, phrase)
            ],
        )
        for phrase, options in zip(explanation.translation.phrases, explanation.rivals, strict=True)
    ]
    text, n_best = explanation.translation.text, engine.translate(source, n_best=_N_BEST, context=context)
    return TranslationDetails(
        text,
        phrases,
        [candidate.text for candidate in (n_best, *n_best.alternatives) if candidate.text != text],
    )


def find_examples(handle: EngineHandle, source: str, target: str, segment: int | None = None) -> list[Hit]:
    """Return memory segments that contain the phrase pair (`source`, `target`).

    If `segment` is the id of the segment that the pair was extracted from, only that segment is returned.
    """
    hits: list[Hit] = []
    if all(0 < len(fold_text(text).strip()) <= MAX_QUERY_LENGTH // 2 for text in (source, target)):
        source, target = (text.replace("*", r"\*") for text in (source, target))
        concordance = handle.concordancer.search(
            source, side="source", translated_as=target, limit=_MAX_EXAMPLES, sample=0
        )
        hits = list(concordance.hits)
    if segment is None:
        return hits
    source_hits = [Hit(stored, (), ()) for stored in handle.engine.memory.find_by_ids([segment])]
    return [hit for hit in hits if hit.segment.id == segment] or source_hits


def _remove_punctuation_cues(sense: Sense) -> Sense:
    return replace(sense, cues=tuple(cue for cue in sense.cues if any(map(str.isalnum, cue))))


def _supports_phrase(sense: Sense, phrase: Phrase) -> bool:
    """Return whether `sense` is for a token of `phrase` and its top translation is in the target."""
    is_inside = 0 <= sense.token - phrase.first_token < len(phrase.source_tokens)
    return is_inside and fold_text(next(iter(sense.probabilities))) in map(fold_text, phrase.target_tokens)


def _list_alternatives(engine: Engine, phrase: Phrase, options: tuple[Option, ...]) -> list[Alternative]:
    if phrase.origin in _GUESSED_ORIGINS:
        candidates = [(guess.text, guess.probability) for guess in engine.guess(phrase.source)]
    else:
        candidates = [
            (_detokenize(option.target, engine.target), option.probability)
            for option in options
            if not any(name in option.target for name in RESERVED_NAMES)
        ]
    return [
        Alternative(
            capitalise(text, engine.target) if is_capitalised(phrase.target.split(" ")[0]) else text,
            probability,
        )
        for text, probability in candidates
        if text and fold_text(text) != fold_text(phrase.target)
    ]


def _detokenize(tokens: str, language: str) -> str:
    """Return the space-separated `tokens` of `language`, joined by the default spacing rules."""
    texts, tokenize = tokens.split(" "), get_tokenizer(language).tokenize
    kinds = [next((token.kind for token in tokenize(text)), TokenKind.WORD) for text in texts]
    gaps = SpacingModel(()).predict_gaps(Draft(texts, kinds, [-1] * len(texts)), (), ())
    return "".join(gap + text for gap, text in zip(gaps, texts, strict=True))
