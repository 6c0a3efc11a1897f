"""Stack decoding (Koehn 2004) with lazy cube pruning: context is scored only when a candidate is popped."""

import numpy as np

from phrasewright.backends.phrase.decoder.context import (
    ScoringCache,
    compute_weighted_score,
    get_initial_context,
    score_phrase,
    score_sentence_end,
)
from phrasewright.backends.phrase.decoder.cubes import compute_group_key, enqueue_candidate, open_cubes
from phrasewright.backends.phrase.decoder.features import ORDER_MODEL
from phrasewright.backends.phrase.decoder.future_costs import fill_future_costs
from phrasewright.backends.phrase.decoder.hypotheses import NONE, Graph, get_context, set_context
from phrasewright.backends.phrase.decoder.model import Models, SearchParameters
from phrasewright.backends.phrase.decoder.options import START, Options, Sentence, get_word_span, has_words_at
from phrasewright.kernels import heap
from phrasewright.kernels.arrays import Record
from phrasewright.kernels.hashing import ABSENT, claim_slot, clear_table, get_value, mix_hash
from phrasewright.kernels.intrinsics import find_lowest_bit, get_float_bits
from phrasewright.kernels.jit import f32, i64, inlined, subroutine


@subroutine
def search_sentence(
    models: Models,
    cache: ScoringCache,
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    graph: Graph,
) -> int:
    """Return the best complete hypothesis for `sentence`, or NONE if its forced target is unreachable."""
    length = len(sentence.words)
    fill_future_costs(options, length, graph.future)
    for position in range(min(length + 1, len(graph.jump_scores))):
        for outcome in range(graph.jump_scores.shape[1]):
            graph.jump_scores[position, outcome] = (
                parameters.weights[ORDER_MODEL] * cache.order[position, outcome]
            )
    first = graph.hypotheses[0]
    first.covered, first.gap, first.length, first.score = 0, 0, 0, 0
    first.previous, first.next_alternative, first.option = NONE, NONE, START
    set_context(first, get_initial_context(models))
    graph.used[0], graph.stack[0] = 1, 0
    size = i64(1)
    for covered_count in range(length):
        open_cubes(parameters, sentence, options, graph, size, covered_count)
        size = _fill_stack(models, cache, parameters, sentence, options, graph, covered_count + 1)
    return graph.stack[0] if size else NONE


@inlined
def _fill_stack(
    models: Models,
    cache: ScoringCache,
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    graph: Graph,
    covered_count: int,
) -> int:
    """Build the stack of hypotheses that cover `covered_count` words, and return its number of states."""
    queue, is_last = covered_count & (len(graph.queued) - 1), covered_count == len(sentence.words)
    clear_table(graph.states)
    size, pop_count, best, is_closed = 0, 0, f32(-np.inf), False
    while graph.queues[queue, 0] and pop_count < parameters.pop_limit:
        index = heap.pop(graph.queues[queue])
        candidate = graph.candidates[queue, index]
        # Candidates outside the beam can fill an n-best list, but never change the best translation.
        is_closed |= candidate.estimated_total < best - parameters.beam
        if is_closed and parameters.n_best == 1:
            break
        pop_count += 1
        hypothesis = graph.hypotheses[graph.used[0]]
        if _extend_hypothesis(models, cache, parameters, sentence, options, graph, candidate, is_last):
            is_in_beam = not is_closed and hypothesis.estimated_total >= best - parameters.beam
            if is_in_beam or parameters.n_best > 1:
                key = (
                    0
                    if is_last
                    else _compute_state_key(
                        hypothesis, options.options[hypothesis.option], len(sentence.forced_target) > 0
                    )
                )
                if is_in_beam:
                    best, size = (
                        max(best, hypothesis.estimated_total),
                        _recombine_hypothesis(graph, key, size, parameters.n_best > 1),
                    )
                elif get_value(graph.states, key) != ABSENT:
                    _add_alternative(graph, graph.stack[get_value(graph.states, key)])
        _queue_neighbours(options, graph, queue, index)
    graph.queues[queue, 0] = graph.queued[queue] = 0
    return size


