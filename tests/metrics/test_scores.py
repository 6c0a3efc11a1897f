import math
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats.lines import read_lines
from phrasewright.metrics import error_rates, ngrams
from phrasewright.metrics.base import ScoreSettings
from phrasewright.metrics.scores import METRICS, compare, find_empty_references, score
from phrasewright.metrics.tokenizer import MetricTokenizer

LINES = st.lists(st.sampled_from(["a", "b", "c", "A", "ñu", "b,", "😀"]), max_size=14).map(" ".join)


@pytest.fixture(scope="class", params=["kernel", "python"])
def implementation(request):
    """Force the kernel or the pure Python implementation."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (ngrams, error_rates):
            patch.setattr(module, "should_use_kernel", lambda seconds: request.param == "kernel")
        yield


def compute_scores(*arguments):
    return {result.name: result.value for result in score(*arguments)}


def test_bleu_and_ter_match_their_definitions():
    # Precisions of 4/5, 3/4, 2/3 and 1/2, five words for six; one substitution and one insertion.
    assert compute_scores(["a b c d x"], [["a b c d e f"]], ["bleu", "TER"]) == pytest.approx(
        {"BLEU": 100 * math.exp(1 - 6 / 5) * 0.2**0.25, "TER": 100 * 2 / 6}
    )


def test_chrf_matches_its_definition():
    recall = (2 / 3 + 1 / 2) / 2
    assert compute_scores(["ab"], [["abc"]], ["chrf"]) == pytest.approx(
        {"chrF": 100 * 5 * recall / (4 + recall)}
    )


@given(st.lists(st.lists(st.text("abñ", min_size=1), min_size=4, max_size=8).map(" ".join), min_size=1))
def test_matching_one_reference_is_perfect(lines):
    assert compute_scores(lines, [["z"] * len(lines), lines]) == pytest.approx(
        {"BLEU": 100, "chrF": 100, "TER": 0}
    )


@pytest.mark.parametrize(
    ("language", "tokenizer"), [(None, "zh"), ("es", "13a"), ("zh_TW", "zh"), ("ja", "char")]
)
def test_scripts_without_spaces_are_segmented(language, tokenizer):
    [bleu] = score(["请按红色按钮"], [["请按红色按键"]], ["bleu"], language)
    assert f"nrefs:1|case:mixed|eff:no|tok:{tokenizer}|" in bleu.signature
    assert bleu.value == pytest.approx(0 if tokenizer == "13a" else 100 * (1 / 3) ** 0.25)


def test_an_empty_reference_line_is_scored_and_reported():
    assert compute_scores(["a b c d", "e"], [["a b c d", ""]], ["bleu", "ter"]) == pytest.approx(
        {"BLEU": 100 * 0.8**0.25, "TER": 25}
    )
    assert compute_scores([""], [[""]]) == {"BLEU": 0, "chrF": 0, "TER": 0}
    assert find_empty_references([["a", "", "b"], [" ", "", "c"]]) == [1, 2]


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (["a", "b", "c"], [["a", "b"]], "has 3 lines but the reference has 2"),
        (["a", "b"], [["a"], ["b"]], "has 2 lines but reference 1 has 1"),
        ([], [[]], "no lines to score"),
        (["a"], [], "one or more references"),
        (["a"], ["a"], "each as a list of lines"),
    ],
)
def test_mismatched_input_raises(hypotheses, references, message):
    with pytest.raises(InputError, match=message):
        score(hypotheses, references)


def test_unknown_metric_error_names_the_metric():
    with pytest.raises(InputError, match=r"'blue'\. Choose from bleu, chrf, ter"):
        score(["a"], [["a"]], ["blue"])


@pytest.mark.parametrize(
    ("text", "tokenizer"),
    [("今天我们打开红色的门。", "tok:zh"), ("赤いドアを開けます。", "tok:char"), ("A 门.", "tok:13a")],
)
def test_reference_script_selects_the_tokenizer(text, tokenizer):
    assert tokenizer in score([text], [[text]], ["bleu"])[0].signature


@pytest.mark.parametrize(
    ("candidate", "references", "precisions"),
    [
        ("Cand 1", "Ref ", [(17, 18), (10, 17)]),
        ("Cand 2", "Ref ", [(8, 14), (1, 13)]),
        ("Candidate", "Reference ", [(2, 7), (0, 6)]),
    ],
)
def test_clipped_precision_matches_published_examples(
    implementation, shared_data, candidate, references, precisions
):
    """Check the examples of Papineni et al. (2002), as quoted by Ordudari and Mollanazar (2012)."""
    lines = read_lines(shared_data.parent / "papers/mt-review.txt")[885:920]
    texts = dict(line.strip().split(": ", 1) for line in lines if line.startswith(("Cand", "Ref")))
    reference_texts = [[text] for name, text in texts.items() if name.startswith(references)]
    [row] = score([texts[candidate]], reference_texts, ["bleu"])[0].statistics
    assert [(row[0], row[4]), (row[1], row[5])] == precisions


@given(
    st.lists(st.tuples(LINES, LINES, LINES, LINES), min_size=1, max_size=3), st.integers(1, 2), st.booleans()
)
def test_scores_match_sacrebleu(implementation, rows, reference_count, lowercase):
    texts = list(zip(*rows, strict=True))
    systems, references = texts[:2], texts[2 : 2 + reference_count]
    results = compare(systems, references, settings=ScoreSettings(lowercase=lowercase), resamples=0)
    sacrebleu_metrics = sacrebleu.BLEU(lowercase), sacrebleu.CHRF(lowercase=lowercase), sacrebleu.TER()
    for lines, scores in zip(systems, results, strict=True):
        for actual, sacrebleu_metric in zip(scores, sacrebleu_metrics, strict=True):
            assert actual.value == pytest.approx(
                sacrebleu_metric.corpus_score(lines, references).score, abs=1e-9
            )
            assert actual.signature == str(sacrebleu_metric.get_signature())
        first = sacrebleu.sentence_bleu(
            lines[0], [reference[0] for reference in references], lowercase=lowercase
        )
        assert scores[0].segments[0] == pytest.approx(first.score)


@pytest.mark.parametrize(
    ("hypothesis_length", "reference_length", "vocabulary_size"),
    [(56, 30, 60), (30, 40, 3), (1, 120, 5), (2, 130, 60), (120, 3, 9), (20, 75, 30)],
)
def test_ter_matches_sacrebleu_at_band_and_trial_limits(
    monkeypatch, hypothesis_length, reference_length, vocabulary_size
):
    monkeypatch.setattr(error_rates, "should_use_kernel", lambda seconds: True)
    rng = random.Random(hypothesis_length)
    line, reference = (
        " ".join(str(rng.randrange(vocabulary_size)) for _ in range(n))
        for n in (hypothesis_length, reference_length)
    )
    assert score([line], [[reference]], ["ter"])[0].value == sacrebleu.sentence_ter(line, [reference]).score


@given(st.lists(st.sampled_from([*"a1.,- \n\t&'é²", "&amp;", "<skipped>"]), max_size=12).map("".join))
def test_chunked_tokenization_matches_sacrebleu(line):
    assert MetricTokenizer([[""]], ScoreSettings())(line) == sacrebleu.BLEU().tokenizer(line.rstrip()).split()


def compute_edit_distance(first, second):
    row = list(range(len(second) + 1))
    for i, first_item in enumerate(first, 1):
        above, row = row, [i]
        for j, second_item in enumerate(second):
            row.append(min(above[j] + (first_item != second_item), above[j + 1] + 1, row[j] + 1))
    return row[-1]


@given(LINES, LINES.filter(bool))
def test_error_rates_match_their_definitions(line, reference):
    words, reference_words = (text.replace(",", " ,").split() for text in (line, reference))
    common = sum(min(words.count(word), reference_words.count(word)) for word in set(words))
    assert compute_scores([line], [[reference]], ["wer", "per", "effort"]) == pytest.approx(
        {
            "WER": 100 * compute_edit_distance(words, reference_words) / len(reference_words),
            "PER": 100 * (1 - (common - max(0, len(words) - len(reference_words))) / len(reference_words)),
            "Effort": 100 * compute_edit_distance(line, reference) / len(reference),
        }
    )


def test_error_rates_take_each_segments_nearest_reference():
    references = [["a b c", "x y z"], ["x y", "d e f g"]]
    assert compute_scores(["a b c", "e d f g"], references, ["wer", "per"]) == pytest.approx(
        {"WER": 200 / 7, "PER": 0}
    )


def test_nist_matches_nltk():
    nist = pytest.importorskip("nltk.translate.nist_score")
    lines = ["press the red button on the left of the lid", "open the lid"]
    reference = ["press the red button on the right of the lid", "then open the red lid"]
    expected = nist.corpus_nist([[line.split()] for line in reference], [line.split() for line in lines])
    assert compute_scores(lines, [reference], ["nist"]) == pytest.approx({"NIST": expected})


def test_nist_pools_information_and_averages_length_over_references():
    # Of six reference words, "a" and "b" are one each; "b" always follows "a". The length is two thirds.
    assert compute_scores(["a b"], [["a b"], ["c d e f"]], ["nist"]) == pytest.approx(
        {"NIST": math.log2(6) / 2}
    )


def score_meteor(lines, reference, **settings):
    return compare([lines], [reference], ["meteor"], ScoreSettings(**settings), resamples=0)[0][0]


def test_meteor_matches_in_stages_and_pools_counts():
    lines, reference = ["The cats sat on rugs", "b a"], ["the cat sat on mats", "a b c"]
    assert score_meteor(lines, reference).statistics[0].tolist() == [3, 2, 5, 5]
    assert score_meteor(lines, reference, language="en-GB").statistics[0].tolist() == [4, 1, 5, 5]
    with_synonyms = score_meteor(lines, reference, language="en", synonyms=[["mat", "Rug"]])
    precision, recall = 7 / 7, 7 / 8
    mean = 10 * precision * recall / (recall + 9 * precision)
    assert with_synonyms.value == pytest.approx(100 * mean * (1 - 0.5 * (3 / 7) ** 3))
    assert "stem:en|syn:" in with_synonyms.signature and "syn:none" not in with_synonyms.signature


def test_meteor_links_repeated_words_to_minimize_chunks():
    assert score_meteor(["the cat on the mat"], ["the mat"]).statistics[0, :2].tolist() == [2, 1]


@given(st.permutations(["red", "dogs", "walked", "slowly", "home", "again", "big"]), st.integers(1, 7))
def test_meteor_matches_nltk_when_no_word_repeats(words, size):
    nltk = pytest.importorskip("nltk.translate.meteor_score")
    reference = ["the", "dog", "walks", "slowly", "home", "again", "red"]
    no_synonyms = SimpleNamespace(synsets=lambda word: [])
    expected = nltk.single_meteor_score(reference, words[:size], wordnet=no_synonyms)
    assert score_meteor(
        [" ".join(words[:size])], [" ".join(reference)], language="en"
    ).value == pytest.approx(100 * expected)


@pytest.mark.parametrize(("line", "reference"), [("", ""), ("a", ""), ("", "a")])
def test_every_metric_scores_empty_lines(implementation, line, reference):
    for result in compare([[line]], [[reference]], METRICS, resamples=5)[0]:
        assert (
            result.value
            == result.segments[0]
            == (100 if result.metric.lower_is_better and line != reference else 0)
        )


def test_ter_counts_chinese_characters():
    assert compute_scores(["请按红色按钮"], [["请按红色按键"]], ["ter"]) == pytest.approx({"TER": 100 / 6})


def test_scores_match_official_wmt22_scores(shared_data):
    directory = shared_data / "systems/wmt22-en-de"
    official = {
        (row[1], row[4]): row[5] for row in map(str.split, read_lines(directory / "official-scores.tsv"))
    }
    names = sorted(path.name.split(".")[1] for path in directory.glob("hyp.*"))
    systems = [read_lines(directory / f"hyp.{name}.de.gz") for name in names]
    for reference_set, letters in (("A", "A"), ("all", "AB")):
        references = [read_lines(directory / f"ref.{letter}.de.gz") for letter in letters]
        for name, scores in zip(
            names, compare(systems, references, ["bleu", "chrf"], resamples=0), strict=True
        ):
            expected = [float(official[name, f"{metric}-{reference_set}"]) for metric in ("bleu", "chrf")]
            assert [result.value for result in scores] == pytest.approx(expected, abs=1e-9)


def test_small_input_does_not_import_numba():
    code = "import sys, phrasewright; phrasewright.score(['a b'], [['b a']]); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
