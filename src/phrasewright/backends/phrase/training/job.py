"""The inputs and types that all estimation stages share."""

from typing import NamedTuple

from phrasewright.backends.phrase.training.checkpoints import Checkpoints
from phrasewright.backends.phrase.training.preparation import PreparedCorpus
from phrasewright.kernels.arrays import Ints
from phrasewright.runtime.progress import Stages
from phrasewright.settings.training import TrainingSettings

SAMPLE_BYTES_PER_TOKEN = 90  # peak memory of a stage that trains on a sample
WordClasses = tuple[Ints, Ints] | None  # of the source and target words; None with only the classic models


class TrainingJob(NamedTuple):
    """The corpus, settings, checkpoints and progress stages of one training."""

    prepared: PreparedCorpus
    settings: TrainingSettings
    checkpoints: Checkpoints
    stage: Stages
