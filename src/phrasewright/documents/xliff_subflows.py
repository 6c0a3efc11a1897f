"""Find XLIFF 1.2's `<sub>` elements: translatable text inside a code, such as an image's description."""

from collections import Counter

from phrasewright.formats.xml import Element, local_name


def find_subflows(content: Element | None) -> dict[str, Element]:
    """Return the translatable `<sub>` elements in `content`, by a key that a source and its target share."""
    subflows: dict[str, Element] = {}
    counts: Counter[str] = Counter()
    for element in content.iterdescendants("{*}sub") if content is not None else ():
        code = next(element.iterancestors())
        if all(marker.get("mtype") != "protected" for marker in element.iterancestors("{*}mrk")):
            counts[name := f"{local_name(code)} {code.get('id', '')}"] += 1
            subflows[f"{name} {counts[name]}"] = element
    return subflows
