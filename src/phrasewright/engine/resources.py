"""Open the model and the user's data of an engine."""

import logging
from pathlib import Path

from phrasewright.adaptation.context import AdaptationContext
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.model_files import load_model
from phrasewright.backends.protocol import EngineResources
from phrasewright.storage.database import Database
from phrasewright.storage.directory import open_database
from phrasewright.storage.manifest import read_manifest


def create_resources(model: Model, database: Database, directory: Path | None = None) -> EngineResources:
    """Return the resources of `model` with the memory and terms in `database`."""
    return EngineResources(model, AdaptationContext(model, model.extras.matches, database), directory)


def open_resources(directory: Path) -> EngineResources:
    """Return the resources of the engine in `directory`. One that was never trained gets an empty model."""
    manifest = read_manifest(directory)
    if manifest.model or manifest.imported:
        model = load_model(directory)
    else:
        from phrasewright.backends.phrase.empty_model import create_empty_model

        logging.getLogger("phrasewright").warning(
            "The training of %s did not finish, so only its matches, terms and corrections apply. "
            "Run `phrasewright train %s`.",
            directory,
            directory,
        )
        model = create_empty_model(manifest)
    return create_resources(model, open_database(directory), directory.resolve())
