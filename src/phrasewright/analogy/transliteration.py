"""Transliteration with a joint n-gram model of source letters and their target chunks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from phrasewright.analogy.calibration import fit_weights
from phrasewright.analogy.lexicon import find_lower_bound
from phrasewright.analogy.spellings import Spellings, are_valid_spellings, get_text, pack_spellings
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import END, FIRST_WORD, Vocabulary
from phrasewright.kernels.arrays import Doubles, Floats, Longs, Records
from phrasewright.kernels.jit import i64, kernel
from phrasewright.lm import model as lm
from phrasewright.lm.estimate import estimate_language_model
from phrasewright.lm.query import get_start_state, score_word

_ORDER = 4
_BEAM_SIZE = 24
_PRIOR_WEIGHTS = (0.0, 1.0, 0.0, 2.0, -1.0)  # see `find_transliterations`
_MEAN_SURPRISAL = 2.0  # nats a letter
_HELD_OUT_STRIDE = 12
_STEP = np.dtype([("score", np.float32), *((name, np.int32) for name in ("state", "unit", "back"))])


class Transliterator(NamedTuple):
    """A joint n-gram model, and the weights that rank its outputs."""

    units: Spellings  # a source letter and its chunk, in order; none if the two sides share a script
    letters: Longs  # [units] that source letter
    language_model: Records
    weights: Floats


class Example(NamedTuple):
    """A mined transliteration pair and its units."""

    source: str
    target: str  # as it was written
    weight: float
    units: list[str]


def create_empty_transliterator() -> Transliterator:
    """Return a model without units, which yields no transliterations."""
    return Transliterator(
        pack_spellings([]), np.zeros(0, np.int64), np.zeros(0, lm.NODE), np.array(_PRIOR_WEIGHTS, np.float32)
    )


def learn_transliterator(examples: Sequence[Example], vocabulary: Mapping[str, float]) -> Transliterator:
    """Return a model of `examples`, with weights fitted to those held out from an initial model.

    `vocabulary` maps target words to counts.
    """
    held_out = examples[_HELD_OUT_STRIDE - 1 :: _HELD_OUT_STRIDE]
    unseen = {example.source for example in held_out}
    initial_model = _estimate_model([example for example in examples if example.source not in unseen])
    features, labels = [], []

    def is_known(example: Example, text: str) -> bool:
        return any(
            vocabulary.get(form, 0) > example.weight * (form == example.target)
            for form in (text, text.title())
        )

    for example in held_out:
        spellings, rows = find_transliterations(initial_model, example.source, partial(is_known, example))
        if spellings:
            features.append(rows)
            labels.append(np.array([text == example.target.lower() for text in spellings]))
    return _estimate_model(examples)._replace(weights=fit_weights(features, labels, initial_model.weights))


def _estimate_model(examples: Sequence[Example]) -> Transliterator:
    if not examples:
        return create_empty_transliterator()
    units = sorted({unit for example in examples for unit in example.units})
    vocabulary = Vocabulary(units)
    text = Sentences.from_lists([vocabulary.encode(example.units) for example in examples])
    return create_empty_transliterator()._replace(
        units=pack_spellings(units),
        letters=np.array([ord(unit[0]) for unit in units], np.int64),
        language_model=estimate_language_model(text, len(vocabulary), _ORDER),
    )


def is_valid_transliterator(model: Transliterator) -> bool:
    """Return whether kernels can safely index the arrays of `model`."""
    units = len(model.letters)
    return (
        are_valid_spellings(model.units)
        and len(model.units.offsets) == units + 1
        and len(model.weights) == len(_PRIOR_WEIGHTS)
        and (not units or lm.is_valid_model(model.language_model, FIRST_WORD + units))
    )


def find_transliterations(
    model: Transliterator, word: str, is_known: Callable[[str], bool]
) -> tuple[dict[str, list[str]], Doubles]:
    """Return the spellings of the lower-case `word` with their best units, and a feature row for each.

    The features are 1, the log of its fraction of the beam's probability, the word's score per letter,
    `is_known`, and its number of silent letters above the minimum.
    """
    beams = np.zeros((len(word) + 1, _BEAM_SIZE), _STEP)
    count = len(model.letters) and _run_beam_search(model, np.fromiter(map(ord, word), np.int64), beams)
    steps = beams.tolist()
    unit_texts = {unit: get_text(model.units, unit) for unit in set(beams["unit"].flat)} if count else {}
    spellings: dict[str, list[str]] = {}
    scores: dict[str, float] = {}
    for last in sorted(range(count), key=lambda index: -steps[-1][index][0]):
        units, index = [], last
        for beam in reversed(steps[1:]):
            units.append(unit_texts[beam[index][2]])
            index = beam[index][3]
        units.reverse()
        if text := "".join(unit[1:] for unit in units):
            spellings.setdefault(text, units)
            scores[text] = np.logaddexp(scores.get(text, -np.inf), steps[-1][last][0])
    total = np.logaddexp.reduce(list(scores.values()))
    silent = {text: sum(len(unit) == 1 for unit in units) for text, units in spellings.items()}
    score_per_letter, min_silent = total / (len(word) + 1) + _MEAN_SURPRISAL, min(silent.values(), default=0)
    rows = [
        (1, score - total, score_per_letter, is_known(text), silent[text] - min_silent)
        for text, score in scores.items()
    ]
    return spellings, np.array(rows).reshape(-1, len(_PRIOR_WEIGHTS))


@kernel
def _run_beam_search(model: Transliterator, word: Longs, beams: Records) -> int:
    """Fill a row of `beams` for each letter of `word`; return the number of complete hypotheses."""
    nodes, count = model.language_model, 1
    beams[0, 0].state = get_start_state(nodes)
    for position, letter in enumerate(word):
        beam, extended, count, worst = beams[position + 1], count, 0, 0
        for unit in range(
            find_lower_bound(model.letters, letter), find_lower_bound(model.letters, letter + 1)
        ):
            for back in range(extended):
                score, state = score_word(nodes, i64(beams[position, back].state), FIRST_WORD + unit)
                score += beams[position, back].score
                if position == len(word) - 1:
                    score += score_word(nodes, i64(state), END)[0]
                if count < len(beam) or score > beam[worst].score:
                    step = beam[count if count < len(beam) else worst]
                    step.score, step.state, step.unit, step.back = score, state, unit, back
                    count = min(count + 1, len(beam))
                    for index in range(count):
                        if beam[index].score < beam[worst].score:
                            worst = index
    return count
