"""Create or rebuild an engine from a Moses model."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from phrasewright.backends.phrase.model import Model, compute_model_sizes
from phrasewright.backends.phrase.model_files import save_model
from phrasewright.backends.phrase.moses.conversion import (
    IMPORTED_SEARCH,
    convert_model,
    copy_sources,
    find_model_files,
)
from phrasewright.backends.phrase.moses.names import CONFIG_NAME
from phrasewright.engine.engine import Engine, compile_queries
from phrasewright.engine.summary import Summary
from phrasewright.errors import EngineError
from phrasewright.formats.moses_config import Config, read_config
from phrasewright.formats.path_names import PathName
from phrasewright.runtime.progress import Progress, Stages
from phrasewright.runtime.threads import Cores
from phrasewright.settings.search import MAX_OPTIONS
from phrasewright.storage.directory import lock_directory, open_database, roll_back_creation, switch_model
from phrasewright.storage.manifest import Manifest, read_manifest, write_manifest
from phrasewright.storage.paths import SOURCES_NAME, check_directory_empty, is_engine
from phrasewright.text.languages import check_language

_SOURCES_PATH = Path(SOURCES_NAME, "moses")


def import_moses(
    engine: PathName,
    config: PathName,
    *,
    source: str = "und",
    target: str = "und",
    progress: Progress | None = None,
) -> Engine:
    """Create and return an engine from `config`, a moses.ini with text tables and an ARPA model.

    The `engine` directory keeps copies of those files.
    """
    directory, path = Path(engine), Path(config)
    _check_import_target(directory)
    manifest = Manifest(check_language(source), check_language(target), imported=True)
    path = path / CONFIG_NAME if path.is_dir() else path
    with Stages(progress) as stage:
        moses_config = read_config(path)
        files = find_model_files(path, moses_config)
        model = convert_model(moses_config, files, manifest, stage)
        with lock_directory(directory), roll_back_creation(directory, BaseException):
            _check_import_target(directory)
            write_manifest(directory, manifest)
            open_database(directory).close()
            copy_sources(directory / _SOURCES_PATH, moses_config, files)
            return _install_model(directory, manifest, model, moses_config, stage)


def rebuild_imported_engine(directory: Path, progress: Progress | None) -> Engine:
    """Rebuild the model in `directory` from its copies of the Moses files, and return the engine."""
    with Stages(progress) as stage, lock_directory(directory):
        manifest, path = read_manifest(directory), directory / _SOURCES_PATH / CONFIG_NAME
        if not (manifest.model or path.exists()):
            raise EngineError(
                f"The import into {directory} did not finish. Run `phrasewright moses import` again."
            )
        moses_config = read_config(path)
        return _install_model(
            directory,
            manifest,
            convert_model(moses_config, find_model_files(path, moses_config), manifest, stage),
            moses_config,
            stage,
        )


def _check_import_target(directory: Path) -> None:
    """Raise an error unless `directory` is empty or contains an interrupted import."""
    if not is_engine(directory):
        check_directory_empty(directory)
    elif (manifest := read_manifest(directory)).model or not manifest.imported:
        raise EngineError(f"{directory} is an engine already. Import into a new directory.")


def _install_model(
    directory: Path, manifest: Manifest, model: Model, config: Config, stage: Stages
) -> Engine:
    """Save `model` as the current model in `directory`, and return the engine with its summary."""
    with stage("Saving"):
        search = {
            name: getattr(model.search, name)
            for name in ("distortion_limit", "table_limit", *IMPORTED_SEARCH)
        }
        switch_model(
            directory,
            replace(manifest, weights=model.weights, search=search),
            partial(save_model, model, Cores(1)),
        )
        engine = Engine.open(directory)
        compile_queries(engine)
    notes = [f"[{section}] steers Moses's own search and is not used." for section in config.ignored_sections]
    if config.features["PhraseDictionaryMemory"].arguments.get("table-limit") == "0":
        notes.append(f"The table limit is {MAX_OPTIONS:,}, the highest there is, in place of none.")
    engine.summary = Summary(compute_model_sizes(model), stage.get_durations(), notes=notes)
    return engine
