"""Pharaoh word links: `0-0 1-2`, counted from 0, source position first."""

import re
from collections.abc import Iterable

from phrasewright.errors import InputError

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def format_links(links: Iterable[tuple[int, int]]) -> str:
    """Return `links` as one line, in the given order."""
    return " ".join(f"{source_index}-{target_index}" for source_index, target_index in links)


def parse_links(line: str) -> list[tuple[int, int]]:
    """Return the (source index, target index) links of `line`, in the written order."""
    links = []
    for word in line.split():
        if not (link := _LINK.fullmatch(word)):
            raise InputError(f"{word!r} is not a word link. Write two positions and a hyphen, as in 0-2.")
        links.append((int(link[1]), int(link[2])))
    return links
