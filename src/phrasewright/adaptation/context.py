"""Look up each segment in the user's memory and termbase, whichever backend will translate it."""

from collections.abc import Sequence
from dataclasses import replace
from threading import RLock
from typing import NamedTuple

from phrasewright.adaptation.fuzzy_index import FuzzyIndex
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.linking import Linker
from phrasewright.adaptation.matching import MAX_INEXACT_PERCENT, Match, Matcher
from phrasewright.adaptation.memory_feed import MemoryFeed
from phrasewright.adaptation.plural_agreement import PluralAgreement, is_reusable_form
from phrasewright.adaptation.polarity import PolarityModel
from phrasewright.adaptation.retagging import format_exact_match, has_same_words, retag_match
from phrasewright.adaptation.term_options import TermOptionProvider
from phrasewright.adaptation.terms import Terms
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.segments.options import TranslationOption
from phrasewright.segments.source import SourceSegment
from phrasewright.settings.search import SearchSettings
from phrasewright.storage.database import Database
from phrasewright.storage.memory import Memory
from phrasewright.text.search import strip_tags


class TranslationRequest(NamedTuple):
    """A source segment with its term options, its memory match and its context."""

    segment: SourceSegment  # its options are those of `term_options` that lie within one piece
    term_options: Sequence[TranslationOption] = ()  # the translation must use one for each span
    match: Match | None = None
    stored_translation: str | None = None  # the retagged match, if no search is needed
    context: Context = NO_CONTEXT


class AdaptationContext:
    """The memory and termbase of an open engine. Any number of threads may share it."""

    def __init__(self, lexicon: Lexicon, match_index: FuzzyIndex, database: Database) -> None:
        """Read the user's data from `database`, and the engine's statistics from `lexicon`.

        `match_index` has the segments that training indexed; later ones are indexed here.
        """
        self.memory, self.terms, self.linker = Memory(database), Terms(database, lexicon), Linker(lexicon)
        self.polarity = PolarityModel(lexicon)
        self.plural_agreement = PluralAgreement(self.memory, lexicon.target)
        self._lexicon, self._database, self._lock = lexicon, database, RLock()
        self._matcher = Matcher(match_index, self.memory, lexicon.source)
        self._term_provider = TermOptionProvider(lexicon, self.terms.forms, self.terms.grammar)
        self._revision: tuple[int, int] | None = None
        self._last_indexed_id = int(match_index.segment_ids.max(initial=0))

    def create_memory_feed(self) -> MemoryFeed:
        """Return a feed of the memory's changes, for a backend that learns from corrections."""
        return MemoryFeed(self._database)

    def compile_kernels(self) -> None:
        """Compile the kernels that only some segments need."""
        self._matcher.add_sources({0: "a"})  # there is no segment 0, so it never matches
        self.find_matches("a", 100, 1)

    def load_changes(self) -> None:
        """Read the terms and segments that any process has added since the last call."""
        with self._lock:
            if (revision := self._database.get_revision()) == self._revision:
                return
            self.terms.load_changes()
            sources = self.memory.read_sources_after(self._last_indexed_id)
            self._matcher.add_sources(sources)
            self._revision, self._last_indexed_id = revision, max(sources, default=self._last_indexed_id)

    def build_requests(
        self, segments: Sequence[SourceSegment], contexts: Sequence[Context], settings: SearchSettings
    ) -> list[TranslationRequest]:
        """Return the request for each of `segments` in its context."""
        self.load_changes()
        # All matches are found first, while the index is in the processor's cache.
        matches = [
            self._find_best_match(segment, settings.least_match, context)
            if settings.memory and segment.tokens
            else None
            for segment, context in zip(segments, contexts, strict=True)
        ]
        return list(map(self._build_request, segments, matches, contexts, strict=True))

    def find_matches(
        self, text: str, min_percent: float, limit: int, context: Context = NO_CONTEXT
    ) -> list[Match]:
        """Return up to `limit` matches of `text` with `min_percent` or more, best first."""
        self.load_changes()
        matches = self._matcher.find_matches(
            text, self._lexicon.source.tokenize_words(text), min_percent, limit
        )
        if exact := self.memory.exact(text, context):
            matches = [Match(exact, 100.0), *(match for match in matches if match.segment.id != exact.id)]
        return matches[:limit]

    def _build_request(
        self, segment: SourceSegment, match: Match | None, context: Context
    ) -> TranslationRequest:
        terms, stored = self.terms.find_occurrences(segment), None
        if match and not is_reusable_form(match.segment, context):
            match = None
        if match:
            stored = (
                format_exact_match(segment.text, match.segment)
                if match.percent == 100
                else retag_match(segment, match, self._lexicon, self.linker)
            )
        if not terms:
            return TranslationRequest(segment, (), match, stored, context)
        if match and stored:
            breaches = self.terms.find_breaches(terms, segment.text, stored, require_repeats=True)
            if breaches and max(breach.date for breach in breaches) > match.segment.timestamp:
                match, stored = replace(match, percent=min(match.percent, float(MAX_INEXACT_PERCENT))), None
        options = [option for term in terms for option in self._term_provider.build_options(segment, term)]
        return TranslationRequest(segment.attach_options(options), options, match, stored, context)

    def _find_best_match(self, segment: SourceSegment, min_percent: float, context: Context) -> Match | None:
        best = self._matcher.find_best_match(segment.text, segment.tokens, min_percent, context)
        if "<" in segment.text and not (best and has_same_words(segment.text, best.segment.source)):
            # The index misses the untagged source if near matches outrank it, or a tag is inside a word.
            untagged = self.memory.exact(strip_tags(segment.text), context)
            return (
                Match(untagged, MAX_INEXACT_PERCENT)
                if untagged and min_percent <= MAX_INEXACT_PERCENT
                else best
            )
        return best
