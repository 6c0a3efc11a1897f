"""Detect from the phrase table that an untyped placeholder, as in `{0} files`, is a count."""

from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.table.table import find_entries, get_target_words
from phrasewright.corpus.vocabulary import NUMBER
from phrasewright.segments.source import SourceSegment
from phrasewright.text.counts import has_leading_positional_placeholder

_PLURAL_SUFFIX_LENGTHS = (1, 2)


def is_positional_count(segment: SourceSegment, model: Model) -> bool:
    """Return whether `segment` is a positional placeholder and a plural that the memory counts.

    The best translation of that plural after a number must start with the number. The placeholder keeps
    its class, because training and corrections index it as a placeholder.
    """
    if not has_leading_positional_placeholder(segment.tokens):
        return False
    noun, source, table = segment.tokens[1].text, model.source, model.arrays.table
    if not (noun.islower() or source.capitalises_nouns):
        return False
    is_plural = any(noun[:-length] in source.vocabulary.ids for length in _PLURAL_SUFFIX_LENGTHS)
    entries = find_entries(table, [NUMBER, segment.word_ids[1]])
    return is_plural and bool(entries) and get_target_words(table, table.entries[entries[0]])[0] == NUMBER
