"""A hashed linear classifier that selects one label for each instance from its candidates.

A label may have tab-separated parts, which share weights with the same parts of other labels. Instances are
classified in order, and the column `before` holds the label of an earlier instance, such as the head's.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.deep.learning.templates import compile_templates, parse_templates
from phrasewright.deep.learning.weights import Weights, compute_table_bits
from phrasewright.kernels.arrays import Floats, Ints, Longs
from phrasewright.kernels.jit import f32, i64, kernel, subroutine
from phrasewright.kernels.linear import (
    Learner,
    add_feature,
    compute_average_weights,
    create_learner,
    get_weight,
    hash_template,
    update_weights,
)

type Candidates = tuple[str, ...]
type CandidateMap = dict[str, Candidates]
type Columns = Callable[[str], Ints]
"""Maps a column name to its hashed value for each instance."""

_NONE = -1


class Instances(NamedTuple):
    """A batch of classification instances."""

    templates: str
    columns: Columns
    candidates: Sequence[Candidates]  # none is empty
    predecessors: Ints | None = None  # the earlier instance whose label is `before`, or -1


class _EncodedInstances(NamedTuple):
    values: Ints  # [instances, columns]; column 0 is `before`
    templates: Ints
    predecessors: Ints
    candidate_list_ids: Ints
    candidates: Sentences  # of labels
    parts: Sentences  # of each label
    features: Longs  # scratch, by template
    part_scores: Floats  # scratch
    scored_instances: Longs  # the instance to which each of `part_scores` belongs
    second_labels: Ints  # each instance's second-best label
    margins: Floats  # the best score minus the second-best


def group_candidates(groups: Iterable[str], labels: Iterable[str], min_count: int = 1) -> CandidateMap:
    """Return the `labels` seen with each of `groups`, most frequent first.

    Labels seen fewer than `min_count` times are omitted, except a group's first.
    """
    counts_by_group: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (group, label), count in Counter(zip(groups, labels, strict=True)).items():
        counts_by_group[group][label] = count
    return {
        group: tuple(
            label
            for rank, (label, count) in enumerate(counts.most_common())
            if count >= min_count or not rank
        )
        for group, counts in counts_by_group.items()
    }


@cache
def _compile_layout(templates: str) -> tuple[list[str], Ints]:
    columns = list(
        dict.fromkeys(["before", *(name for names in parse_templates(templates) for name in names)])
    )
    return columns, compile_templates(templates, columns)


@dataclass(frozen=True)
class Classifier:
    """The labels and trained weights of one classifier."""

    labels: list[str]
    weights: Weights

    @classmethod
    def train(
        cls, instances: Instances, gold_labels: Sequence[str], epochs: int, max_step: float = 0.02
    ) -> Self:
        """Return a classifier trained on `instances`, skipping those whose gold label is not a candidate."""
        labels = [label for label, _ in Counter(gold_labels).most_common()]
        untrained = cls(labels, Weights.from_dense(np.zeros(8, np.float32)))
        encoded = untrained._encode_instances(instances)
        gold_ids = np.array([untrained._label_ids[gold] for gold in gold_labels], np.int32)
        encoded.values[:, 0] = np.append(gold_ids, _NONE)[encoded.predecessors]
        ambiguous_rows = np.flatnonzero(
            [
                len(options) > 1 and gold in options
                for options, gold in zip(instances.candidates, gold_labels, strict=True)
            ]
        )
        learner = create_learner(compute_table_bits(len(ambiguous_rows) * len(encoded.templates) // 2))
        random = np.random.default_rng(0)
        for _ in range(epochs):
            _train_epoch(learner, encoded, gold_ids, random.permutation(ambiguous_rows), max_step)
        return cls(labels, Weights.from_dense(compute_average_weights(learner)))

    def predict_labels(self, instances: Instances) -> list[str]:
        """Return the highest-scoring candidate for each of `instances`."""
        predictions = np.empty(len(instances.candidates), np.int32)
        _predict_labels(self.weights.table, self._encode_instances(instances), predictions)
        # If no candidate is a known label, return the first candidate.
        return [
            options[0] if label == _NONE else self.labels[label]
            for label, options in zip(predictions.tolist(), instances.candidates, strict=True)
        ]

    def predict_second_labels(self, instances: Instances) -> list[tuple[str, float]]:
        """Return the second-best label and its margin for each of `instances`, or ("", inf) if none."""
        encoded = self._encode_instances(instances)
        _predict_labels(self.weights.table, encoded, np.empty(len(instances.candidates), np.int32))
        pairs = zip(encoded.second_labels.tolist(), encoded.margins.tolist(), strict=True)
        return [("" if label == _NONE else self.labels[label], margin) for label, margin in pairs]

    @cached_property
    def _label_ids(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def _label_parts(self) -> Sentences:
        ids: dict[str, int] = {}
        part_lists = ([label, *label.split("\t")] if "\t" in label else [label] for label in self.labels)
        return Sentences.from_lists(
            [[ids.setdefault(part, len(ids)) for part in parts] for parts in part_lists]
        )

    def _encode_instances(self, instances: Instances) -> _EncodedInstances:
        names, templates = _compile_layout(instances.templates)
        size = len(instances.candidates)
        values = np.zeros((size, len(names)), np.int32)
        for column, name in enumerate(names[1:], 1):
            values[:, column] = instances.columns(name)
        distinct: dict[Candidates, int] = {}
        candidate_list_ids = np.array(
            [distinct.setdefault(options, len(distinct)) for options in instances.candidates], np.int32
        )
        ids = self._label_ids
        candidates = Sentences.from_lists(
            [[ids[label] for label in options if label in ids] for options in distinct]
        )
        predecessors = (
            np.full(size, _NONE, np.int32)
            if instances.predecessors is None
            else instances.predecessors.astype(np.int32)
        )
        parts = len(self._label_parts.words)
        scratch = np.zeros(len(templates), np.int64), np.zeros(parts, np.float32), np.full(parts, _NONE)
        second_choices = np.full(size, _NONE, np.int32), np.full(size, np.inf, np.float32)
        return _EncodedInstances(
            values,
            templates,
            predecessors,
            candidate_list_ids,
            candidates,
            self._label_parts,
            *scratch,
            *second_choices,
        )


@subroutine
def _find_best_label(weights: Floats, encoded: _EncodedInstances, instance: int, gold_id: int) -> int:
    """Return the best label id for `instance`. In training, the gold label must win by a margin of 1."""
    options, parts = encoded.candidate_list_ids[instance], encoded.parts
    first, end = encoded.candidates.offsets[options], encoded.candidates.offsets[options + 1]
    if end - first < 2:
        return encoded.candidates.words[first] if end > first else _NONE
    for template in range(len(encoded.templates)):
        encoded.features[template] = hash_template(encoded.values[instance], encoded.templates, template)
    best = second = _NONE
    best_score = second_score = f32(-np.inf)
    for label in encoded.candidates.words[first:end]:
        score = f32(-1 if label == gold_id else 0)
        for part in parts.words[parts.offsets[label] : parts.offsets[label + 1]]:
            if encoded.scored_instances[part] != instance:
                total = f32(0)
                for feature in encoded.features:
                    total += get_weight(weights, feature + part)
                encoded.part_scores[part], encoded.scored_instances[part] = total, instance
            score += encoded.part_scores[part]
        if score > best_score:
            best, best_score, second, second_score = label, score, best, best_score
        elif score > second_score:
            second, second_score = label, score
    encoded.second_labels[instance], encoded.margins[instance] = second, best_score - second_score
    return best


@kernel
def _predict_labels(weights: Floats, encoded: _EncodedInstances, predictions: Ints) -> None:
    for instance in range(len(predictions)):
        earlier = encoded.predecessors[instance]
        encoded.values[instance, 0] = predictions[earlier] if 0 <= earlier < instance else _NONE
        predictions[instance] = _find_best_label(weights, encoded, instance, i64(_NONE))


@kernel
def _train_epoch(
    learner: Learner, encoded: _EncodedInstances, gold_ids: Ints, order: Longs, max_step: float
) -> None:
    parts = encoded.parts
    encoded.scored_instances[:] = _NONE
    for instance in order:
        gold = i64(gold_ids[instance])
        prediction = _find_best_label(learner.weights, encoded, instance, gold)
        if prediction != gold:
            for label, amount in ((gold, 1.0), (prediction, -1.0)):
                for part in parts.words[parts.offsets[label] : parts.offsets[label + 1]]:
                    for feature in encoded.features:
                        add_feature(learner, feature + part, amount)
        update_weights(learner, 1.0, max_step)
