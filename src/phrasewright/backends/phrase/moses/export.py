"""Export the phrase model of an engine as a Moses model."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from phrasewright.backends.phrase.decoder.features import PROVIDER_WEIGHTS
from phrasewright.backends.phrase.model_files import load_model
from phrasewright.backends.phrase.moses.names import (
    CONFIG_NAME,
    FEATURE_NAMES,
    FILE_NAMES,
    export_vocabulary,
    export_weights,
)
from phrasewright.backends.phrase.table.moses import format_tables
from phrasewright.errors import InputError
from phrasewright.formats.moses_config import Config, Feature, format_config
from phrasewright.formats.path_names import PathName
from phrasewright.formats.writing import write_atomically
from phrasewright.kernels.trie import get_trie_depth
from phrasewright.lm.arpa import write_model
from phrasewright.storage.paths import check_not_reserved


def export_moses(engine: PathName, out: PathName) -> list[str]:
    """Write moses.ini, both tables and the ARPA model to `out`. Return the features that Moses lacks."""
    model, output_directory = load_model(Path(engine)), Path(out)
    for name in (CONFIG_NAME, *FILE_NAMES.values()):
        check_not_reserved(output_directory / name)
        if (output_directory / name).exists():
            raise InputError(f"{output_directory / name} exists. Export to a new directory.")
    output_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    source_words, target_words = (
        export_vocabulary(model.source.vocabulary),
        export_vocabulary(model.target.vocabulary),
    )
    with (
        _open_gzip_output(output_directory, "PhraseDictionaryMemory") as phrases,
        _open_gzip_output(output_directory, "LexicalReordering") as reordering,
    ):
        for phrase_lines, reordering_lines in format_tables(model.arrays.table, source_words, target_words):
            phrases.write(phrase_lines)
            reordering.write(reordering_lines)
    with _open_gzip_output(output_directory, "KENLM") as arpa:
        write_model(arpa, model.arrays.language_model, target_words)
    arguments = {feature_type: {"path": name} for feature_type, name in FILE_NAMES.items()}
    arguments["PhraseDictionaryMemory"]["table-limit"] = str(model.search.table_limit)
    arguments["LexicalReordering"]["type"] = "wbe-msd-bidirectional-fe-allff"
    arguments["KENLM"]["order"] = str(get_trie_depth(model.arrays.language_model))
    features = {
        feature_type: Feature(weights, arguments.get(feature_type, {}))
        for feature_type, weights in export_weights(model.weights).items()
    }
    config = Config(features, model.search.distortion_limit, model.source.token_style == "phrasewright")
    with write_atomically(output_directory / CONFIG_NAME) as file:
        file.write(format_config(config).encode())
    exported = {name for names, _ in FEATURE_NAMES.values() for name in names}
    return [name for name in model.weights if name not in exported and name not in PROVIDER_WEIGHTS]


@contextmanager
def _open_gzip_output(output_directory: Path, feature_type: str) -> Iterator[TextIO]:
    """Yield a text stream that atomically writes the compressed file of `feature_type`."""
    with (
        write_atomically(output_directory / FILE_NAMES[feature_type]) as file,
        io.TextIOWrapper(
            gzip.GzipFile(FILE_NAMES[feature_type], "wb", 1, file, 0), "utf-8", newline="\n"
        ) as text,
    ):
        yield text
