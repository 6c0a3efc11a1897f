from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.analogy.equations import MAX_TERM_LENGTH, solve
from phrasewright.errors import InputError

terms = st.text("abc", max_size=4)


def solve_texts(*equation, **options):
    return [solution.text for solution in solve(*equation, **options)]


def list_shuffles(x, y):
    if not x or not y:
        return {x + y}
    return {x[0] + rest for rest in list_shuffles(x[1:], y)} | {
        y[0] + rest for rest in list_shuffles(x, y[1:])
    }


def list_complements(text, part):
    if not part or not text:
        return set() if part else {text}
    kept = {text[0] + rest for rest in list_complements(text[1:], part)}
    return kept | (list_complements(text[1:], part[1:]) if text[0] == part[0] else set())


@cache
def compute_degree(a, b, c, d):
    """Return the minimum number of factors such that in each, (`b`, `c`) is (`a`, `d`) or (`d`, `a`)."""
    if not a + b + c + d:
        return 0
    rests = []
    for i in range(len(a) + 1):
        for j in range(not i, len(d) + 1):
            for x, y in ((a[:i], d[:j]), (d[:j], a[:i])):
                if b.startswith(x) and c.startswith(y):
                    rests.append(compute_degree(a[i:], b[len(x) :], c[len(y) :], d[j:]))
    return 1 + min(rests, default=99)


@pytest.mark.parametrize(
    ("equation", "count"), [(("even", "usual", "unevenly"), 72), (("éditeur", "édition", "dicteur"), 110)]
)
def test_the_shuffle_finds_as_many_solutions_as_the_paper(equation, count):
    assert len(solve_texts(*equation)) == count


@pytest.mark.parametrize("solver", ["shuffle", "lepage"])
@pytest.mark.parametrize(
    "analogy",
    [
        ("even", "usual", "unevenly", "unusually"),
        ("éditeur", "édition", "dicteur", "diction"),
        ("reader", "unreadable", "doer", "undoable"),
        ("lang", "längste", "scharf", "schärfste"),
        ("tinggal", "ketinggalan", "duduk", "kedudukan"),
        ("he walks", "they walked", "he jumps high", "they jumped high"),
        ("e\u0301te\u0301", "étés", "blé", "blés"),
    ],
)
def test_the_natural_solution_comes_first(analogy, solver):
    assert solve_texts(*analogy[:3], solver=solver, limit=1) == [analogy[3]]


@given(terms, terms, terms)
def test_the_shuffle_is_its_definition_in_order_of_degree(a, b, c):
    solutions = solve(a, b, c)
    assert sorted(text for text, _ in solutions) == sorted(
        {d for s in list_shuffles(b, c) for d in list_complements(s, a)}
    )
    assert [solution.degree for solution in solutions] == sorted(
        compute_degree(a, b, c, text) for text, _ in solutions
    )


@given(terms, terms, terms)
def test_lepage_finds_some_of_those_whichever_mean_comes_first(a, b, c):
    assert (
        set(solve_texts(a, b, c, solver="lepage"))
        == set(solve_texts(a, c, b, solver="lepage"))
        <= set(solve_texts(a, b, c))
    )


def test_lepage_copies_insertions_whole():
    cuts = [(i, j) for i in range(6) for j in range(i, 6)]
    expected = {f"{'usual'[:i]}un{'usual'[i:j]}ly{'usual'[j:]}" for i, j in cuts}
    assert set(solve_texts("even", "usual", "unevenly", solver="lepage")) == expected


def test_the_limit_bounds_an_exponential_search():
    b, c = "abcdefghijklmnopqrst", "ABCDEFGHIJKLMNOPQRST"
    assert solve_texts("", b, c, limit=2) == [c + b, b + c]


@pytest.mark.parametrize(
    ("a", "options"), [("a" * (MAX_TERM_LENGTH + 1), {}), ("a", {"limit": 0}), ("a", {"solver": "other"})]
)
def test_input_beyond_the_limits_is_rejected(a, options):
    with pytest.raises(InputError):
        solve(a, "b", "c", **options)


def test_a_search_that_runs_too_long_returns_partial_results_and_warns(monkeypatch, caplog):
    monkeypatch.setattr("phrasewright.analogy.equations._STEPS_PER_SOLUTION", 1)
    assert solve_texts("a" * 20, "a" * 20, "a" * 20) == ["a" * 20]
    assert "stopped at solution 1" in caplog.text
