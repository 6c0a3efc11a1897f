"""The settings of phrase extraction and scoring."""

from dataclasses import dataclass

from phrasewright.backends.phrase.table.extract import MAX_PHRASE_LENGTH


@dataclass(frozen=True)
class PhraseSettings:
    """The length limits, smoothing and pruning of a phrase table."""

    max_length: int = MAX_PHRASE_LENGTH  # words on either side
    smoothed: bool = True  # otherwise plain relative frequencies
    max_singleton_length: int = MAX_PHRASE_LENGTH  # longer source phrases keep only the pairs seen twice
    max_entries_per_source: int | None = 20

    @classmethod
    def create_exhaustive(cls, max_length: int = MAX_PHRASE_LENGTH) -> PhraseSettings:
        """Return settings that keep every pair of up to `max_length` words, scored as in Moses."""
        return cls(max_length, smoothed=False, max_entries_per_source=None)
