"""Convert the files of a Moses model to a phrase model."""

import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from phrasewright.backends.phrase.decoder.decoder import Decoder
from phrasewright.backends.phrase.decoder.model import create_classic_models
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.moses.names import CONFIG_NAME, FILE_NAMES, WordIdMap, import_weights
from phrasewright.backends.phrase.table.moses import TextTable, index_table, read_tables
from phrasewright.backends.phrase.table.table import sort_by_score
from phrasewright.corpus.vocabulary import FIRST_WORD, Vocabulary
from phrasewright.errors import InputError
from phrasewright.formats.arpa import read_arpa
from phrasewright.formats.moses_config import Config, format_config
from phrasewright.formats.writing import write_atomically
from phrasewright.lm.arpa import pack_sections
from phrasewright.runtime.progress import Stages
from phrasewright.segments.language import Language, TokenStyle
from phrasewright.segments.style import DEFAULT_STYLE
from phrasewright.settings.search import MAX_OPTIONS, SearchSettings
from phrasewright.storage.manifest import Manifest
from phrasewright.text.casing import SENTENCE_ENDS

IMPORTED_SEARCH: dict[str, Any] = {
    "pop_limit": 400,
    "stack_size": 100,
    "beam": 1.2,
}  # wide, as 14 features decode fast


def find_model_files(path: Path, config: Config) -> dict[str, Path]:
    """Return the file of each feature in `config`, which was read from `path`.

    Moses lets a table's name omit its .gz suffix. The files of a moved model are searched beside `path`.
    """
    files = {}
    for feature_type in FILE_NAMES.keys() & config.features.keys():
        declared_path = Path(config.features[feature_type].arguments["path"])
        candidate_paths = [
            path.parent / f"{name}{suffix}"
            for name in (declared_path, declared_path.name)
            for suffix in ("", ".gz")
        ]
        # Unlike Path.is_file, this returns False for an overlong name or an unreadable directory.
        if not (existing_path := next(filter(os.path.isfile, candidate_paths), None)):
            raise InputError(
                f"{path} names {declared_path} for {feature_type}, and there is no such file. "
                "Correct the path."
            )
        files[feature_type] = existing_path
    return files


def copy_sources(destination: Path, config: Config, files: dict[str, Path]) -> None:
    """Copy `files` and `config` into `destination`. `config` is written last, to mark completion."""
    (destination / CONFIG_NAME).unlink(missing_ok=True)
    features = dict(config.features)
    for feature_type, file in files.items():
        name = FILE_NAMES[feature_type].removesuffix(".gz") + (
            file.suffix if file.suffix.lower() in (".gz", ".bz2", ".xz") else ""
        )
        with file.open("rb") as original, write_atomically(destination / name) as copy:
            shutil.copyfileobj(original, copy)
        features[feature_type] = features[feature_type]._replace(
            arguments=features[feature_type].arguments | {"path": name}
        )
    with write_atomically(destination / CONFIG_NAME) as copy:
        copy.write(format_config(config._replace(features=features)).encode())


def convert_model(config: Config, files: dict[str, Path], manifest: Manifest, stage: Stages) -> Model:
    """Return the phrase model that `config` and its `files` describe, in the languages of `manifest`."""
    table_limit = (
        int(config.features["PhraseDictionaryMemory"].arguments.get("table-limit", 20)) or MAX_OPTIONS
    )
    search = SearchSettings(
        distortion_limit=config.distortion_limit, table_limit=table_limit, **IMPORTED_SEARCH
    )
    source_ids, target_ids = (
        WordIdMap(config.has_phrasewright_tokens),
        WordIdMap(config.has_phrasewright_tokens),
    )
    with stage("Reading the language model"):
        sections = read_arpa(files["KENLM"], target_ids.__getitem__)
    with stage("Reading the tables"):
        tables = files["PhraseDictionaryMemory"], files.get("LexicalReordering")
        text_table = read_tables(*tables, source_ids.__getitem__, target_ids.__getitem__)
    with stage("Indexing"):
        text_table, source_words = _sort_source_vocabulary(text_table, list(source_ids.words))
        style: TokenStyle = "phrasewright" if config.has_phrasewright_tokens else "moses"
        source = Language(manifest.source, style, Vocabulary(source_words), frozenset(SENTENCE_ENDS))
        target = Language(
            manifest.target, style, Vocabulary(list(target_ids.words)), frozenset(SENTENCE_ENDS)
        )
        language_model = pack_sections(files["KENLM"], sections, len(target.vocabulary))
        table = index_table(text_table, len(source.vocabulary))
        arrays = create_classic_models(table, language_model)
        weights = import_weights(config.features)
        # Sorting here spares the search from scoring the thousands of options of a word like "the".
        estimates = Decoder(arrays, weights, search).estimate_entries(range(len(table.entries)), [])
        phrase_indices = np.repeat(
            np.arange(len(table.nodes) - 1, dtype=np.int32), np.diff(table.nodes["entries"])
        )
        arrays = arrays._replace(
            table=table._replace(entries=table.entries[sort_by_score(phrase_indices, estimates)])
        )
    return Model(source, target, DEFAULT_STYLE, arrays, weights, search, weights)


def _sort_source_vocabulary(text_table: TextTable, words: list[str]) -> tuple[TextTable, list[str]]:
    """Return `text_table` and its source `words` renumbered by descending frequency.

    Truecasing assumes that the more frequent form of a word has the lower id.
    """
    order = np.argsort(
        -np.bincount(text_table.sources.words, minlength=FIRST_WORD)[FIRST_WORD:], kind="stable"
    )
    ids = np.concatenate([np.arange(FIRST_WORD), FIRST_WORD + np.argsort(order)])
    return text_table._replace(sources=text_table.sources.map_words(ids)), [
        words[word] for word in order.tolist()
    ]
