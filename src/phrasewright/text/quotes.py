"""Pairing of quotation marks. The decoder selects the two marks of a pair independently."""

from collections.abc import Iterator, Sequence

from phrasewright.text.spacing import Draft
from phrasewright.text.tokens import Token

_QUOTE_GROUPS = {
    mark: group
    for group in ("«»", "“”„", '"', "'", "‘’‚", "‹›", "「」", "『』", (",,", "''"))
    for mark in group
}
QUOTES = frozenset(_QUOTE_GROUPS)


def iter_quoted_spans(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the indices in `texts` of each opening quotation mark and its closing mark."""
    unclosed: dict[Sequence[str], int] = {}
    for index, text in enumerate(texts):
        if group := _QUOTE_GROUPS.get(text):
            if group in unclosed:
                yield unclosed.pop(group), index
            else:
                unclosed[group] = index


def unify_quote_styles(draft: Draft, source: Sequence[Token], styles: Sequence[Sequence[str]]) -> None:
    """Rewrite in place each two quotation marks of `draft` that translate a pair in `source`, in one style.

    `styles` are (opening, closing) pairs, most frequent first. The first that has either mark is used.
    """
    indices_by_origin = {
        draft.origins[index]: index for index, text in enumerate(draft.texts) if text in QUOTES
    }
    if len(indices_by_origin) < 2:
        return
    for span in iter_quoted_spans([token.text for token in source]):
        is_escaped = source[span[0]].text == "''"  # as in Java's messages and in SQL
        if span[0] in indices_by_origin and span[1] in indices_by_origin and not is_escaped:
            first, last = sorted(indices_by_origin[origin] for origin in span)
            matching_styles = [
                style for mark in (first, last) for style in styles if draft.texts[mark] in style
            ]
            if matching_styles:
                draft.texts[first], draft.texts[last] = matching_styles[0]
