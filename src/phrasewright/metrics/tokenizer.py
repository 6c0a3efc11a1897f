"""Tokenization for the metrics. It uses sacreBLEU's tokenizers, so that scores are comparable."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import sacrebleu

from phrasewright.metrics.base import ScoreSettings, Texts
from phrasewright.text.languages import get_base_language
from phrasewright.text.tokens import is_unspaced

_TOKENIZERS = {"zh": "zh", "yue": "zh"} | dict.fromkeys(("bo", "dz", "ja", "km", "lo", "my", "th"), "char")
_CHUNK_CACHE_SIZE = 1 << 17


class MetricTokenizer:
    """The tokenizer that the settings name, or the default for the language or the references' script."""

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        language = settings.language or _infer_unspaced_language(references[0])
        self.name = settings.tokenizer or _TOKENIZERS.get(get_base_language(language), "13a")
        self.lowercase = settings.lowercase
        case = "lc" if self.lowercase else "mixed"
        self.signature = f"nrefs:{len(references)}|case:{case}|tok:{self.name}"
        self._tokenize = sacrebleu.BLEU(tokenize=self.name).tokenizer
        self._cached_chunk = lru_cache(_CHUNK_CACHE_SIZE)(self._split_chunk)

    def __call__(self, line: str) -> list[str]:
        """Return the tokens of `line`."""
        line = (line.lower() if self.lowercase else line).rstrip()
        if self.name != "13a":
            return self._tokenize(line).split()
        # No 13a rule spans a space, so each distinct chunk is tokenized once and cached.
        return list(chain.from_iterable(map(self._cached_chunk, line.split(" "))))

    def tokenize_texts(self, texts: Texts) -> list[list[list[str]]]:
        """Return the tokens of each line of each of `texts`."""
        return [list(map(self, lines)) for lines in texts]

    def _split_chunk(self, chunk: str) -> list[str]:
        return [chunk] if chunk.isalnum() else self._tokenize(chunk).split()


def _infer_unspaced_language(lines: Sequence[str]) -> str:
    """Return "zh" or "ja" if most letters of `lines` are in a script without spaces, and "" otherwise.

    The result only selects a tokenizer: "ja" stands for every script that is split into characters.
    """
    letters = [letter for line in lines[:100] for letter in line if letter.isalpha()]
    unspaced = list(filter(is_unspaced, letters))
    if 2 * len(unspaced) <= len(letters):
        return ""
    return "zh" if all(letter >= "\u3400" for letter in unspaced) else "ja"  # Han starts at U+3400
