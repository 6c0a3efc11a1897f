"""Explain the score of a translation, and compare it with an expected translation."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from phrasewright.backends.phrase.backend import PhraseBackend
from phrasewright.backends.phrase.inspection import Option, Sense, list_options, list_senses
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.engine.pipeline import Pipeline
from phrasewright.engine.translation import Translation
from phrasewright.errors import InputError
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.segments.source import SourceSegment
from phrasewright.settings.search import MAX_SENTENCE_LENGTH
from phrasewright.text.casing import to_lower

type Verdict = Literal["chosen", "remembered", "outscored", "pruned", "unreachable"]

_MAX_COMPETING_OPTIONS = 5
_EXHAUSTIVE_SEARCH: dict[str, Any] = {
    "pop_limit": 20_000,
    "stack_size": 2000,
    "beam": 1000.0,
    "table_limit": 1000,
}


@dataclass(frozen=True)
class Comparison:
    """A comparison of the user's expected translation with the chosen one.

    `verdict` is `chosen` if both have the same words, `remembered` if the chosen one is an exact match,
    `outscored` if the model prefers the chosen one, `pruned` if the model prefers the expected one but the
    search pruned it, and `unreachable` if no sequence of phrases produces it.
    """

    text: str
    verdict: Verdict
    translation: Translation | None  # its best derivation
    differences: dict[str, float]  # its weighted features minus the chosen one's, in ascending order
    missing_words: tuple[str, ...]  # those that no option of this sentence supplies


@dataclass(frozen=True)
class Explanation:
    """A translation with its feature contributions, competing options and word senses."""

    translation: Translation
    weights: dict[str, float]
    shares: dict[str, float]  # each feature's weight times its value; they add up to the score
    rivals: tuple[tuple[Option, ...], ...]  # for each phrase, the best other options of its source
    senses: tuple[Sense, ...]
    wanted: Comparison | None

    def as_dict(self) -> dict[str, Any]:
        """Return all fields as JSON-serialisable values."""
        comparison = self.wanted and vars(self.wanted) | {
            "translation": self.wanted.translation and self.wanted.translation.as_dict()
        }
        return {
            "translation": self.translation.as_dict(),
            "weights": self.weights,
            "shares": self.shares,
            "rivals": [[asdict(option) for option in options] for options in self.rivals],
            "senses": [asdict(sense) for sense in self.senses],
            "wanted": comparison,
        }


def explain_translation(
    pipeline: Pipeline[PhraseBackend], text: str, expected: str | None, context: Context = NO_CONTEXT
) -> Explanation:
    """Return the explanation of the translation of `text`, compared with `expected` if that is not None."""
    [segment] = pipeline.backend.add_options(pipeline.build_requests([text]))
    [translation] = pipeline.translate([(text, context)])
    competing_options = []
    for phrase in translation.phrases:
        word_ids = segment.word_ids[phrase.first_token : phrase.first_token + len(phrase.source_tokens)]
        chosen_scores = phrase.features["direct_phrase"], phrase.features["direct_lexical"]
        options = list_options(pipeline.backend, word_ids)
        other_options = [
            option
            for option in options
            if (option.features["direct_phrase"], option.features["direct_lexical"]) != chosen_scores
        ]
        competing_options.append(tuple(other_options[:_MAX_COMPETING_OPTIONS]))
    weights = dict(pipeline.settings.weights)
    contributions = {name: weights[name] * value for name, value in translation.features.items()}
    senses = () if translation.is_from_memory else list_senses(pipeline.model, segment)
    comparison = None if expected is None else _compare_translations(pipeline, segment, translation, expected)
    return Explanation(translation, weights, contributions, tuple(competing_options), senses, comparison)


def _compare_translations(
    pipeline: Pipeline[PhraseBackend], segment: SourceSegment, chosen: Translation, text: str
) -> Comparison:
    """Return the comparison of the expected `text` with the `chosen` translation of `segment`."""
    if len(segment.piece_offsets) != 2:
        raise InputError(
            f"To compare with an expected translation, give one line of 1 to {MAX_SENTENCE_LENGTH} tokens."
        )
    target = pipeline.model.target
    if [token.text for token in target.tokenize_words(text)] == [
        token.text for token in target.tokenize_words(chosen.text)
    ]:
        return Comparison(text, "chosen", chosen, dict.fromkeys(chosen.features, 0.0), ())
    if chosen.is_from_memory:
        return Comparison(text, "remembered", None, {}, ())
    forced = _force_translation(pipeline, segment, text)
    if forced is None:
        return Comparison(text, "unreachable", None, {}, _list_missing_words(pipeline, segment, text))
    differences = {
        name: weight * (forced.features[name] - chosen.features[name])
        for name, weight in pipeline.settings.weights.items()
    }
    verdict: Verdict = (
        "chosen" if forced.text == chosen.text else "pruned" if forced.score > chosen.score else "outscored"
    )
    return Comparison(text, verdict, forced, dict(sorted(differences.items(), key=lambda item: item[1])), ())


def _force_translation(
    pipeline: Pipeline[PhraseBackend], segment: SourceSegment, text: str
) -> Translation | None:
    """Return the best derivation of the words of `text` from a `segment` of one piece, or None."""
    settings = pipeline.settings._replace(search=replace(pipeline.settings.search, **_EXHAUSTIVE_SEARCH))
    backend, target = PhraseBackend(pipeline.resources, settings, is_exhaustive=True), pipeline.model.target
    tokens = target.tokenize_words(text)
    encodings = {tuple(target.encode_output(tokens, opens_sentence)) for opens_sentence in (True, False)} - {
        ()
    }
    hypotheses = [backend.force_decode(segment, target_ids) for target_ids in encodings]
    # Protected tokens and unknown words share their ids, so their spelling is checked afterwards.
    spelling = [to_lower(token.text, target.base) for token in tokens]
    translations = [
        translation
        for translation in (
            pipeline.postprocess(segment, hypothesis) for hypothesis in hypotheses if hypothesis
        )
        if spelling
        == [to_lower(word, target.base) for phrase in translation.phrases for word in phrase.target_tokens]
    ]
    return max(translations, key=lambda translation: translation.score, default=None)


def _list_missing_words(
    pipeline: Pipeline[PhraseBackend], segment: SourceSegment, text: str
) -> tuple[str, ...]:
    """Return the words of `text` that no translation option of `segment` produces."""
    available_words = {
        token.text.casefold()
        for token, word in zip(segment.tokens, segment.word_ids, strict=True)
        if word < FIRST_WORD
    }
    available_words.update(word.text.casefold() for provided in segment.options for word in provided.words)
    for start in range(len(segment.word_ids)):
        for end in range(
            start + 1,
            min(len(segment.word_ids), start + pipeline.backend.get_decoder(1).max_source_length) + 1,
        ):
            for option in list_options(pipeline.backend, segment.word_ids[start:end]):
                available_words.update(option.target.casefold().split(" "))
    expected_words = dict.fromkeys(token.text for token in pipeline.model.target.tokenize_words(text))
    return tuple(word for word in expected_words if word.casefold() not in available_words)
