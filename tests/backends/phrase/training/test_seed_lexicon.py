"""Extraction of the seed lexicon from word links."""

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.analogy.guesser import Guesser
from phrasewright.backends.phrase.training.seed_lexicon import extract_seeds, learn_analogies
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.corpus.vocabulary import Vocabulary


def build_aligned_text(pairs):
    """Return the aligned text and vocabularies of `pairs`, each source words, target words and links."""
    vocabularies = [Vocabulary(sorted({word for pair in pairs for word in pair[side]})) for side in (0, 1)]
    source, target = (
        Sentences.from_lists([vocabularies[side].encode(pair[side]) for pair in pairs]) for side in (0, 1)
    )
    links = sorted(
        (source.offsets[index] + i, target.offsets[index] + j)
        for index, pair in enumerate(pairs)
        for i, j in pair[2]
    )
    return AlignedText(source, target, Links(*np.array(links, np.int32).reshape(-1, 2).T)), *vocabularies


@st.composite
def draw_sentence_pairs(draw):
    source, target = (
        draw(st.lists(st.sampled_from(words), min_size=1, max_size=5)) for words in ("abc,", "xyz.")
    )
    link = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, draw(st.sets(link, max_size=5))


@given(st.lists(draw_sentence_pairs(), min_size=1, max_size=2))
def test_seeds_are_the_short_spans_of_words_that_no_link_leaves(pairs):
    expected = Counter()
    for source, target, links in pairs:
        for start in {i for i, _ in links}:
            for last in {i for i, _ in links if start <= i < start + 3}:
                linked = [j for i, j in links if start <= i <= last]
                low, high = min(linked), max(linked)
                words = source[start : last + 1], target[low : high + 1]
                is_consistent = all(start <= i <= last for i, j in links if low <= j <= high)
                if is_consistent and high - low < 3 and "".join(words[0] + words[1]).isalpha():
                    expected[tuple(map(" ".join, words))] += 1
    assert {seed[:2]: seed.weight for seed in extract_seeds(*build_aligned_text(pairs))} == expected


def test_unlinked_target_words_are_in_the_vocabulary():
    pairs = [([source], [target], [(0, 0)]) for source, target in (("chien", "dog"), ("chiens", "dogs"))]
    text = build_aligned_text([*pairs, (["voiture"], ["car", "cars"], [(0, 0)])])
    assert Guesser(learn_analogies(*text)).guess("voitures")[0].text == "cars"
