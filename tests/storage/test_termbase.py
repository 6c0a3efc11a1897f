"""Storing, searching and deleting concepts."""

import pytest

from phrasewright.errors import InputError
from phrasewright.formats.concept import Concept
from phrasewright.storage.database import Database
from phrasewright.storage.termbase import Termbase
from phrasewright.text.tokens import Tokenizer

TERMS = [
    *("coconut", "hazelnut", "peanut", "walnut", "nutmeg", "translator", "translation"),
    *("Post Office", "post office box", "P. O. box number", "postbox"),
    *("advertisement organization", "Center for Disease Control and Prevention", "array[0]"),
]


@pytest.fixture
def termbase():
    with Database(":memory:") as database:
        termbase = Termbase(database, Tokenizer("en"))
        termbase.add_concepts(Concept((term,), (f"es{index}",)) for index, term in enumerate(TERMS))
        yield termbase


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("*nut", TERMS[:4]),
        ("TRANSLAT*", TERMS[5:7]),
        ("?eanut", ["peanut"]),
        ("array[0*", ["array[0]"]),
        ("es1?", [f"es{index}" for index in range(10, 14)]),
        ("post-office box number", TERMS[7:11]),
        ("advertising organisation", ["advertisement organization"]),
        ("centre for preventing and controlling diseases", ["Center for Disease Control and Prevention"]),
        ("xylophone", []),
    ],
)
def test_search_accepts_wildcards_and_similar_terms(termbase, query, expected):
    assert sorted(hit.term for hit in termbase.search(query)) == sorted(expected)


def test_a_concept_is_stored_whole_and_once(termbase):
    concept = Concept(
        ("hard  disk ", "HDD"), ("disco duro",), ("disco rígido",), "Storage.", metadata={"a": [1]}
    )
    assert [termbase.add_concepts([concept]) for _ in range(2)] == [1, 0]
    assert termbase.concepts()[-1] == Concept(
        ("hard disk", "HDD"),
        ("disco duro",),
        ("disco rígido",),
        "Storage.",
        metadata={"a": [1]},
        id=len(TERMS) + 1,
    )


def test_delete_accepts_a_term_or_an_id(termbase):
    assert [concept.sources for concept in termbase.delete("WALNUT") + termbase.delete(1)] == [
        ("walnut",),
        ("coconut",),
    ]
    with pytest.raises(InputError, match="has no 'walnut'"):
        termbase.delete("walnut")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": " ", "target": "a"}, "empty"),
        ({"source": "a"}, "needs a translation"),
        ({"source": "a", "target": "b", "forbidden": "b"}, "both"),
    ],
)
def test_an_empty_or_contradictory_concept_is_rejected(termbase, arguments, message):
    with pytest.raises(InputError, match=message):
        termbase.add(**arguments)
