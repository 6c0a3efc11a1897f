"""Training settings and limits of the generator."""

from dataclasses import dataclass
from typing import Literal, TypeAliasType, get_args

from phrasewright.errors import InputError, check_range

type Layer = Literal["surface", "deep", "semantic"]
type Insertion = Literal["hypernodes", "rules"]
MAX_N_BEST = 1000
LANGUAGE_MODEL_WEIGHT = 0.3


def check_choice(name: str, value: str, choices: TypeAliasType) -> None:
    """Raise an InputError that names the setting `name` unless `value` is among `choices`."""
    if value not in get_args(choices.__value__):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices.__value__))}, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class DeepSettings:
    """The options for training a deep model."""

    insertion: Insertion = "hypernodes"
    """How function words are chosen: by hypernode classifiers, or by induced insertion rules."""
    epochs: int = 6
    """Passes over the treebank for word order. The other stages make two thirds as many."""
    parser: bool = False
    """Also train a UDPipe parser, which `deep parse` and transfer need. It is slow, and needs the
    `parser` extra."""
    parser_epochs: int = 10
    """Passes over the treebank for the parser."""

    def __post_init__(self) -> None:
        check_choice("insertion", self.insertion, Insertion)
        check_range("epochs", self.epochs, 1, 100)
        check_range("parser_epochs", self.parser_epochs, 1, 100)

    @property
    def classifier_epochs(self) -> int:
        return max(1, 2 * self.epochs // 3)
