"""Track XLIFF 2's `<sm translate="…"/>` and `<em/>`, whose ranges can cross elements and segments."""

from phrasewright.formats.xml import Element, get_local_name

type OpenMarkers = tuple[tuple[str, bool], ...]  # the id of each, and whether it protects; innermost last


def apply_marker(markers: OpenMarkers, element: Element) -> OpenMarkers:
    """Return the markers that are open after `element`, given the `markers` that are open before it."""
    if get_local_name(element) == "sm" and (flag := element.get("translate")):
        return (*markers, (element.get("id", ""), flag == "no"))
    if get_local_name(element) == "em":
        return tuple(marker for marker in markers if marker[0] != element.get("startRef"))
    return markers


def is_protected(markers: OpenMarkers) -> bool:
    """Return whether the innermost of the open `markers` forbids translation."""
    return bool(markers) and markers[-1][1]
