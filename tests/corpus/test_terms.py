import random
import string

from hypothesis import given
from hypothesis import strategies as st

from phrasewright.corpus.statistics import Corpus
from phrasewright.corpus.terms import TermFinder

NOUNS = ["pressure valve", "drain hose", "rate of flow", "filter", "door", "Aurora Panel"]
FRAMES = [
    "Inspect the {} and the {}.",
    "Replace the {}, if it is on the {}.",
    "The {} is behind the {}.",
    "Connect a {} to the {}.",
    "Remove the {} of a {}.",
]


def generate_manual(nouns=NOUNS, size=200):
    rng = random.Random(0)
    return [rng.choice(FRAMES).format(*rng.sample(nouns, 2)) for _ in range(size)]


def extract_terms(segments, language="en", reference=None):
    return [candidate.text for candidate in TermFinder(segments, language).iter_candidates(2, reference)]


def test_function_words_come_from_the_text():
    assert {"the", "a", "of", "is", "to", "and"} <= TermFinder(generate_manual(), "en").function_words
    assert not {"door", "hose", "rate"} & TermFinder(generate_manual(), "en").function_words


def test_noun_phrases_lead_and_their_parts_and_verbs_are_left_out():
    terms = extract_terms(generate_manual())
    assert set(terms[: len(NOUNS)]) == set(NOUNS)
    assert not {"valve", "pressure", "Inspect", "Replace", "the filter"} & set(terms)


def test_the_result_does_not_depend_on_the_language():
    letters = "абвгдежзийклмнопрстуфхцчшщ"
    cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
    assert extract_terms([line.translate(cipher) for line in generate_manual()], "ru") == [
        term.translate(cipher) for term in extract_terms(generate_manual())
    ]


def test_a_reference_takes_out_everyday_words():
    reference = Corpus(generate_manual(["door", "window", "garden"]), "en")
    assert set(NOUNS) - set(extract_terms(generate_manual(), reference=reference)) == {"door"}


def test_a_script_without_spaces_gets_none():
    frames = ["请检查{}。", "他的{}在这里。", "我们更换了{}。", "这是新的{}。"]
    terms = extract_terms(
        [frame.format(noun) for frame in frames for noun in ("压力阀门", "排水软管", "电源开关")], "zh"
    )
    assert "电源开关" in terms


@given(
    st.lists(st.lists(st.sampled_from(["the", "of", "valve", "seat", "Pump", "7", ","])).map(" ".join)),
    st.integers(1, 3),
)
def test_candidates_are_ranked_and_counted(segments, min_frequency):
    candidates = list(TermFinder(segments, "en").iter_candidates(min_frequency))
    assert [candidate.score for candidate in candidates] == sorted(
        (candidate.score for candidate in candidates), reverse=True
    )
    for text, frequency, _ in candidates:
        words = text.split()
        lines = [segment.split() for segment in segments]
        assert (
            min_frequency
            <= frequency
            == sum(line[index : index + len(words)] == words for line in lines for index in range(len(line)))
        )
