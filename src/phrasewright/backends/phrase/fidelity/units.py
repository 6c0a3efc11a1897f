"""The constraint that a number keeps its unit, and that a unit symbol stays next to its number."""

from collections.abc import Iterator, Mapping, Sequence

from phrasewright.backends.phrase.decoder.context import NO_FLOOR
from phrasewright.backends.phrase.fidelity.constraint import PhrasePair, iter_links
from phrasewright.backends.phrase.model import Model
from phrasewright.corpus.vocabulary import NUMBER, UNKNOWN
from phrasewright.segments.options import OptionWord, TranslationOption
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment
from phrasewright.text.units import UNITS, Quantity, find_quantities, get_unit_names

_MAX_SYMBOL_DISTANCE = 3  # target tokens from a number to its symbol, as in "5 grados centígrados"
_COPY_SCORE, _COPY_FLOOR = -1.5, -10.0  # the table's translations of a symbol come first


class UnitConstraint:
    """Rejects phrase pairs that change, drop or detach the unit of a number."""

    def __init__(self, model: Model) -> None:
        self._source_language, self._target_language = model.source.code, model.target.code

    def may_be_violated(self, segment: SourceSegment, output: TargetWords) -> bool:
        """Return whether `segment` has a number with a unit."""
        return NUMBER in segment.word_ids and bool(self._find_quantities(segment))

    def is_satisfied(self, segment: SourceSegment, pairs: Sequence[PhrasePair]) -> bool:
        """Return whether `pairs` preserve the unit of each quantity of `segment` that they cover."""
        token_pairs, texts, links = zip(*iter_links(pairs), strict=True)
        span = range(min(pair.start for pair in pairs), max(pair.end for pair in pairs))
        names = get_unit_names(self._target_language)
        quantities = self._find_quantities(segment)
        for quantity in quantities:
            number_index, unit_index = quantity.number_index, quantity.end - 1
            numbers, units = (
                [j for j, source_indices in enumerate(links) if index in source_indices]
                for index in (number_index, unit_index)
            )
            is_attached = quantity.is_symbol and not quantity.is_denominator
            if is_attached and (number_index in span or unit_index in span):
                if not any(0 < abs(j - k) <= _MAX_SYMBOL_DISTANCE for j in numbers for k in units):
                    return False
            elif unit_index in span and not units and quantity.unit not in map(names.get, texts):
                return False
            units += [
                j
                for j, pair in enumerate(token_pairs)
                if not links[j] and pair.start <= unit_index < pair.end
            ]
            number, *leading = (token.text for token in segment.tokens[number_index:unit_index])
            leading = [] if quantity.is_denominator else leading
            target_quantities = [
                other for j in units for other in find_quantities([number, *leading, texts[j]], names)
            ]
            target_quantities += [
                other for other in find_quantities(texts, names) if other.number_index in numbers
            ]
            expected = {other.unit for other in quantities if other.number_index == number_index}
            # The source may spell a denominator that the target writes after a slash: "5 mg a day".
            if any(other.unit not in expected for other in target_quantities if not other.is_denominator):
                return False
        return True

    def _find_quantities(self, segment: SourceSegment) -> list[Quantity]:
        return _find_source_quantities(segment, get_unit_names(self._source_language))


def iter_quantity_options(segment: SourceSegment, model: Model) -> Iterator[TranslationOption]:
    """Yield a copy of each number with its unit's symbol, for use if no other option keeps the two."""
    for quantity in _find_source_quantities(segment, UNITS):
        if quantity.is_symbol:
            start = quantity.number_index
            words = [OptionWord(NUMBER, 1, NO_FLOOR, segment.tokens[start].text)]
            words += (
                OptionWord(UNKNOWN, 1 << (i - start), _COPY_FLOOR, segment.tokens[i].text, segment.gaps[i])
                for i in range(start + 1, quantity.end)
            )
            reordering = model.arrays.rare_reordering.tolist()
            yield TranslationOption(
                start, quantity.end, tuple(words), "copied", _COPY_SCORE, reordering, "a quantity"
            )


def _find_source_quantities(segment: SourceSegment, units: Mapping[str, str]) -> list[Quantity]:
    if NUMBER not in segment.word_ids:
        return []
    quantities = find_quantities([token.text for token in segment.tokens], units)
    return [quantity for quantity in quantities if segment.word_ids[quantity.number_index] == NUMBER]
