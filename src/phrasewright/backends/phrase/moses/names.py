"""The mapping between the feature names and words of Moses and those of the phrase model."""

import unicodedata
from collections.abc import Mapping

from phrasewright.backends.phrase.decoder.features import PROVIDER_WEIGHTS, UNKNOWN_WORD_WEIGHT
from phrasewright.backends.phrase.table.table import REORDERING, SCORES
from phrasewright.corpus.vocabulary import FIRST_WORD, NUMBER, RESERVED_NAMES, Vocabulary
from phrasewright.errors import InputError
from phrasewright.formats.moses_config import Feature
from phrasewright.text.moses import escape, unescape

# Our features for each of Moses's, and the factor from its weight to ours.
FEATURE_NAMES: dict[str, tuple[tuple[str, ...], float]] = {
    "PhraseDictionaryMemory": (SCORES, 1),
    "LexicalReordering": (REORDERING, 1),
    "Distortion": (("distortion",), 1),
    "KENLM": (("language_model",), 1),
    "WordPenalty": (("words",), -1),
    "PhrasePenalty": (("phrases",), 1),
    "UnknownWordPenalty": (("unknown_words",), UNKNOWN_WORD_WEIGHT),
}
FILE_NAMES = {
    "PhraseDictionaryMemory": "phrase-table.gz",
    "LexicalReordering": "reordering-table.gz",
    "KENLM": "lm.arpa.gz",
}
CONFIG_NAME = "moses.ini"


def import_weights(features: Mapping[str, Feature]) -> dict[str, float]:
    """Return the phrase model's weights for the Moses `features`, with the default provider weights."""
    return {
        name: weight * factor
        for feature_type, (names, factor) in FEATURE_NAMES.items()
        if feature_type in features
        for name, weight in zip(names, features[feature_type].weights, strict=True)
    } | PROVIDER_WEIGHTS


def export_weights(weights: Mapping[str, float]) -> dict[str, list[float]]:
    """Return the phrase model's `weights` as a list for each Moses feature type."""
    return {
        feature_type: [weights[name] / factor for name in names]
        for feature_type, (names, factor) in FEATURE_NAMES.items()
        if names[0] in weights
    }


def export_vocabulary(vocabulary: Vocabulary) -> list[str]:
    """Return the escaped Moses spelling of each word id in `vocabulary`."""
    return [*RESERVED_NAMES, *map(escape, vocabulary.words[FIRST_WORD:])]


class WordIdMap(dict[str, int]):
    """A map from the words of Moses files to ids, which are assigned on first lookup."""

    def __init__(self, has_classes: bool) -> None:
        """Reserve the class tokens if `has_classes`: only our exports align `@num@` to the same number."""
        super().__init__(
            (name, word) for word, name in enumerate(RESERVED_NAMES[: FIRST_WORD if has_classes else NUMBER])
        )
        self.words: dict[str, int] = {}

    def __missing__(self, spelling: str) -> int:
        if "|" in spelling:
            raise InputError(
                f"The model has factors, as in {spelling!r}, which are not supported. Give plain words."
            )
        word = unicodedata.normalize("NFC", unescape(spelling))
        self[spelling] = self.words.setdefault(word, FIRST_WORD + len(self.words))
        return self[spelling]
