"""Error rates: edits per 100 words or characters of the reference."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import sacrebleu
from sacrebleu.metrics.lib_ter import translation_edit_rate

from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics.base import Metric, ScoreSettings, Texts, divide_or_zero, should_use_kernel
from phrasewright.metrics.ngrams import Line, count_matches, encode_by_segment, get_line_lengths
from phrasewright.metrics.tokenizer import MetricTokenizer

_TER_SECONDS_PER_SQUARED_WORD = 1e-5


class _ErrorRate(Metric):
    """The base of the error rates. A statistics row has the edit count and the reference length."""

    lower_is_better = True

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        self._tokenizer = MetricTokenizer(references, settings)
        self._references = references
        self.signature = self._tokenizer.signature

    def _split_line(self, line: str) -> Line:
        return self._tokenizer(line)

    @abstractmethod
    def _count_edits(self, systems: Sequence[Sequence[Line]], reference: Sequence[Line]) -> Doubles:
        """Return the edit counts from `systems` to `reference`, with shape [systems, segments]."""

    def _compute_per_reference(self, systems: Texts) -> Doubles:
        """Return the statistics of `systems`, with shape [references, systems, segments, 2]."""
        words, references = (
            [list(map(self._split_line, text)) for text in texts] for texts in (systems, self._references)
        )
        return np.array(
            [
                np.dstack(
                    np.broadcast_arrays(self._count_edits(words, reference), get_line_lengths([reference]))
                )
                for reference in references
            ]
        )

    def compute_statistics(self, systems: Texts) -> Doubles:
        return self.select_best_reference(self._compute_per_reference(systems))

    def compute_scores(self, sums: Doubles) -> Doubles:
        edits, length = sums.T
        return 100 * np.where(length > 0, divide_or_zero(edits, length), edits > 0)


class Wer(_ErrorRate):
    """Word error rate (Nießen et al. 2000): insertions, deletions and substitutions."""

    name = "WER"

    def _count_edits(self, systems: Sequence[Sequence[Line]], reference: Sequence[Line]) -> Doubles:
        from rapidfuzz.distance import Levenshtein

        return np.array(
            [list(map(Levenshtein.distance, lines, reference, strict=True)) for lines in systems], np.float64
        )


class Effort(Wer):
    """Post-editing effort: character insertions, deletions and substitutions."""

    name = "Effort"

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        super().__init__(references, settings)
        self.signature = self.signature.rpartition("|")[0] + "|unit:char"

    def _split_line(self, line: str) -> Line:
        return line.strip().lower() if self._tokenizer.lowercase else line.strip()


class Per(_ErrorRate):
    """Position-independent error rate (Tillmann et al. 1997): WER that ignores word order."""

    name = "PER"

    def _count_edits(self, systems: Sequence[Sequence[Line]], reference: Sequence[Line]) -> Doubles:
        max_lengths = np.maximum(get_line_lengths(systems), get_line_lengths([reference]))
        return max_lengths - count_matches(systems, [reference], 1)[..., 0]


class Ter(_ErrorRate):
    """Translation edit rate (Snover et al. 2006): WER with phrase shifts as an additional edit operation."""

    name = "TER"

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        super().__init__(references, settings)
        is_unspaced = self._tokenizer.name in ("zh", "char")
        sacrebleu_metric = sacrebleu.TER(
            normalized=is_unspaced, asian_support=is_unspaced, references=[[""]] * len(references)
        )
        self._tokenize = sacrebleu_metric.tokenizer
        self.signature = str(sacrebleu_metric.get_signature())

    def _split_line(self, line: str) -> Line:
        return self._tokenize(line.rstrip()).split()

    def _count_edits(self, systems: Sequence[Sequence[Line]], reference: Sequence[Line]) -> Doubles:
        if not should_use_kernel(
            _TER_SECONDS_PER_SQUARED_WORD * (get_line_lengths(systems) * get_line_lengths([reference])).sum()
        ):
            edits = [
                [edit for edit, _ in map(translation_edit_rate, lines, reference, strict=True)]
                for lines in systems
            ]
            return np.array(edits, np.float64)
        from phrasewright.metrics.ter_kernel import align_with_shifts

        return align_with_shifts(*encode_by_segment(systems, [reference])).edits.reshape(-1, len(systems)).T

    def compute_statistics(self, systems: Texts) -> Doubles:
        """Return the minimum edit count to any reference and the mean reference length, per segment."""
        per_reference = self._compute_per_reference(systems)
        return np.dstack([per_reference[..., 0].min(axis=0), per_reference[..., 1].mean(axis=0)])
