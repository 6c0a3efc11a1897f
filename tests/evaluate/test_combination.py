import json
import random
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.corpus.sentences import Sentences
from phrasewright.errors import InputError
from phrasewright.evaluate import confidence, confusion_network
from phrasewright.evaluate.combination import combine
from phrasewright.formats.lines import read_lines

LINES = st.lists(st.sampled_from(["a", "b", "c", "7", "8", "<b>", "(", ")", ","]), max_size=8).map(" ".join)
IDS = st.lists(st.integers(2, 5), max_size=7)


def combine_segment(*lines, **options):
    return combine([[line] for line in lines], **options)[0]


def test_network_corrects_errors_in_every_system():
    right = "Pulse el botón rojo, y luego cierre la puerta de la sala grande."
    outputs = [
        right.replace(*replacement)
        for replacement in [("Pulse", "Pise"), ("luego", "pues"), ("grande", "mayor")]
    ]
    assert combine_segment(*outputs) == right
    assert combine_segment(*outputs, select=True) in outputs


def test_selection_takes_the_output_most_like_the_others():
    assert combine_segment("x y z w", "a b c x", "a b c d", "y b c d", select=True) == "a b c d"


def test_numbers_are_never_mixed_from_different_systems():
    outputs = [
        f"pay {a} for the first one and {b} for the second one and {c} for it"
        for a, b, c in ("123", "128", "923", "173")
    ]
    assert combine_segment(*outputs[1:]) in outputs[1:]
    assert combine_segment(*outputs) == outputs[0]


def test_spacing_is_preserved():
    assert combine_segment("请按红色按钮。", "请按红色按钮。", "请按蓝色按钮") == "请按红色按钮。"
    assert combine_segment(" Oui\u00a0:  « non » ", " Oui\u00a0:  « non » ", "Oui") == " Oui\u00a0:  « non » "
    assert combine_segment("", "", "word " * 400) == ""


@given(st.lists(LINES, min_size=2, max_size=5))
def test_consensus_contains_only_system_bigrams(lines):
    def collect_bigrams(line):
        return set(pairwise(["start", *line.split(), "end"]))

    def list_fixed_tokens(line):
        return [word for word in line.split() if word not in "abc,"]

    line = combine_segment(*lines)
    assert collect_bigrams(line) <= set().union(*map(collect_bigrams, lines))
    assert list_fixed_tokens(line) in map(list_fixed_tokens, lines)


def collect_occurrences(words):
    """Return each (n-gram, occurrence index) pair of `words`."""
    counts = Counter(tuple(words[i : i + n]) for n in range(1, 5) for i in range(len(words) - n + 1))
    return {(ngram, occurrence) for ngram, count in counts.items() for occurrence in range(count)}


@given(st.lists(IDS, min_size=1, max_size=4), IDS, IDS)
def test_votes_and_gains_match_their_definitions(outputs, reference, path):
    ngrams = confidence.collect_ngrams(Sentences.from_lists(outputs), Sentences.from_lists([reference]))
    voters = Counter()
    for system, words in enumerate(outputs):
        voters.update(dict.fromkeys(collect_occurrences(words), 1 << system))
    expected = [
        (bits, len(ngram) - 1, (ngram, occurrence) in collect_occurrences(reference))
        for (ngram, occurrence), bits in voters.items()
    ]
    assert sorted(ngrams.rows[["voters", "order", "is_correct"]].tolist()) == sorted(expected)
    gains = confusion_network.create_gains(ngrams, ngrams.rows["voters"].astype(float))
    [total] = confusion_network.sum_path_gains(
        confusion_network.Paths(Sentences.from_lists([path]), np.array([0, 1])), gains
    )
    assert total == sum(voters[use] for use in collect_occurrences(path))


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=2, max_size=5))
def test_search_matches_exhaustive_search(choices):
    def build_output(picks):
        return [
            0,
            *(word for slot, pick in enumerate(picks) for word in (10 * slot + 10 + pick, slot + 2)),
            1,
        ]

    outputs = Sentences.from_lists(list(map(build_output, choices)))
    ngrams = confidence.collect_ngrams(outputs, Sentences.from_lists([[]]))
    gains = confusion_network.create_gains(ngrams, np.random.default_rng(0).random(len(ngrams.rows)))
    all_paths = Sentences.from_lists(list(map(build_output, product(*map(set, zip(*choices, strict=True))))))
    best = confusion_network.sum_path_gains(
        confusion_network.Paths(all_paths, np.array([0, all_paths.size])), gains
    ).max()
    paths = confusion_network.find_best_paths(outputs, np.array([[0]]), gains)
    assert confusion_network.sum_path_gains(paths, gains).max() == pytest.approx(best)


def generate_noisy_systems():
    """A reference, one good system, and two poor ones that make the same mistakes."""
    rng = random.Random(0)
    words = ["".join(letters) for letters in product("abcdef", repeat=3)]
    reference = [rng.sample(words, 10) for _ in range(120)]
    good, poor = (
        [[rng.choice(words) if rng.random() < p else w for w in line] for line in reference]
        for p in (0.03, 0.4)
    )
    return ([" ".join(line) for line in text] for text in (reference, good, poor))


def test_tuning_learns_system_weights_without_held_out_lines(run, write):
    reference, good, poor = generate_noisy_systems()
    for name, lines in {"ref": reference, "good": good, "poor": poor, "copy": poor}.items():
        write(name, *lines)
    assert run("combine good poor copy").split("\n")[:-1] == poor
    gain = json.loads(run("combine good poor copy --ref ref --tune-on odd -o out --json"))["held_out"]
    assert (gain["lines"], gain["best_system"]) == (60, "good")
    assert gain["combination"] > gain["best"] - 2
    write("other", *(poor[line] if line % 2 else text for line, text in enumerate(reference)))
    assert run("combine good poor copy --ref other --tune-on odd").split("\n")[:-1] == read_lines("out")
    new = write("a", "p q r s t"), write("b", "p q x s t"), "b"
    assert run("combine --ref ref --tune good --tune poor --tune copy", *new) == "p q r s t\n"
    with pytest.raises(SystemExit, match="good is an input"):
        run("combine good poor -o good")


@pytest.mark.parametrize(
    ("systems", "reference", "message"),
    [
        ([["a"]], None, "from 2 to 63"),
        ([["a"], ["a", "b"]], None, "has 1 lines but translation 2 has 2"),
        ([["a"], ["b"]], ["a"], "needs 50 lines"),
    ],
)
def test_invalid_input_raises(systems, reference, message):
    with pytest.raises(InputError, match=message):
        combine(systems, reference)
