"""The stack of open elements (HTML standard, section 13.2.4), which decides what text is translated."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from phrasewright.documents.html_tags import BLOCKS, UNTRANSLATED, Tag
from phrasewright.documents.scripts import ANY_LANGUAGE, get_translatable_languages
from phrasewright.text.languages import get_base_language

_TABLE_SCOPE = ("table", "template")
_SCOPE = (*_TABLE_SCOPE, "caption", "object", "td", "th")
_CELLS = ("caption", "colgroup", "td", "th")
_ROW_GROUPS = ("tbody", "tfoot", "thead")
_TABLE_PARTS = (*_CELLS, "tr", *_ROW_GROUPS)
# For a start tag: the elements whose end tags it implies, and the elements that bound the search for them.
_IMPLIED_END_TAGS: dict[str, tuple[Sequence[str], Sequence[str]]] = {
    "li": (("li",), (*_SCOPE, "menu", "ol", "ul")),
    "tr": ((*_CELLS, "tr"), _TABLE_SCOPE),
    "body": (("head",), ()),
    "option": (("option",), ("datalist", "select")),
    "optgroup": (("optgroup", "option"), ("select",)),
    **dict.fromkeys(("dd", "dt"), (("dd", "dt"), (*_SCOPE, "dl"))),
    **dict.fromkeys(("rp", "rt"), (("rp", "rt"), ("ruby",))),
    **dict.fromkeys(("td", "th"), (_CELLS, _TABLE_SCOPE)),
    **dict.fromkeys(_ROW_GROUPS, (_TABLE_PARTS, _TABLE_SCOPE)),
}
_CLOSES_PARAGRAPH = BLOCKS - {
    *("audio", "br", "button", "canvas", "datalist", "iframe", "link", "meta", "noscript", "object"),
    *("optgroup", "option", "select", "template", "textarea", "title", "video"),
}


class ElementState(NamedTuple):
    """An open element, and whether its content and attributes are translated."""

    name: str
    has_translated_content: bool
    has_translated_attributes: bool  # true of code, an SVG image or an icon too: they can have a label


class OpenElements:
    """The elements that are open at the current position of a scan over `text`."""

    def __init__(self, text: str, languages: Sequence[str]) -> None:
        self._text = text
        self._source_languages = {"", *get_translatable_languages(languages)}
        self._stack = [ElementState("", True, True)]
        self._depths: defaultdict[str, list[int]] = defaultdict(list)  # indices into `_stack`, by name

    @property
    def is_translated(self) -> bool:
        """Return whether text at the current position is translated."""
        return self._stack[-1].has_translated_content

    def process_tag(self, tag: Tag) -> ElementState:
        """Update the stack for `tag`, and return the state of its element."""
        if tag.is_closing:
            scope = () if tag.name in _TABLE_SCOPE else _TABLE_SCOPE if tag.name in _TABLE_PARTS else _SCOPE
            return self._close_element([tag.name], scope) or self._stack[-1]
        if tag.name in _IMPLIED_END_TAGS:
            while self._close_element(*_IMPLIED_END_TAGS[tag.name]):
                pass
        if tag.name in _CLOSES_PARAGRAPH:
            self._close_element(["p"], (*_SCOPE, "button"))
        element = self._create_state(tag)
        if tag.name and not tag.is_empty:
            self._depths[tag.name].append(len(self._stack))
            self._stack.append(element)
        return element

    def _create_state(self, tag: Tag) -> ElementState:
        language = get_base_language(tag.get_attribute("lang") or tag.get_attribute("xml:lang"))
        if tag.name in ("html", "body"):
            self._source_languages.add(language)  # Templates often leave a wrong language here.
        if tag.get_attribute("translate") == "yes":
            return ElementState(tag.name, True, True)
        is_source = not self._source_languages.isdisjoint((language, ANY_LANGUAGE))
        is_translated = self.is_translated and is_source and not tag.is_marked_untranslatable()
        is_code = not tag.is_empty and (tag.name in UNTRANSLATED or tag.is_icon(self._text))
        return ElementState(tag.name, is_translated and not is_code, is_translated)

    def _close_element(self, names: Iterable[str], scope: Iterable[str]) -> ElementState | None:
        """Pop through the innermost of `names` and return it, unless one of `scope` is open inside it."""
        depth = self._get_innermost_depth(names)
        if not depth or depth < self._get_innermost_depth(scope):
            return None
        element = self._stack[depth]
        while len(self._stack) > depth:
            self._depths[self._stack.pop().name].pop()
        return element

    def _get_innermost_depth(self, names: Iterable[str]) -> int:
        """Return the stack index of the innermost open element among `names`, or 0 if none is open."""
        return max((self._depths[name][-1] for name in names if self._depths[name]), default=0)
