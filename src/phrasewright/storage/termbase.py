"""The termbase: concepts, each with its terms in both languages."""

import json
import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.formats.concept import Concept
from phrasewright.storage.database import Database
from phrasewright.storage.memory import normalise_source
from phrasewright.text.tokens import Tokenizer, TokenKind

MAX_TERM_TOKENS = 31  # the longest source span that one option of the decoder can cover

_MIN_PERCENT = 50  # per cent
_MIN_WORD_SIMILARITY = 0.8
_RELATED_PREFIX_LENGTH = 4  # the shared letters from which two words count as related
_WORD = re.compile(r"[^\s\-./,]+")


class SearchHit(NamedTuple):
    """One result of `Termbase.search`."""

    concept: Concept
    term: str  # the concept's term that is most similar to the query
    percent: float


class Revision(NamedTuple):
    """A summary of the concepts that changes whenever they do."""

    concept_count: int
    max_id: int
    max_date: float


class Termbase:
    """The concepts in an engine's database."""

    def __init__(self, database: Database, source_tokenizer: Tokenizer) -> None:
        self._db, self._source_tokenizer = database, source_tokenizer

    def __len__(self) -> int:
        return self._db.query_integer("SELECT count(*) FROM concepts")

    def concepts(self) -> list[Concept]:
        """Return all concepts, oldest first."""
        return [concept for concept, _ in self.list_dated_concepts()]

    def list_dated_concepts(self, after: float = 0) -> list[tuple[Concept, float]]:
        """Return each concept changed later than `after`, with the time of that change, oldest first."""
        rows = self._db.execute(
            "SELECT id, entry, date FROM concepts WHERE date > ? ORDER BY date, id", after
        )
        return [(_parse_concept(concept_id, entry), date) for concept_id, entry, date in rows]

    def get_revision(self) -> Revision:
        """Return the current revision of the concepts."""
        [row] = self._db.execute("SELECT count(*), max(id), max(date) FROM concepts")
        return Revision(*(value or 0 for value in row))

    def add(
        self,
        source: str | Iterable[str],
        target: str | Iterable[str] = (),
        *,
        forbidden: str | Iterable[str] = (),
        definition: str = "",
        do_not_translate: bool = False,
    ) -> Concept:
        """Store and return the concept of `source` and `target`.

        Several terms in one language are synonyms, the preferred one first. `forbidden` lists the
        translations to avoid.
        """
        sources, targets, forbidden_terms = (
            (terms,) if isinstance(terms, str) else tuple(terms) for terms in (source, target, forbidden)
        )
        concept = _normalise_concept(Concept(sources, targets, forbidden_terms, definition, do_not_translate))
        if not (concept.targets or concept.forbidden or do_not_translate):
            raise InputError(
                f"The term {concept.sources[0]!r} needs a translation, or to be do-not-translate."
            )
        with self._db.open_transaction():
            # Adding an existing concept again makes it the newest, so it takes precedence.
            self._db.execute(
                "UPDATE concepts SET date = ? WHERE entry = ?",
                self._create_timestamp(),
                _serialise_concept(concept),
            )
            if not self._db.execute("SELECT id FROM concepts WHERE entry = ?", _serialise_concept(concept)):
                self._insert_concepts([concept])
            return replace(
                concept,
                id=self._db.query_integer(
                    "SELECT id FROM concepts WHERE entry = ?", _serialise_concept(concept)
                ),
            )

    def add_concepts(self, concepts: Iterable[Concept]) -> int:
        """Atomically store those `concepts` that the termbase lacks, and return their count."""
        missing = {
            _get_identity(_serialise_concept(concept)): concept
            for concept in map(_normalise_concept, concepts)
        }
        with self._db.open_transaction():
            for (entry,) in self._db.execute("SELECT entry FROM concepts"):
                missing.pop(_get_identity(entry), None)
            self._insert_concepts(list(missing.values()))
        return len(missing)

    def delete(self, term: int | str) -> list[Concept]:
        """Delete and return the concepts that have the source `term`, or else the one whose id is `term`."""
        with self._db.open_transaction():
            concepts, folded_term = (
                self.concepts(),
                normalise_source(term).casefold() if isinstance(term, str) else "",
            )
            deleted = [concept for concept in concepts if folded_term in map(str.casefold, concept.sources)]
            deleted = deleted or [concept for concept in concepts if str(concept.id) == str(term)]
            if not deleted:
                raise InputError(
                    f"The termbase has no {term!r}. `phrasewright terms search` shows what it has."
                )
            self._db.execute_many("DELETE FROM concepts WHERE id = ?", ((concept.id,) for concept in deleted))
        return deleted

    def search(self, query: str) -> list[SearchHit]:
        """Return the concepts with a term in either language that matches `query`, best first.

        A `query` with * or ? is a wildcard pattern. Any other matches similar terms.
        """
        query = normalise_source(query).casefold()
        if "*" in query or "?" in query:
            pattern = re.compile(translate(query.replace("[", "[[]")))

            def score_term(term: str) -> float:
                return 100.0 * bool(pattern.match(term))
        else:
            words, compare_words = _WORD.findall(query), cache(_compute_word_similarity)

            def score_term(term: str) -> float:
                return (
                    100.0
                    if term == query
                    else min(_compute_term_similarity(words, _WORD.findall(term), compare_words), 99.0)
                )

        hits = []
        for concept in self.concepts():
            scores = {
                term: score_term(term.casefold())
                for term in concept.sources + concept.targets + concept.forbidden
            }
            best = max(scores, key=scores.__getitem__)
            if scores[best] >= _MIN_PERCENT:
                hits.append(SearchHit(concept, best, scores[best]))
        return sorted(hits, key=lambda hit: (-hit.percent, hit.term.casefold()))

    def _insert_concepts(self, concepts: Sequence[Concept]) -> None:
        """Insert `concepts`, or raise InputError if a source term could never be matched."""
        for term in (term for concept in concepts for term in concept.sources):
            token_count = sum(
                token.kind is not TokenKind.TAG for token in self._source_tokenizer.tokenize(term)
            )
            if not 0 < token_count <= MAX_TERM_TOKENS:
                raise InputError(
                    f"The source term {term[:60]!r}{'…' * (len(term) > 60)} has {token_count} tokens (words "
                    f"and punctuation marks), and a term must have 1 to {MAX_TERM_TOKENS}. "
                    "No term was added. Change the term, or store a whole sentence with `phrasewright learn`."
                )
        now = self._create_timestamp()
        self._db.execute_many(
            "INSERT INTO concepts (entry, date) VALUES (?, ?)",
            ((_serialise_concept(concept), now) for concept in concepts),
        )

    def _create_timestamp(self) -> float:
        """Return the current time, or a time after the newest concept if a clock was wrong."""
        return max(time.time(), self.get_revision().max_date + 1e-3)


