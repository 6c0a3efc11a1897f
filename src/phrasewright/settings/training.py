"""The options of a training run. The manifest stores them for the next run."""

from dataclasses import dataclass
from typing import Literal, get_args

from phrasewright.align.settings import Aligner, AlignmentSettings, Symmetrisation
from phrasewright.errors import InputError, check_range
from phrasewright.settings.tuning import Tuner, TuningSettings

type Preset = Literal["fast", "default"]


@dataclass(frozen=True)
class TrainingSettings:
    """The training options. The field names are command-line options and keys of engine.json."""

    preset: Preset = "default"
    aligner: Aligner = AlignmentSettings.model
    symmetrisation: Symmetrisation = AlignmentSettings.symmetrisation
    longest_phrase: int = 7
    unsmoothed: bool = False
    lm_order: int = 5
    tuner: Tuner = TuningSettings.tuner
    seed: int = 0

    def __post_init__(self) -> None:
        choices = {"preset": Preset, "aligner": Aligner, "symmetrisation": Symmetrisation, "tuner": Tuner}
        for name, choice in choices.items():
            if (value := getattr(self, name)) not in (allowed := get_args(choice.__value__)):
                raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(allowed)}.")
        for name, bounds in {"longest_phrase": (1, 7), "lm_order": (1, 10), "seed": (0, 2**32)}.items():
            check_range(name, getattr(self, name), *bounds)

    @property
    def alignment(self) -> AlignmentSettings:
        """Return the word alignment settings that these options select."""
        return AlignmentSettings(self.aligner, self.symmetrisation)
