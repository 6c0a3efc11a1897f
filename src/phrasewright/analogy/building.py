"""Training of the analogy model from a seed lexicon, whose rarest words simulate unknown words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from phrasewright.analogy.affix_counts import count_affixes
from phrasewright.analogy.calibration import fit_weights
from phrasewright.analogy.candidate_buffer import COPY, create_candidate_buffer, get_candidate_text
from phrasewright.analogy.lexicon import MAX_PHRASE_WORDS, Lexicon, build_lexicon
from phrasewright.analogy.mining import mine_transliterations
from phrasewright.analogy.model import Analogies, create_empty_analogies
from phrasewright.analogy.rules import Rules, learn_rules
from phrasewright.analogy.shapes import Shape, detect_main_script, get_script, get_shape, is_word
from phrasewright.analogy.spellings import MAX_LENGTH, encode_letters, get_text, is_valid_length
from phrasewright.analogy.transliteration import Example, learn_transliterator
from phrasewright.analogy.votes import collect_candidates
from phrasewright.kernels.arrays import Floats
from phrasewright.text.stems import get_prefix_stem

WORD_LIST_COUNT = 0.5  # what a word list adds to a word's count
_MAX_RARE_COUNT = 2  # occurrences
_MAX_HELD_OUT, _HELD_OUT_STRIDE = 2000, 5
_PRIOR_NAMES = 10  # capitalised words count as names until more than this many are translated
_MIN_NAME_FRACTION = 0.4  # their share of the rare capitalised words; below it, nouns have capitals too
# a larger lexicon is not retrained with the held-out words, which add little
_MAX_RETRAINING_SOURCES = 15_000
_MAX_MINED_PAIRS, _MIN_MINED_PAIRS = 10_000, 20

type _Translations = dict[str, dict[str, float]]


class Seed(NamedTuple):
    """A weighted entry of the seed lexicon."""

    source: str  # truecased, with single spaces between its words
    target: str
    weight: float  # ideally a count


def build_analogies(
    seeds: Iterable[tuple[str, str, float]], target_counts: Mapping[str, float], word_list: Iterable[str] = ()
) -> Analogies:
    """Return a model trained on the (source, target, count) triples `seeds`.

    Candidates are restricted to the words of `seeds`, `target_counts` and the lines of `word_list`.
    """
    vocabulary = {word: count for word, count in target_counts.items() if count > 0 and _is_usable(word, 1)}
    for word in dict.fromkeys(normalize("NFC", word) for line in word_list for word in line.split()):
        if _is_usable(word, 1):
            vocabulary[word] = vocabulary.get(word, 0) + WORD_LIST_COUNT
    cased_translations = _group_seeds(seeds, vocabulary)
    shapes = {source: get_shape(source) for source in cased_translations}
    script = detect_main_script(next(iter(targets)) for targets in cased_translations.values())
    shares_script = script == detect_main_script(cased_translations)
    examples = [] if shares_script else _find_transliteration_examples(cased_translations, shapes, script)
    # A capitalised word that also occurs in lower case is no evidence about names.
    rare = [
        source
        for source, targets in cased_translations.items()
        if sum(targets.values()) <= _MAX_RARE_COUNT
        and " " not in source
        and (shapes[source] is Shape.PLAIN or source.lower() not in cased_translations)
        and (shares_script or get_script(source[0]) != script)
    ]
    transliterated = {example.source for example in examples}
    capitalised = [source for source in rare if shapes[source] is Shape.CAPITALISED]
    name_count = sum(
        source in transliterated or any(map(str.istitle, cased_translations[source]))
        for source in capitalised
    )
    are_names = name_count + _PRIOR_NAMES >= _MIN_NAME_FRACTION * (len(capitalised) + _PRIOR_NAMES)
    translations = _lowercase_sources(cased_translations, shapes, are_names)
    lexicon, sources = build_lexicon(translations, vocabulary)
    ordinary = {source.lower() for source in rare if shapes[source] is Shape.PLAIN or not are_names}
    return Analogies(
        lexicon,
        *_train_ranker(lexicon, sources, translations, ordinary),
        np.array([are_names]),
        *_estimate_shape_rates(rare, cased_translations, shapes, transliterated),
        learn_transliterator(
            [example._replace(source=example.source.lower()) for example in examples], vocabulary
        ),
    )


def _lowercase_sources(
    cased_translations: _Translations, shapes: Mapping[str, Shape], are_names: bool
) -> _Translations:
    """Return the translations by lower-case source, without code, acronyms and copied names."""
    translations = {
        source: targets for source, targets in cased_translations.items() if shapes[source] is Shape.PLAIN
    }
    for source, targets in cased_translations.items():
        if shapes[source] is Shape.CAPITALISED and not (are_names and source in targets):
            translations.setdefault(source.lower(), targets)
    return translations


def _is_usable(text: str, max_words: int = MAX_PHRASE_WORDS) -> bool:
    if text.isalpha() and len(text) <= MAX_LENGTH // 4:
        return True
    return is_word(text) and text.count(" ") < max_words and is_valid_length(text.lower())


def _group_seeds(seeds: Iterable[tuple[str, str, float]], vocabulary: dict[str, float]) -> _Translations:
    """Return the weighted translations of each source of `seeds`; add new words to `vocabulary`."""
    cased_translations: _Translations = defaultdict(dict)
    for source, target, weight in seeds:
        if weight > 0 and (source in cased_translations or _is_usable(source)):
            if target not in vocabulary:
                if not _is_usable(target):
                    continue
                for word in target.split(" "):
                    vocabulary.setdefault(word, weight + WORD_LIST_COUNT)
            targets = cased_translations[source]
            targets[target] = targets.get(target, 0) + weight
    return cased_translations


def _find_transliteration_examples(
    cased_translations: _Translations, shapes: Mapping[str, Shape], script: str
) -> list[Example]:
    """Return the pairs whose target is a transliteration of their source into `script`."""

    pairs = [
        Seed(source, target, weight)
        for source, targets in cased_translations.items()
        for target, weight in targets.items()
        if 3 * weight >= max(targets.values())
        and get_script(source[0]) != script == get_script(target[0])
        and " " not in source + target
        and max(source + target) <= "\uffff"
    ]
    # Names are the likeliest transliterations.
    pairs.sort(key=lambda pair: shapes[pair.source] is not Shape.CAPITALISED and not pair.target.istitle())
    # Keep one pair per stem, or the forms of one word would train its translation as a transliteration.
    pairs_by_stem: dict[tuple[str, str], Seed] = {}
    for pair in pairs:
        pairs_by_stem.setdefault(
            (get_prefix_stem(pair.source).lower(), get_prefix_stem(pair.target).lower()), pair
        )
    pairs = list(pairs_by_stem.values())[:_MAX_MINED_PAIRS]
    if len(pairs) < _MIN_MINED_PAIRS:
        return []
    mined = mine_transliterations([(pair.source.lower(), pair.target.lower()) for pair in pairs])
    return (
        [Example(*pairs[pair], units) for pair, units in mined.items()]
        if len(mined) >= _MIN_MINED_PAIRS
        else []
    )


def _estimate_shape_rates(
    rare: Sequence[str],
    cased_translations: _Translations,
    shapes: Mapping[str, Shape],
    transliterated: set[str],
) -> tuple[Floats, Floats]:
    """Return, by shape, the fractions of the `rare` words that are copied and that are transliterated."""
    counts = np.zeros((3, len(Shape)), np.float32)
    outcomes = [
        0 if source in cased_translations[source] else 1 if source in transliterated else 2 for source in rare
    ]
    np.add.at(
        counts, (np.array(outcomes, np.int64), np.array([shapes[source] for source in rare], np.int64)), 1
    )
    counts[2, Shape.PLAIN] += _PRIOR_NAMES
    counts[0, Shape.CAPITALISED :] += _PRIOR_NAMES
    return counts[0] / counts.sum(axis=0), counts[1] / counts.sum(axis=0)


def _train_ranker(
    lexicon: Lexicon, sources: Sequence[str], translations: _Translations, ordinary: set[str]
) -> tuple[Rules, Floats, Floats]:
    """Return the rules, the affix counts, and feature weights fitted to held-out `ordinary` words."""
    counts = np.array([sum(translations[source].values()) for source in sources], np.float32)
    rare = [
        index for index in np.flatnonzero(counts <= _MAX_RARE_COUNT).tolist() if sources[index] in ordinary
    ]
    stride = max(_HELD_OUT_STRIDE, -(-len(rare) // _MAX_HELD_OUT))
    held_out, training_counts = rare[stride - 1 :: stride], counts.copy()
    training_counts[held_out] = 0
    rules, affix_counts, buffer = (
        learn_rules(lexicon, training_counts),
        count_affixes(lexicon, training_counts > 0),
        create_candidate_buffer(),
    )
    features, labels = [], []
    for word, source_index in ((sources[index], index) for index in held_out):
        expected, total = translations[word], counts[source_index]
        with _hold_out_counts(lexicon, source_index, expected):
            count, _ = collect_candidates(lexicon, rules, affix_counts, encode_letters(word), buffer)
        shares = [expected.get(get_candidate_text(buffer, index), 0) / total for index in range(count)]
        shares[COPY] = min(shares[COPY] or expected.get(word.title(), 0) / total, 1 - sum(shares[COPY + 1 :]))
        features.append(buffer.features[:count].copy())
        labels.append(np.array(shares))
    if held_out and len(sources) <= _MAX_RETRAINING_SOURCES:
        rules, affix_counts = learn_rules(lexicon, counts), count_affixes(lexicon, counts > 0)
    return rules, affix_counts, fit_weights(features, labels, create_empty_analogies().weights)


@contextmanager
def _hold_out_counts(lexicon: Lexicon, source: int, expected: Mapping[str, float]) -> Iterator[None]:
    """Temporarily subtract the `expected` translations of `source` from the target counts.

    They would otherwise leak the labels.
    """
    target_ids = lexicon.entries["target"][lexicon.starts[source] : lexicon.starts[source + 1]].tolist()
    counts = {target: lexicon.counts[target] for target in target_ids if target < len(lexicon.counts)}
    for target, count in counts.items():
        lexicon.counts[target] = max(count - expected[get_text(lexicon.targets, target)], 0)
    yield
    for target, count in counts.items():
        lexicon.counts[target] = count