def _normalise_concept(concept: Concept) -> Concept:
    sources, targets, forbidden = (
        tuple(dict.fromkeys(" ".join(normalise_source(term).split()) for term in terms if term.strip()))
        for terms in (concept.sources, concept.targets, concept.forbidden)
    )
    if not sources:
        raise InputError("A term needs a source, but `source` is empty.")
    for term in set(targets) & set(forbidden):
        raise InputError(
            f"{term!r} is both a translation of {sources[0]!r} and forbidden. Keep one of the two."
        )
    return replace(concept, sources=sources, targets=targets, forbidden=forbidden)


def _serialise_concept(concept: Concept) -> str:
    return json.dumps({name: value for name, value in asdict(concept).items() if name != "id"})


def _get_identity(entry: str) -> str:
    """Return a key that ignores the order of metadata fields, which an export does not preserve."""
    return json.dumps(json.loads(entry), sort_keys=True)


def _parse_concept(concept_id: int, entry: str) -> Concept:
    fields = json.loads(entry)
    return Concept(
        **fields | {name: tuple(fields[name]) for name in ("sources", "targets", "forbidden")}, id=concept_id
    )


def _compute_term_similarity(
    words: list[str], others: list[str], compare_words: Callable[[str, str], float]
) -> float:
    """Return the percentage of letters in `words` and `others` whose word resembles one on the other side.

    Word order is ignored. `compare_words` returns the similarity of two words.
    """

    def compute_coverage(side: list[str], other_side: list[str]) -> float:
        joined = "".join(other_side)
        letter_count = sum(
            len(word)
            * max(len(word) > 2 and word in joined, *(compare_words(word, other) for other in other_side))
            for word in side
        )
        return letter_count / sum(map(len, side))

    return 50 * (compute_coverage(words, others) + compute_coverage(others, words)) if words and others else 0


def _compute_word_similarity(word: str, other: str) -> float:
    if len(set(word).difference(other)) > len(word) / 2 and word[:1] != other[:1]:
        return 0
    from rapidfuzz.distance import Indel

    similarity = Indel.normalized_similarity(word, other)
    are_related = len(word) >= _RELATED_PREFIX_LENGTH and other.startswith(word[:_RELATED_PREFIX_LENGTH])
    return similarity if are_related or similarity >= _MIN_WORD_SIMILARITY else 0
