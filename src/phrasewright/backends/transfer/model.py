"""The files of the transfer method. They are in the model directory, so a retraining removes them."""

from pathlib import Path
from typing import NamedTuple

from phrasewright.backends.protocol import EngineResources
from phrasewright.backends.transfer.parsing import DeepParser
from phrasewright.deep import storage
from phrasewright.deep.generator import Generator
from phrasewright.deep.transfer import Mappings
from phrasewright.errors import EngineError

TRANSFER_DIRECTORY = "transfer"
MAPPINGS_NAME, SOURCE_DIRECTORY, TARGET_DIRECTORY = "mappings.npz", "source", "target"


class TransferModel(NamedTuple):
    """The source parser, the tree mappings and the target generator."""

    parser: DeepParser
    mappings: Mappings
    generator: Generator


def load_transfer_model(resources: EngineResources) -> TransferModel:
    """Return the transfer model of an engine, or raise EngineError if it has none."""
    directory = resources.model.directory and Path(resources.model.directory, TRANSFER_DIRECTORY)
    if not directory or not (directory / MAPPINGS_NAME).exists():
        raise EngineError(
            f"{resources.directory} has not learned transfer since it was last trained. "
            f"Run `phrasewright deep transfer {resources.directory} SOURCE_MODEL TARGET_MODEL`."
        )
    parser, generator = DeepParser(directory / SOURCE_DIRECTORY), Generator.open(directory / TARGET_DIRECTORY)
    return TransferModel(parser, storage.load_model(directory / MAPPINGS_NAME, Mappings), generator)
