"""Preservation of a translated heading's automatic anchor, so that links from any file still resolve."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

import regex

from phrasewright.documents.paragraph import Part, Verbatim
from phrasewright.formats.inline import Code, Role

_EXPLICIT_ID = regex.compile(r"\{[^{}]*?#[^{}]++\}\s*$")
_ANCHOR = regex.compile(r"""<\w[^<>]*?\s(?:id|name)=["']?([^\s"'<>]++)""")
_FRAGMENT = regex.compile(r"#([^\s\"'<>()#]++)")


class HeadingAnchors:
    """The anchors of the headings of one file, which must be added in order."""

    def __init__(self, text: str) -> None:
        self._explicit_ids = set(_ANCHOR.findall(text))
        self._linked_ids = set(map(unquote, _FRAGMENT.findall(text)))
        self._github_counts: Counter[str] = Counter()
        self._mkdocs_counts: Counter[str] = Counter()

    def add_heading(self, content: str, text: str, is_top_level: bool) -> list[str]:
        """Return the ids to keep for a heading whose Markdown is `content` and whose plain text is `text`."""
        if _EXPLICIT_ID.search(content):
            return []
        is_title = is_top_level and not self._github_counts  # Other files link to it without a fragment.
        ids = (
            _deduplicate_slug(create_github_slug(text), "-", self._github_counts),
            _deduplicate_slug(_create_mkdocs_slug(text), "_", self._mkdocs_counts),
        )
        return [
            anchor
            for anchor in dict.fromkeys(ids)
            if anchor and anchor not in self._explicit_ids and (anchor in self._linked_ids or not is_title)
        ]


def get_heading_text(parts: Sequence[Part], content: str) -> str:
    """Return the plain text of a heading's `parts`, with the text of its code spans."""
    texts = []
    for part in parts:
        if not isinstance(part, Code):
            texts.append(part.text if isinstance(part, Verbatim) else part)
        elif part.role is Role.STANDALONE and content[part.native].startswith(("`", ":")):
            texts.append(content[part.native])
    return "".join(texts).strip()


def create_github_slug(text: str) -> str:
    """Return the anchor that GitHub, GitLab, Docusaurus and Hugo derive from `text`."""
    return regex.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")


def _create_mkdocs_slug(text: str) -> str:
    """Return the anchor that Python-Markdown derives from `text`."""
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return regex.sub(r"[-\s]+", "-", regex.sub(r"[^\w\s-]", "", ascii_text).strip().lower())


def _deduplicate_slug(slug: str, separator: str, counts: Counter[str]) -> str:
    """Return `slug`, numbered if `counts` shows that an earlier heading has it."""
    counts[slug] += 1
    return f"{slug}{separator}{counts[slug] - 1}" if slug and counts[slug] > 1 else slug
