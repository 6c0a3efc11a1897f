"""The time and memory to translate each document format, and the same sentences on standard input."""

import html
import json
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from bench import Bench
from corpora import write_lines

SENTENCE_COUNT = 10_000
SENTENCES_PER_PARAGRAPH = 4

_WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def measure(bench: Bench) -> dict:
    """Return the CPU seconds and peak memory for each format."""
    corpus = next((corpus for corpus in bench.corpora if corpus.name == "general"), bench.corpora[0])
    engine_directory = bench.get_engine_directory(corpus)
    lines = list(dict.fromkeys(corpus.read_source_lines("train")))[-SENTENCE_COUNT:]
    write_lines(bench.work_directory / "input", lines)
    usages = {
        "Standard input": bench.run_command(
            "translate", engine_directory, "--threads", 1, stdin=bench.work_directory / "input"
        )
    }
    for name, path in write_documents(lines, bench.work_directory).items():
        output = path.with_stem("translated")
        usages[name] = bench.run_command(
            "translate", engine_directory, path, "-o", output, "--overwrite", "--threads", 1
        )
    return {
        name: {"CPU seconds": usage.cpu_seconds, "Peak MB": usage.peak_mb} for name, usage in usages.items()
    }


def write_documents(lines: list[str], output_directory: Path) -> dict[str, Path]:
    """Write `lines` in each format to `output_directory`, and return the paths by format name.

    In Markdown, HTML and DOCX, one word of each paragraph is bold.
    """
    paragraphs = [
        " ".join(lines[start : start + SENTENCES_PER_PARAGRAPH])
        for start in range(0, len(lines), SENTENCES_PER_PARAGRAPH)
    ]
    split_paragraphs = [re.split(r"(\b[a-z]{5,}\b|$)", text, maxsplit=1) for text in paragraphs]
    escaped = [[html.escape(part, quote=False) for part in parts] for parts in split_paragraphs]
    texts = {
        ("Text", "txt"): "\n\n".join(paragraphs),
        ("Markdown", "md"): "\n\n".join("{}**{}**{}".format(*parts) for parts in split_paragraphs),
        ("HTML", "html"): "\n".join("<p>{}<b>{}</b>{}</p>".format(*parts) for parts in escaped),
        ("SRT", "srt"): "".join(
            f"{number}\n00:00:01,000 --> 00:00:02,000\n{line}\n\n" for number, line in enumerate(lines, 1)
        ),
        ("JSON", "json"): json.dumps(dict(enumerate(lines)), indent=2),
    }
    paths = {name: output_directory / f"document.{suffix}" for name, suffix in [*texts, ("DOCX", "docx")]}
    for (name, _), text in texts.items():
        paths[name].write_text(text, "utf-8")
    run = '<r>%s<t xml:space="preserve">{}</t></r>'
    paragraph = f"<p>{run % ''}{run % '<rPr><b/></rPr>'}{run % ''}</p>"
    body = "".join(paragraph.format(*parts) for parts in escaped)
    with ZipFile(paths["DOCX"], "w", ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f'<document xmlns="{_WORD_NAMESPACE}"><body>{body}</body></document>'
        )
    return paths
