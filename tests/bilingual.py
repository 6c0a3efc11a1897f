"""Builders of small bilingual files, in the dialects that translation tools write."""

from phrasewright.formats.pairs import read_corpus


def read_pairs(path, source="en", target="es"):
    """Return the (source, target) pairs of the corpus at `path`."""
    return [
        pair
        for file in read_corpus(path, source, target)
        for pair in zip(file.sources, file.targets, strict=True)
    ]


def build_tmx_unit(*variants, attributes="", children=""):
    """Return a TMX `tu` element. Each of `variants` is a language code and the XML of its text."""
    tuvs = "".join(f'<tuv xml:lang="{code}"><seg>{seg}</seg></tuv>' for code, seg in variants)
    return f"<tu {attributes}>{children}{tuvs}</tu>\n"


def build_tmx(*units, srclang="en"):
    """Return a TMX document that contains `units`."""
    return f'<tmx version="1.4"><header srclang="{srclang}"/><body>\n{"".join(units)}</body></tmx>'


def build_xliff1(body, languages='source-language="en" target-language="es"', header=""):
    """Return an XLIFF 1.2 document that contains `body`."""
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff" '
        f'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"><file original="a" {languages}>'
        f"<header>{header}</header><body>\n{body}</body></file></xliff>"
    )


def build_xliff2(body, languages='srcLang="en" trgLang="es"'):
    """Return an XLIFF 2.0 document that contains `body`."""
    start = f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>'
    return f'{start}<file id="f">\n{body}</file></xliff>'


def build_trans_unit(source="Open", target="Abrir", attributes="", state="", children=""):
    """Return an XLIFF 1.2 `trans-unit` element, with no target if `target` is None."""
    target = "" if target is None else f"<target {state}>{target}</target>"
    return f'<trans-unit id="1" {attributes}><source>{source}</source>{target}{children}</trans-unit>\n'


def build_trados_unit(state, target="Abrir"):
    """Return an SDLXLIFF `trans-unit` element whose segment has the attributes in `state`."""
    marked = '<mrk mtype="seg" mid="1">{}</mrk>'.format
    return (
        f'<trans-unit id="1"><source>Open</source><seg-source>{marked("Open")}</seg-source>'
        f"<target>{marked(target)}</target>"
        f'<sdl:seg-defs><sdl:seg id="1" {state}/></sdl:seg-defs></trans-unit>'
    )


def build_xliff2_unit(source="Open", target="Abrir", state="", data=""):
    """Return an XLIFF 2.0 `unit` element, with no target if `target` is None."""
    target = "" if target is None else f"<target>{target}</target>"
    return f'<unit id="1">{data}<segment {state}><source>{source}</source>{target}</segment></unit>\n'


def build_po(body, language="es", extra_headers=""):
    """Return a PO file with a header for `language`, followed by `body`."""
    return f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n{extra_headers}\n{body}'


def write_file(directory, name, text, encoding="utf-8"):
    """Write `text` to `directory / name`, creating its parents, and return the path."""
    path = directory / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path
