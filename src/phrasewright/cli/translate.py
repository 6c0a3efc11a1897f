"""`phrasewright translate`"""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

import phrasewright
from phrasewright.backends.registry import BACKENDS, PHRASE_METHOD
from phrasewright.cli.options import Encoding, EngineDirectory, Overrides, Threads, open_engine
from phrasewright.cli.side_files import SIDE_FILE_NAMES, SideFiles
from phrasewright.cli.streams import get_standard_input
from phrasewright.documents.registry import FORMATS, find_format
from phrasewright.engine.document_translation import DocumentSummary, translate_document, translated_bytes
from phrasewright.errors import InputError
from phrasewright.formats.lines import stream_lines
from phrasewright.formats.writing import is_same_file
from phrasewright.storage.output_paths import check_output_path

if TYPE_CHECKING:
    from phrasewright import Engine

_DEFAULT_N_BEST = 10
_MAX_UNKNOWN_WORDS = 10
_FORMAT_NAMES = ", ".join(document_format.name for document_format in FORMATS)
_FILE_HELP = f"A document: {_FORMAT_NAMES}. Default: standard input."


@Parameter(name="*", group="For standard input")
@dataclass(frozen=True, kw_only=True)
class _LineOptions:
    details: Path | None = None
    """A directory in which to write translation-details.txt, unknown-words.txt and nbest.txt."""
    n_best: int | None = None
    """Translations of each line in nbest.txt. Default: 10."""
    tokenized: bool = False
    """Read and write tokens as Moses does, with no casing, spacing or protection."""


@Parameter(name="*", group="For this run only")
@dataclass(frozen=True, kw_only=True)
class _MethodOptions(Overrides):
    method: Literal[*BACKENDS] = PHRASE_METHOD  # type: ignore[valid-type]
    """Translate by phrases, through deep trees (see `deep transfer`), or word for word."""


def translate(
    engine: EngineDirectory,
    file: Annotated[Path | None, Parameter(help=_FILE_HELP)] = None,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    overwrite: bool = False,
    retranslate: bool = False,
    line_options: _LineOptions | None = None,
    method_options: _MethodOptions | None = None,
    encoding: Encoding = None,
    threads: Threads = None,
    cluster: str | None = None,
) -> None:
    """Translate a document in its own format, or standard input with one line out for each line in.

    Parameters
    ----------
    output
        The file to write. Default: standard output.
    overwrite
        Keep no backup of an output that exists.
    retranslate
        In XLIFF and PO, replace every translation that is not confirmed, a person's drafts included.
    cluster
        The address of a Dask scheduler, whose workers see the engine's directory at the same path.
    """
    line_options = line_options or _LineOptions()
    if file is None:
        if output or overwrite:
            raise InputError("--output is for a document. Name one after the engine, or redirect with >.")
        if retranslate:
            raise InputError("--retranslate is for an XLIFF or PO file. Name one after the engine.")
        _translate_lines(
            _open_with_method(engine, method_options or _MethodOptions()),
            line_options,
            encoding,
            threads,
            cluster,
        )
        return
    if line_options != _LineOptions():
        raise InputError(
            f"--details, --n-best and --tokenized are for standard input. Give the file as < {file}."
        )
    if output is None and (document_format := find_format(file)) and document_format.is_zip_package:
        raise InputError(
            f"Name the {document_format.name} file to write, "
            f"as in -o {file.with_stem(file.stem + '.translated')}."
        )
    if output is None and is_same_file(file, sys.stdout):
        raise InputError(f"{file} and standard output are the same file. Write to another file.")
    loaded_engine = _open_with_method(engine, method_options or _MethodOptions())
    if output is None:
        content, summary = translated_bytes(
            loaded_engine, file, encoding=encoding, threads=threads, cluster=cluster, retranslate=retranslate
        )
        sys.stdout.buffer.write(content)
        sys.stdout.flush()  # before success is reported
    else:
        summary = translate_document(
            loaded_engine,
            file,
            output,
            encoding=encoding,
            threads=threads,
            cluster=cluster,
            overwrite=overwrite,
            retranslate=retranslate,
        )
    _print_summary(summary)


def _open_with_method(directory: Path, method_options: _MethodOptions) -> Engine:
    overrides = Overrides(**{name: value for name, value in vars(method_options).items() if name != "method"})
    if method_options.method == PHRASE_METHOD:
        return open_engine(directory, overrides)
    if overrides != Overrides():
        raise InputError("Weights and search settings belong to --method phrases. Leave them out.")
    return phrasewright.Engine.open(directory, method=method_options.method)


def _print_summary(summary: DocumentSummary) -> None:
    notes = [f"Segments translated: {summary.translated:,}."]
    if summary.kept:
        notes.append(f"Existing translations kept: {summary.kept:,}.")
    if summary.kept_unconfirmed:
        notes.append(f"Not confirmed among them: {summary.kept_unconfirmed:,}. --retranslate replaces those.")
    if words := summary.unknown_words:
        word_list = ", ".join(words[:_MAX_UNKNOWN_WORDS]) + (
            ", …" if len(words) > _MAX_UNKNOWN_WORDS else "."
        )
        notes.append(f"Unknown words, copied or guessed: {len(words):,}. {word_list}")
    if summary.backup:
        notes.append(f"The earlier output is kept as {summary.backup}.")
    print(*notes, sep="\n", file=sys.stderr)


def _translate_lines(
    loaded_engine: Engine,
    options: _LineOptions,
    encoding: str | None,
    threads: int | None,
    cluster: str | None,
) -> None:
    details, n_best, tokenized = options.details, options.n_best, options.tokenized
    if n_best is not None and details is None:
        raise InputError("--n-best sets the length of the lists in nbest.txt. Give --details DIRECTORY too.")
    if n_best is None:
        n_best = _DEFAULT_N_BEST if details else 1
    standard_input = get_standard_input()
    for path in (details / name for name in SIDE_FILE_NAMES) if details else ():
        check_output_path(path, [standard_input, loaded_engine.directory])
        if is_same_file(path, sys.stdout):
            raise InputError(f"--details writes {path}, which is also standard output. Choose another name.")
    # Side files need every translation's phrases, which only this process can compute.
    job = loaded_engine.job(
        n_best=n_best, tokenized=tokenized, threads=threads, processes=not details, cluster=cluster
    )
    with job as translate_all, SideFiles(details) if details else nullcontext() as side_files:
        batches: Iterable[Iterable[str]] = stream_lines(
            standard_input, "standard input", loaded_engine.source, encoding
        )
        if cluster is not None or _is_stdin_a_file():
            batches = _merge_batches(batches)
        for lines in batches:
            for translation in translate_all(lines):
                sys.stdout.write(translation.text + "\n")
                if side_files:
                    side_files.add_translation(translation)
            sys.stdout.flush()


def _is_stdin_a_file() -> bool:
    with suppress(OSError):
        return stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    return False


def _merge_batches(batches: Iterable[Iterable[str]]) -> Iterator[Iterable[str]]:
    """Yield `batches` as one batch, so that no core idles between them.

    An InputError is deferred until the preceding lines are translated.
    """
    errors = []

    def iter_lines() -> Iterator[str]:
        try:
            yield from chain.from_iterable(batches)
        except InputError as error:
            errors.append(error)

    yield iter_lines()
    if errors:
        raise errors[0]
