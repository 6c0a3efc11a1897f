"""Parse untrusted XML without entities, DTDs or network access, and within size and depth limits."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

from lxml import etree

from phrasewright.errors import InputError

type Element = etree._Element
type Tree = etree._ElementTree

MAX_TREE_BYTES = 512 * 2**20  # of a file that is parsed into one tree
MAX_STREAM_BYTES = 32 * 2**30
MAX_DEPTH = 200
MAX_BUFFERED_TAGS = 2_000_000  # of a stream, from the end of one requested element to the end of the next
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
ILLEGAL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# `huge_tree` lifts the limit of 10 MB on one text, which the original embedded in an SDLXLIFF file passes.
_PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "huge_tree": True,
}
_STALE_ENCODING_DECLARATION = re.compile(
    rb"\A((?:\xef\xbb\xbf)?<\?xml[^>]{0,40}encoding=.)utf-16(?:le|be)?", re.IGNORECASE
)
_ATTRIBUTE_ESCAPES = str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_IS_LARGE = etree.XPath(f"boolean(descendant::*[{MAX_DEPTH}])", regexp=False)  # A faster precheck.
_TOO_DEEP = etree.XPath("/".join(["*"] * MAX_DEPTH))


def parse_xml(data: bytes | Iterable[bytes], name: str, encoding: str | None = None) -> Tree:
    """Return the tree of the file `name`, from its bytes or chunks of bytes in `data`."""
    with _convert_parse_errors(name):
        parser = etree.XMLParser(encoding=encoding, **_PARSER_OPTIONS)
        for chunk in _limit_chunks(MAX_TREE_BYTES, [data] if isinstance(data, bytes) else data, name):
            _feed_parser(parser, chunk)
        root = parser.close()
    _reject_entity_declarations(root, name)
    _validate_content(root, name)
    return root.getroottree()


def iter_xml(
    chunks: Iterable[bytes],
    name: str,
    tags: Sequence[str],
    encoding: str | None = None,
    roots: Sequence[str] = (),
) -> Iterator[Element]:
    """Yield each complete outermost element in `chunks` that has one of `tags`, in constant memory.

    An element's ancestors and their attributes are available. It is cleared when the next one is requested.
    If `roots` are given, the root element must have one of those names.
    """
    patterns = [tag if tag.startswith("{") else f"{{*}}{tag}" for tag in tags]
    with _convert_parse_errors(name):
        parser = etree.XMLPullParser(tag=patterns, encoding=encoding, **_PARSER_OPTIONS)
        root = None
        for element in _iter_parsed_elements(parser, _limit_chunks(MAX_STREAM_BYTES, chunks, name), name):
            if root is None:
                root = element.getroottree().getroot()
                _reject_entity_declarations(root, name)
                check_root(root, name, roots)
            if element is root or next(element.iterancestors(*patterns), None) is not None:
                continue
            _validate_content(element, name)
            yield element
            cast(Any, element).clear(keep_tail=True)
            for depth, parent in enumerate(element.iterancestors(), 1):
                if depth >= MAX_DEPTH:
                    raise _create_depth_error(name, get_line_number(element))
                while element.getprevious() is not None:
                    del parent[0]
                element = parent


def check_root(root: Element, name: str, roots: Sequence[str]) -> None:
    """Raise InputError if `roots` is not empty and lacks the tag of `root`, the root of the file `name`."""
    if roots and get_local_name(root) not in roots:
        raise InputError(
            f"{name}, line {root.sourceline}: it starts with <{get_local_name(root)}>, not <{roots[0]}>. "
            "Give it the suffix of its real format."
        )


def get_local_name(element: Element) -> str:
    """Return the tag of `element` without its namespace; empty for a comment or a processing instruction."""
    return _strip_namespace(element.tag)


def replace_illegal_characters(text: str) -> str:
    """Return `text` with illegal XML characters replaced: white space by a space, others by U+FFFD."""
    return ILLEGAL_CHARACTER.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def escape_xml(text: str) -> str:
    """Return `text` escaped as element content. CR is escaped too, as a parser would convert it to LF."""
    return (
        replace_illegal_characters(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\r", "&#13;")
    )


def format_element(tag: str, attributes: Mapping[str, str], content: str = "") -> str:
    """Return the markup of a `tag` element with `attributes`, around `content`, which is already XML."""
    values = "".join([_format_attribute(key, value) for key, value in attributes.items()])
    return f"<{tag}{values}>{content}</{tag}>" if content else f"<{tag}{values}/>"


def get_line_number(element: Element) -> int:
    """Return the source line of `element`, or 0 if it is unknown."""
    return cast(int | None, element.sourceline) or 0


def get_element_text(element: Element) -> str:
    """Return the text of `element` and its descendants."""
    return "".join(cast(Iterator[str], element.itertext())) if len(element) else element.text or ""


def get_attributes(element: Element) -> dict[str, str]:
    """Return the attributes of `element` by local name."""
    return {_strip_namespace(key): cast(str, value) for key, value in element.items()}


@lru_cache(maxsize=1024)
def _strip_namespace(name: object) -> str:
    return name.rpartition("}")[2] if isinstance(name, str) else ""


@lru_cache(maxsize=1024)
def _format_attribute(key: str, value: str) -> str:
    return f' {key}="{escape_xml(value).translate(_ATTRIBUTE_ESCAPES)}"'


def _feed_parser(parser: Any, chunk: bytes) -> None:
    parser.feed(chunk)
    # At an unknown entity lxml raises nothing, and would take the next chunk for a new document.
    for error in parser.feed_error_log.filter_from_fatals():
        raise cast(Any, etree.XMLSyntaxError)(error.message, error.type, error.line, error.column)


def _iter_parsed_elements(
    parser: etree.XMLPullParser, chunks: Iterable[bytes], name: str
) -> Iterator[Element]:
    buffered_tag_count = 0
    for chunk in chunks:
        _feed_parser(parser, chunk)
        elements = [cast(Element, element) for _, element in parser.read_events()]
        buffered_tag_count = 0 if elements else buffered_tag_count + chunk.count(b"<")
        if buffered_tag_count > MAX_BUFFERED_TAGS:
            raise InputError(
                f"{name} has over {MAX_BUFFERED_TAGS:,} tags within or between two entries. "
                "Check that its suffix is that of its real format."
            )
        yield from elements
    root = parser.close()
    yield from (cast(Element, element) for _, element in parser.read_events())
    yield root


def _limit_chunks(max_bytes: int, chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        if not size:
            # If this can be read a byte at a time, it is not UTF-16: .NET and editors leave such labels.
            chunk = _STALE_ENCODING_DECLARATION.sub(rb"\1UTF-8", chunk)
        size += len(chunk)
        if size > max_bytes:
            raise InputError(f"{name} exceeds {max_bytes >> 20:,} MB of XML. Split it into parts.")
        yield chunk


def _reject_entity_declarations(element: Element, name: str) -> None:
    dtd = cast(Any, element.getroottree().docinfo).internalDTD
    for entity in dtd.iterentities() if dtd is not None else ():
        raise InputError(
            f"{name} declares the entity {entity.name!r} in its DOCTYPE, and entities are never expanded. "
            "Remove the declaration, and write the text itself where it is used."
        )


def _validate_content(element: Element, name: str) -> None:
    for deep_element in cast(list[Element], _TOO_DEEP(element)) if _IS_LARGE(element) else ():
        raise _create_depth_error(name, get_line_number(deep_element))
    for entity in element.iter(cast(Any, etree.Entity)):
        raise InputError(
            f"{name}, line {entity.sourceline}: XML has no entity {entity.text}. "
            "Write the character itself, or &amp; for an ampersand."
        )


def _create_depth_error(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: elements are nested more than {MAX_DEPTH} deep. "
        "Export the file again from the program that made it."
    )


@contextmanager
def _convert_parse_errors(name: str) -> Iterator[None]:
    try:
        yield
    except LookupError as error:
        raise InputError(f"{name}: {error}. Use one such as utf-8 or windows-1252.") from error
    except etree.XMLSyntaxError as error:
        if cast(Any, error).code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        if "Excessive depth" in str(error.msg):  # libxml2 has its own, higher limit
            raise _create_depth_error(name, error.lineno or 1) from error
        cause = re.sub(r",? line \d+, column \d+$", "", str(error.msg)).strip()
        error_hint = (
            "Save it in the encoding that its first line declares, or name its encoding with --encoding."
            if "encoding" in cause.lower()
            else "Correct that line, or export the file again."
        )
        raise InputError(
            f"{name}, line {error.lineno or 1}: this is not well-formed XML ({cause}). {error_hint}"
        ) from error
