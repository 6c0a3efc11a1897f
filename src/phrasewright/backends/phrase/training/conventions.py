"""Estimate the spacing, casing, number and negation conventions from samples of the corpus."""

from collections.abc import Iterator

from phrasewright.backends.phrase.training.job import TrainingJob
from phrasewright.backends.phrase.training.negation import learn_negation
from phrasewright.backends.phrase.training.pruning import sample_evenly
from phrasewright.corpus.sentences import AlignedText
from phrasewright.kernels.arrays import Flags
from phrasewright.segments.style import Style, learn_style
from phrasewright.text.negation import LearnedNegation
from phrasewright.text.numbers_conventions import learn_conventions

_STYLE_SAMPLE_SIZE, _NUMBER_SAMPLE_SIZE, _NEGATION_SAMPLE_SIZE = 6000, 250_000, 200_000  # pairs


def estimate_negation(
    job: TrainingJob, text: AlignedText, selected: Flags
) -> tuple[LearnedNegation, LearnedNegation]:
    """Return the source and target negation markers, learned from a sample of the `selected` pairs."""
    sample = text.select_pairs(sample_evenly(selected, _NEGATION_SAMPLE_SIZE / selected.sum()))
    return learn_negation(sample, job.prepared.source.language, job.prepared.target.language)


def estimate_style(job: TrainingJob, text: AlignedText, selected: Flags) -> Style:
    """Return the spacing, casing and number conventions of a sample of the `selected` pairs."""
    source, target = job.prepared.source, job.prepared.target

    def iter_pairs(sample: Flags) -> Iterator[tuple[str, str]]:
        return zip(
            source.lines.select_strings(sample).iter_strings(),
            target.lines.select_strings(sample).iter_strings(),
            strict=True,
        )

    with job.stage("Spacing, casing and numbers"):
        codes = source.language.code, target.language.code
        numbers = learn_conventions(
            iter_pairs(sample_evenly(selected, _NUMBER_SAMPLE_SIZE / selected.sum())), codes
        )
        sample = sample_evenly(selected, _STYLE_SAMPLE_SIZE / selected.sum())
        batches = (
            text.get_slice(first, end).select_pairs(sample[first:end])
            for first, end in text.source.list_batch_ranges()
        )
        links = [
            pair_links
            for batch in batches
            for pair_links in batch.links.group_by_sentence(batch.source, batch.target)
        ]
        linked = [(*pair, pair_links) for pair, pair_links in zip(iter_pairs(sample), links, strict=True)]
        return learn_style(linked, source.language, target.language, numbers)
