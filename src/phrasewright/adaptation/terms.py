"""Find the termbase's terms in a source, and check that a translation uses them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Literal

from phrasewright.adaptation.agreement.grammar import Grammar
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.term_index import Span, TermIndex, TermOccurrence
from phrasewright.adaptation.word_forms import (
    MIN_SHARED_PREFIX,
    WordForms,
    differ_only_in_ending,
    join_short_word,
)
from phrasewright.formats.concept import Concept
from phrasewright.segments.language import Language
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.database import Database
from phrasewright.storage.termbase import Revision, Termbase
from phrasewright.text.search import strip_tags
from phrasewright.text.variants import list_non_hyphen_indices, normalise_word


@dataclass(frozen=True)
class Breach:
    """A term that a translation lacks, or translates with a forbidden variant."""

    kind: Literal["missing", "forbidden"]
    concept: Concept
    source_span: Span
    target_span: Span | None  # of the forbidden term
    date: float  # of the concept


class Terms(Termbase):
    """The termbase of an open engine."""

    def __init__(self, database: Database, lexicon: Lexicon) -> None:
        super().__init__(database, lexicon.source.tokenizer)
        self.forms, self.grammar, self._lexicon = WordForms(lexicon), Grammar(lexicon), lexicon
        self._index, self._lock = TermIndex(lexicon.source, self.forms), Lock()
        self._database_revision: tuple[int, int] | None = None
        self._indexed_revision = Revision(0, 0, 0)

    def find(self, source: str) -> list[TermOccurrence]:
        """Return the terms in the text `source`. Of two that overlap, the longer is kept."""
        self.load_changes()
        return self.find_occurrences(preprocess(source, self._lexicon.source, self._lexicon.target))

    def breaches(self, source: str, target: str) -> list[Breach]:
        """Return the terms of `source` that `target` lacks, or translates with a forbidden variant.

        Any synonym or inflected form of a term is accepted.
        """
        return self.find_breaches(self.find(source), source, target)

    def load_changes(self) -> None:
        """Update the term index if any process has changed the termbase."""
        with self._lock:
            if (revision := self._db.get_revision()) == self._database_revision:
                return
            with self._db.open_transaction(writes=False):
                self._update_index(self.get_revision())
            self._database_revision = revision

    def find_occurrences(self, segment: SourceSegment) -> list[TermOccurrence]:
        """Return the terms in the preprocessed `segment`, without first loading changes."""
        return self._index.find_occurrences(segment)

    def find_breaches(
        self, occurrences: Sequence[TermOccurrence], source: str, target: str, require_repeats: bool = False
    ) -> list[Breach]:
        """Return the breaches in `target` of the term `occurrences` of `source`.

        With `require_repeats`, `target` must have a term as many times as `source` does.
        """
        if not occurrences:
            return []
        text, untagged = TargetText(target, self._lexicon.target), strip_tags(target)
        allowed_offsets = {
            offset
            for term in {
                term for item in occurrences for concept in item.concepts for term in concept.targets
            }
            for span in text.find_spans([term])
            for offset in range(*span)
        }
        breaches, required_counts = [], Counter[object]()
        for occurrence in occurrences:
            concept, date = occurrence.entries[0][:2]
            source_text = strip_tags(source[slice(*occurrence.span)])
            forbidden = (
                Breach("forbidden", entry.concept, occurrence.span, span, entry.date)
                for entry in (*occurrence.entries, *occurrence.prohibitions)
                for span in text.find_spans(entry.concept.forbidden)
                if not allowed_offsets.issuperset(range(*span))
            )
            if concept.do_not_translate:
                required_counts[source_text] += 1
                is_present = untagged.count(source_text) >= (
                    required_counts[source_text] if require_repeats else 1
                )
            else:
                required_counts[concept.id] += 1
                spans = text.find_spans(term for item in occurrence.concepts for term in item.targets)
                is_present = (
                    len(spans) >= (required_counts[concept.id] if require_repeats else 1)
                    or not concept.targets
                )
            if breach := next(forbidden, None):
                breaches.append(breach)
            elif not is_present:
                breaches.append(Breach("missing", concept, occurrence.span, None, date))
        return breaches

    def _update_index(self, revision: Revision) -> None:
        """Bring the index to `revision`. The whole termbase is read again only after a deletion."""
        if revision == self._indexed_revision:
            return
        changed = self.list_dated_concepts(after=self._indexed_revision.max_date)
        added_count = sum(concept.id > self._indexed_revision.max_id for concept, _ in changed)
        if revision.concept_count == self._indexed_revision.concept_count + added_count:
            self._index.add_concepts(changed)
        else:
            index = TermIndex(self._lexicon.source, self.forms)
            index.add_concepts(self.list_dated_concepts())
            self._index = index
        self._indexed_revision = revision


class TargetText:
    """A tokenized translation that can be searched for terms in any inflected form and letter case."""

    def __init__(self, text: str, language: Language) -> None:
        self._language = language
        self._words, self._spans = self._tokenize_text(text)
        self._starts: defaultdict[str, list[int]] = defaultdict(list)
        for start, word in enumerate(self._words):
            self._starts[word[:MIN_SHARED_PREFIX]].append(start)
        self._span_cache: dict[str, list[Span]] = {}

    def find_spans(self, terms: Iterable[str]) -> list[Span]:
        """Return the character span of each occurrence of any of `terms`."""
        spans = []
        for term in terms:
            if term not in self._span_cache:
                self._span_cache[term] = self._match_words(self._tokenize_text(term)[0])
            spans += self._span_cache[term]
        return spans

    def _tokenize_text(self, text: str) -> tuple[list[str], list[Span]]:
        tokens = self._language.tokenize_words(text)
        tokens = [tokens[index] for index in list_non_hyphen_indices(tokens)]
        return [normalise_word(token.text, self._language.base) for token in tokens], [
            token[1:3] for token in tokens
        ]

    def _match_words(self, term_words: Sequence[str]) -> list[Span]:
        words, language = self._words, self._language.base
        return [
            (self._spans[start][0], self._spans[start + len(term_words) - 1][1])
            for start in (self._starts.get(term_words[0][:MIN_SHARED_PREFIX], ()) if term_words else ())
            if start + len(term_words) <= len(words)
            and all(
                differ_only_in_ending(
                    *join_short_word(term_words, words[start : start + len(term_words)], index), language
                )
                for index in range(len(term_words))
            )
        ]
