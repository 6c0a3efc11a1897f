"""Builders of minimal Word files."""

import io
from zipfile import ZipFile

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
DRAWING_TYPE = "application/vnd.openxmlformats-officedocument.drawingml.{}+xml"
A = "http://schemas.openxmlformats.org/drawingml/2006/main"


def build_run(text, properties=""):
    """Return a `w:r` element with `text` and the XML of its run `properties`."""
    return (
        f'<w:r w:rsidR="{len(text)}"><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'
    )


def build_word_file(content, styles=None, graphics=None, **other_parts):
    """Return the bytes of a DOCX package whose one paragraph holds `content`.

    `graphics` maps a DrawingML content type, such as `chart`, to the content of its part.
    """
    buffer = io.BytesIO()
    parts = {
        content_type: (TYPE, f'<w:body xmlns:w="{W}" xmlns:a="{A}"><w:p>{body}</w:p></w:body>')
        for content_type, body in {"document.main": content, **other_parts}.items()
    }
    if styles:
        parts["styles"] = TYPE, f'<w:styles xmlns:w="{W}">{styles}</w:styles>'
    for content_type, body in (graphics or {}).items():
        parts[content_type] = DRAWING_TYPE, f'<root xmlns="urn:chart" xmlns:a="{A}">{body}</root>'
    with ZipFile(buffer, "w") as archive:
        types = "".join(
            f'<Override PartName="/w/{content_type}.xml" ContentType="{template.format(content_type)}"/>'
            for content_type, (template, _) in parts.items()
        )
        archive.writestr("[Content_Types].xml", f"<Types>{types}</Types>")
        for content_type, (_, xml) in parts.items():
            archive.writestr(f"w/{content_type}.xml", xml)
    return buffer.getvalue()
