"""Find a number that has kept its value and changed its unit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from phrasewright.checks.findings import Finding, Span
from phrasewright.text.numbers import extract_ascii_digits
from phrasewright.text.tokens import Token, TokenKind
from phrasewright.text.units import find_quantities, get_unit_names


def check_units(
    texts: tuple[str, str], tokens: tuple[Sequence[Token], Sequence[Token]], languages: tuple[str, str]
) -> Iterator[Finding]:
    """Yield a finding for each number that has one known unit in the source and another in the target."""
    source, target = (_index_quantities(*side) for side in zip(tokens, languages, strict=True))
    for digits, units in source.items():
        missing = [span for unit, span in units.items() if unit not in target[digits]]
        added = [span for unit, span in target[digits].items() if unit not in units]
        for source_span, target_span in zip(missing, added, strict=False):
            source_text, target_text = texts[0][slice(*source_span)], texts[1][slice(*target_span)]
            message = f"“{source_text}” has become “{target_text}”, which is another unit."
            yield Finding("number", message, (source_span,), (target_span,))


def _index_quantities(
    tokens: Sequence[Token], language: str
) -> defaultdict[tuple[str, bool], dict[str, Span]]:
    """Return the span of each quantity by its digits and `is_denominator`, then by its unit."""
    quantities: defaultdict[tuple[str, bool], dict[str, Span]] = defaultdict(dict)
    if any(token.kind is TokenKind.NUMBER for token in tokens):
        tokens = [token for token in tokens if token.kind is not TokenKind.TAG]
        for quantity in find_quantities([token.text for token in tokens], get_unit_names(language)):
            number = tokens[quantity.number_index]
            key = extract_ascii_digits(number.text), quantity.is_denominator
            quantities[key][quantity.unit] = number.start, tokens[quantity.end - 1].end
    return quantities
