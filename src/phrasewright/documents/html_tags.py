"""An HTML tag scanner that reports file offsets, which tree builders discard.

The patterns follow the tokeniser of the HTML standard: an unclosed construct extends to the end of the text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from phrasewright.documents.paragraph import Part, Verbatim
from phrasewright.formats.inline import Code, Role


def _split_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


VOID = _split_names("area base br col embed hr img input link meta param source track wbr")
UNTRANSLATED = _split_names("code kbd math pre samp script style svg textarea tt var xmp")
BLOCKS = _split_names(
    "address article aside audio base blockquote body br button canvas caption center col colgroup datalist "
    "dd details dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 "
    "head header hgroup hr html iframe legend li link main menu meta nav noframes noscript object ol "
    "optgroup option p pre search section select summary table tbody td template textarea tfoot th thead "
    "title tr ul video xmp"
)
LINE_BREAK = Verbatim("\n", "<br/>")
_RAW_TEXT = _split_names("iframe script style textarea xmp")

_ATTRIBUTE = (
    r"""(?P<key>[^\s/>][^\s/>=]*+)"""
    r"""(?:\s*+=\s*+(?P<value>"[^"]*+(?:"|\Z)|'[^']*+(?:'|\Z)|[^\s>]*+))?"""
)
_ATTRIBUTES = re.compile(_ATTRIBUTE, re.ASCII)
_MARKUP = re.compile(
    rf"<(?P<closes>/?)(?P<name>[A-Za-z][^\s/>]*+)(?:[\s/]++|{_ATTRIBUTE})*+(?:>|\Z)"
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[.*?(?:\]\]>|\Z)"
    r"|<\?(?:php|=).*?(?:\?>|\Z)|<%.*?(?:%>|\Z)|\{%[^{}]*%\}|\{#[^{}]*#\}"  # template code
    r"|<[!?/][^>]*+(?:>|\Z)",
    re.DOTALL | re.ASCII,
)
_ICON_ELEMENTS = _split_names("google-material-icon mat-icon md-icon v-icon")
_ICON_FONT = re.compile(r"\b(?:material|google)[- ](?:icons?|symbols)\b")
_LIGATURE = re.compile(r"\s*+[a-z][a-z\d_-]{0,60}+\s*+</")


class Attribute(NamedTuple):
    """The value of an attribute, with its location in the file."""

    text: str  # with its entities undecoded
    span: slice  # of the text, without its quotes
    quote: str


class Tag(NamedTuple):
    """A start tag, an end tag or other markup, with its location in the file."""

    span: slice
    name: str  # empty for a comment, a declaration or raw text
    is_closing: bool = False
    is_empty: bool = True
    attributes: dict[str, Attribute] = {}  # noqa: RUF012

    def get_attribute(self, key: str) -> str:
        """Return the value of the attribute `key`, stripped and in lower case, or "" if it is absent."""
        return self.attributes[key].text.strip().lower() if key in self.attributes else ""

    def is_icon(self, text: str) -> bool:
        """Return whether this start tag in `text` opens an icon font's ligature, such as `home`."""
        classes = self.get_attribute("class")
        if self.name in _ICON_ELEMENTS or _ICON_FONT.search(f"{classes} {self.get_attribute('style')}"):
            return True
        # Other icon fonts are recognised by their conventional markup.
        is_decorative = self.name == "i" or self.get_attribute("aria-hidden") == "true"
        return is_decorative and "icon" in classes and _LIGATURE.match(text, self.span.stop) is not None

    def is_marked_untranslatable(self) -> bool:
        """Return whether the tag has `translate="no"` or the class `notranslate`."""
        return self.get_attribute("translate") == "no" or "notranslate" in self.get_attribute("class").split()

    def to_part(self) -> Part:
        """Return the paragraph part that represents this tag."""
        if self.name in BLOCKS:
            return Verbatim("\n", self.span)
        if not self.name or self.name == "wbr":
            return Verbatim("", self.span)
        role = Role.CLOSE if self.is_closing else Role.STANDALONE if self.is_empty else Role.OPEN
        return Code(role, self.span, self.name)


def scan_tags(text: str, start: int, end: int) -> Iterator[Tag]:
    """Yield all markup in `text[start:end]`. The content of a script or style sheet is one unnamed tag."""
    while match := _MARKUP.search(text, start, end):
        name, start = (match["name"] or "").lower(), match.end()
        attributes: dict[str, Attribute] = {}
        for attribute in _ATTRIBUTES.finditer(text, match.end("name"), start) if name else ():
            value = attribute["value"] or ""
            quote = value[0] if value.startswith(('"', "'")) else ""
            span = slice(attribute.end() - len(value) + len(quote), attribute.end() - len(quote))
            attributes.setdefault(attribute["key"].lower(), Attribute(text[span], span, quote))
        ends_in_value = any(
            attribute.span.stop == start - 1 and attribute.text for attribute in attributes.values()
        )
        is_empty = name in VOID or (match[0].endswith("/>") and not ends_in_value)
        yield Tag(slice(*match.span()), name, bool(match["closes"]), is_empty, attributes)
        if name in _RAW_TEXT and not match["closes"] and not is_empty:
            closing = re.compile(rf"</{name}[\s/>]", re.IGNORECASE).search(text, start, end)
            content = slice(start, closing.start() if closing else end)
            yield Tag(content, "")
            start = content.stop