@inlined
def _extend_hypothesis(
    models: Models,
    cache: ScoringCache,
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    graph: Graph,
    candidate: Record,
    is_last: bool,
) -> bool:
    """Build the hypothesis for `candidate` in the first unused slot.

    Return False if it violates the forced target.
    """
    old, new = graph.hypotheses[candidate.hypothesis], graph.hypotheses[graph.used[0]]
    new.option = options.ranked[candidate.start, candidate.extra_length, candidate.rank]
    option = options.options[new.option]
    new.previous, new.next_alternative, new.length = candidate.hypothesis, NONE, old.length + option.length
    if len(sentence.forced_target) and (
        not has_words_at(options.words[get_word_span(option)], sentence.forced_target, old.length)
        or (is_last and new.length < len(sentence.forced_target))
    ):
        return False
    covered = old.covered | ((2 << candidate.extra_length) - 1) << (option.start - old.gap)
    covered_prefix = find_lowest_bit(~covered)
    new.covered, new.gap = covered >> covered_prefix, old.gap + covered_prefix
    scores, context = score_phrase(models, cache, get_context(old), options.words[get_word_span(option)])
    set_context(new, context)
    new.score = old.score + candidate.step + option.score + compute_weighted_score(scores, parameters.weights)
    if is_last:
        new.score += compute_weighted_score(score_sentence_end(models, cache, context), parameters.weights)
        new.estimated_total = new.score
    else:
        new.estimated_total = new.score + candidate.remaining_estimate
    return True


@inlined
def _compute_state_key(hypothesis: Record, last: Record, include_length: bool) -> int:
    """Return the recombination key of `hypothesis`. It ignores the joint model's longer history."""
    key = mix_hash(
        compute_group_key(hypothesis, last), hypothesis.language_model << 32 | hypothesis.class_model
    )
    key = mix_hash(key, get_float_bits(last.forward[0]) << 32 ^ get_float_bits(last.forward[1]))
    return mix_hash(
        key,
        get_float_bits(last.forward[2]) << 32 ^ last.last_anchor << 16 ^ hypothesis.length * include_length,
    )


@inlined
def _recombine_hypothesis(graph: Graph, key: int, size: int, keep_alternatives: bool) -> int:
    """Add the new hypothesis to the stack, or to the alternatives of state `key`. Return the stack size."""
    index, hypotheses = graph.used[0], graph.hypotheses
    slot = claim_slot(graph.states, key)
    if slot.value == ABSENT:
        slot.value, graph.stack[size] = size, index
        graph.used[0] += 1
        return size + 1
    if hypotheses[index].score > hypotheses[graph.stack[slot.value]].score:
        hypotheses[index].next_alternative, graph.stack[slot.value] = graph.stack[slot.value], index
        graph.used[0] += 1
    elif keep_alternatives:
        _add_alternative(graph, graph.stack[slot.value])
    return size


@inlined
def _add_alternative(graph: Graph, best_index: int) -> None:
    new, better = graph.hypotheses[graph.used[0]], graph.hypotheses[best_index]
    if new.score <= better.score:
        while (
            better.next_alternative != NONE and graph.hypotheses[better.next_alternative].score >= new.score
        ):
            better = graph.hypotheses[better.next_alternative]
        new.next_alternative, better.next_alternative = better.next_alternative, graph.used[0]
        graph.used[0] += 1


@inlined
def _queue_neighbours(options: Options, graph: Graph, queue: int, index: int) -> None:
    """Queue the next option for candidate `index` and, along the cube's edge only, the next hypothesis."""
    candidate = graph.candidates[queue, index]
    next_in_group = graph.hypotheses[candidate.hypothesis].next_in_group
    if candidate.rank == 0 and next_in_group != NONE:
        graph.candidates[queue, graph.queued[queue]] = candidate
        graph.candidates[queue, graph.queued[queue]].hypothesis = next_in_group
        enqueue_candidate(graph, options, queue, graph.queued[queue])
        graph.queued[queue] += 1
    if candidate.rank + 1 < options.counts[candidate.start, candidate.extra_length]:
        candidate.rank += 1
        enqueue_candidate(graph, options, queue, index)
