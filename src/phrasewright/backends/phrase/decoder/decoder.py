"""The Python interface of the decoder, which turns batches of integer sentences into derivations."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import gt
from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.context import ScoringCache, create_scoring_cache
from phrasewright.backends.phrase.decoder.derivations import (
    Derivations,
    allocate_derivations,
    trim_derivations,
    write_derivation,
)
from phrasewright.backends.phrase.decoder.features import build_weight_vector
from phrasewright.backends.phrase.decoder.hypotheses import NONE, Graph, create_graph
from phrasewright.backends.phrase.decoder.model import Models, SearchParameters
from phrasewright.backends.phrase.decoder.nbest import Paths, create_paths, find_paths
from phrasewright.backends.phrase.decoder.option_collection import collect_options, estimate_entries
from phrasewright.backends.phrase.decoder.options import BufferSizes, Options, Sentence, create_options
from phrasewright.backends.phrase.decoder.provided_options import (
    ProvidedOptions,
    create_empty_provided_options,
)
from phrasewright.backends.phrase.decoder.search import search_sentence
from phrasewright.backends.phrase.senses.model import NO_SENSES
from phrasewright.backends.phrase.table.table import MAX_SOURCE_LENGTH
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import UNKNOWN
from phrasewright.errors import check_range
from phrasewright.kernels.arrays import Floats, Ints, Records
from phrasewright.kernels.jit import i64, kernel
from phrasewright.kernels.trie import get_trie_depth
from phrasewright.settings.search import MAX_N_BEST, MAX_SENTENCE_LENGTH, SearchSettings

_EMPTY, _ZERO_SIZES = np.zeros(0, np.int32), BufferSizes(0, 0, 0, 0)


class Batch(NamedTuple):
    """Sentences of 1 to MAX_SENTENCE_LENGTH words. The other arrays are those of `Sentence`, concatenated."""

    source: Sentences
    copies: Ints
    rules: Ints
    senses: Records = NO_SENSES

    def select_sentences(self, indices: Ints) -> Batch:
        """Return the batch of the sentences at `indices`."""
        tokens = self.source.get_token_positions(indices)
        senses = self.senses[tokens] if len(self.senses) else NO_SENSES
        return Batch(self.source.select_sentences(indices), self.copies[tokens], self.rules[tokens], senses)


class _Workspace(NamedTuple):
    cache: ScoringCache
    options: Options
    graph: Graph
    paths: Paths


class Decoder:
    """A thread-safe decoder for one set of models, weights and settings."""

    def __init__(
        self,
        models: Models,
        weights: Mapping[str, float],
        settings: SearchSettings,
        n_best: int = 1,
        table_is_sorted: bool = False,
    ) -> None:
        """Configure the search.

        `table_is_sorted` means that each phrase's entries are sorted by `weights`.
        """
        check_range("n_best", n_best, 1, MAX_N_BEST)
        self.models = models
        entries_read = settings.table_limit
        if not table_is_sorted:
            entries_read = int(np.diff(models.table.nodes["entries"]).max())
        self.parameters = SearchParameters(
            build_weight_vector(weights),
            settings.pop_limit,
            min(settings.stack_size, settings.pop_limit),
            float(settings.beam),
            settings.distortion_limit,
            settings.table_limit,
            entries_read,
            n_best,
        )
        self.max_source_length = get_trie_depth(models.table.nodes)
        self._max_target_length = models.table.shapes.shape[1] - 1
        self._free_workspaces: deque[tuple[BufferSizes, _Workspace]] = deque()

    def decode(
        self,
        batch: Batch,
        forced_target: Ints = _EMPTY,
        with_step_features: bool = False,
        provided: ProvidedOptions | None = None,
    ) -> Derivations:
        """Return up to `n_best` derivations of each sentence in `batch`, also using the `provided` options.

        If `forced_target` is not empty, only derivations of exactly those words are returned, possibly none.
        `with_step_features` also records the feature values of each phrase.
        """
        source, provided = batch.source, provided or create_empty_provided_options(batch.source.size)
        max_words = len(source.words) * self._max_target_length + len(provided.words)
        derivations = allocate_derivations(
            source.size, len(source.words), self.parameters.n_best, max_words, with_step_features
        )
        max_span_length = int((provided.options["end"] - provided.options["start"]).max(initial=0))
        required = BufferSizes(
            int(source.get_lengths().max(initial=1)),
            max_span_length,
            len(provided.options),
            len(provided.words),
        )
        with self._borrow_workspace(required) as workspace:
            _decode_batch(
                self.models, self.parameters, batch, provided, forced_target, workspace, derivations
            )
        return trim_derivations(derivations)

    def estimate_entries(self, entries: range, source: Sequence[int]) -> Floats:
        """Return the scores by which the table limit ranks `entries`. Only the joint model reads `source`."""
        estimates = np.empty(len(entries), np.float32)
        words = np.array(source[: self.max_source_length] or [UNKNOWN], np.int32)
        phrase = Sentence(
            words, _EMPTY, _EMPTY, NO_SENSES, *create_empty_provided_options(1)[1:3], _EMPTY, _EMPTY
        )
        with self._borrow_workspace(BufferSizes(len(words), 0, 0, 0)) as (cache, options, _, _):
            estimate_entries(
                self.models, cache, self.parameters.weights, options, phrase, entries.start, estimates
            )
        return estimates

    @contextmanager
    def _borrow_workspace(self, required: BufferSizes) -> Iterator[_Workspace]:
        try:
            sizes, workspace = self._free_workspaces.pop()
        except IndexError:
            sizes, workspace = self._create_workspace(required)
        if any(map(gt, required, sizes, strict=True)):
            sizes, workspace = self._create_workspace(required, sizes)
        yield workspace
        self._free_workspaces.append((sizes, workspace))

    def _create_workspace(
        self, required: BufferSizes, previous: BufferSizes = _ZERO_SIZES
    ) -> tuple[BufferSizes, _Workspace]:
        """Return a workspace and its sizes, padded beyond `required` so that reallocation is rare."""
        padded = BufferSizes(
            max(required.words, min(2 * required.words, MAX_SENTENCE_LENGTH)),
            self.max_source_length
            if required.max_source_length <= self.max_source_length
            else MAX_SOURCE_LENGTH,
            2 * required.provided,
            2 * required.provided_words,
        )
        sizes = BufferSizes(*map(max, padded, previous, strict=True))
        return sizes, _Workspace(
            create_scoring_cache(sizes.words),
            create_options(sizes, (self.max_source_length, self._max_target_length), self.parameters),
            create_graph(sizes.words, sizes.max_source_length, self.parameters),
            create_paths(sizes.words, self.parameters.n_best),
        )


@kernel
def _decode_batch(
    models: Models,
    parameters: SearchParameters,
    batch: Batch,
    provided: ProvidedOptions,
    forced_target: Ints,
    workspace: _Workspace,
    derivations: Derivations,
) -> None:
    cache, options, graph, paths = workspace
    count = i64(0)
    for index in range(len(batch.source.offsets) - 1):
        start, end = batch.source.offsets[index], batch.source.offsets[index + 1]
        sentence = Sentence(
            batch.source.words[start:end],
            batch.copies[start:end],
            batch.rules[start:end],
            batch.senses[start:end],
            provided.options[provided.offsets[index] : provided.offsets[index + 1]],
            provided.words,
            provided.excluded.words[provided.excluded.offsets[index] : provided.excluded.offsets[index + 1]],
            forced_target,
        )
        collect_options(models, cache, parameters, sentence, options)
        best = search_sentence(models, cache, parameters, sentence, options, graph)
        if best != NONE:
            for path in paths.distinct[: find_paths(options, graph, best, paths)]:
                steps = paths.steps[path, : paths.lengths[path]]
                write_derivation(models, cache, sentence, options, graph, steps, derivations, count)
                count += 1
        derivations.sentence_offsets[index + 1] = count
