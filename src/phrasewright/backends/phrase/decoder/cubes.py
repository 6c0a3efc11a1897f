"""The cubes of cube pruning (Chiang 2007): each pairs a group of hypotheses with the options of a span.

Hypotheses are grouped by coverage and end position (Hoang et al. 2016), so the distortion, orientation and
future cost of a step are computed once for the whole group.
"""

from phrasewright.backends.phrase.decoder.features import DISTORTION
from phrasewright.backends.phrase.decoder.hypotheses import NONE, Graph, get_orientation
from phrasewright.backends.phrase.decoder.model import SearchParameters
from phrasewright.backends.phrase.decoder.options import Options, Sentence
from phrasewright.backends.phrase.feedforward.order import OFF, classify_jump, score_jump
from phrasewright.backends.phrase.table.table import DISCONTINUOUS, MONOTONE, SWAP
from phrasewright.kernels import heap
from phrasewright.kernels.arrays import Record
from phrasewright.kernels.hashing import claim_slot, clear_table, mix_hash
from phrasewright.kernels.intrinsics import find_lowest_bit
from phrasewright.kernels.jit import f32, i64, inlined, subroutine
from phrasewright.text.signatures import Movement

IN_ORDER, WALL = int(Movement.IN_ORDER), int(Movement.WALL)


@inlined
def is_uncovered(hypothesis: Record, position: int) -> bool:
    """Return whether the source word at `position`, near the end of `hypothesis`, is untranslated."""
    return bool(position >= hypothesis.gap and not hypothesis.covered >> (position - hypothesis.gap) & 1)


@inlined
def compute_group_key(hypothesis: Record, last: Record) -> int:
    """Return a hash that is equal for hypotheses with the same possible steps and orientations.

    `last` is the last option of `hypothesis`.
    """
    swap_end = last.start if is_uncovered(hypothesis, last.start - 1) else 0
    return mix_hash(mix_hash(0, hypothesis.covered), hypothesis.gap << 32 | last.end << 16 | swap_end)


@inlined
def enqueue_candidate(graph: Graph, options: Options, queue: int, index: int) -> None:
    """Push candidate `index` onto `queue` by its estimated total, in which context features are estimates."""
    candidate = graph.candidates[queue, index]
    hypothesis = graph.hypotheses[candidate.hypothesis]
    option = options.options[options.ranked[candidate.start, candidate.extra_length, candidate.rank]]
    last = options.options[hypothesis.option]
    candidate.step = (
        last.forward[candidate.orientation] + option.backward[candidate.orientation] + candidate.jump
    )
    candidate.remaining_estimate = option.forward[candidate.next_orientation] + candidate.future
    if len(graph.jump_scores):
        candidate.step += score_jump(graph.jump_scores, last.last_anchor, option.first_anchor)
        candidate.remaining_estimate += graph.jump_scores[
            1 + option.last_anchor, OFF + classify_jump(option.last_anchor, candidate.next_start)
        ]
    candidate.estimated_total = (
        hypothesis.score + candidate.step + option.estimate + candidate.remaining_estimate
    )
    heap.push(graph.queues[queue], candidate.estimated_total, index)


@inlined
def _compute_future_cost(graph: Graph, hypothesis: Record, length: int) -> float:
    future, start, covered = f32(0), i64(hypothesis.gap), hypothesis.covered
    while covered:
        uncovered_run = find_lowest_bit(covered)
        future += graph.future[start, start + uncovered_run]
        covered_run = find_lowest_bit(~(covered >> uncovered_run))
        start += uncovered_run + covered_run
        covered >>= uncovered_run + covered_run
    return future + graph.future[start, length]


@inlined
def _open_group(
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    graph: Graph,
    head: int,
    covered_count: int,
) -> None:
    """Queue the best corner of each cube for the group at `head`, which covers `covered_count` words."""
    hypothesis = graph.hypotheses[head]
    last, gap, length = options.options[hypothesis.option], i64(hypothesis.gap), len(sentence.words)
    future, distortion_weight = (
        _compute_future_cost(graph, hypothesis, length),
        parameters.weights[DISTORTION],
    )
    run_start = gap  # of the run of untranslated words that contains `start`
    blocking_rule = WALL  # the lowest Movement value that may not precede the words skipped so far
    for start in range(gap, min(length, gap + max(parameters.distortion_limit, 1))):
        coverage = hypothesis.covered >> (start - gap)
        if coverage & 1:
            run_start = start + 1
            continue
        run_end = start + find_lowest_bit(coverage) if coverage else length
        # After a phrase that leaves a gap, the jump back to the gap must be within the limit too.
        max_end = min(
            run_end,
            start + options.max_lengths[start],
            length if start == gap else gap + parameters.distortion_limit,
        )
        if abs(start - last.end) > parameters.distortion_limit:
            max_end = start
        other_future = future - graph.future[run_start, run_end] + graph.future[run_start, start]
        for end in range(start + 1, max_end + 1):
            if start > gap and sentence.rules[end - 1] >= blocking_rule:
                break
            if options.counts[start, end - start - 1] == 0:
                continue
            queue = (covered_count + end - start) & (len(graph.queued) - 1)
            candidate = graph.candidates[queue, graph.queued[queue]]
            candidate.hypothesis, candidate.start, candidate.extra_length, candidate.rank = (
                head,
                start,
                end - start - 1,
                0,
            )
            candidate.orientation = get_orientation(last, start, end)
            candidate.jump = -distortion_weight * f32(abs(start - last.end))
            # Distortion that is now certain is charged in advance (Moore and Quirk 2007).
            if start == gap:
                pending_distortion = find_lowest_bit(~(hypothesis.covered >> (end - gap)))
                candidate.next_orientation, candidate.next_start = (
                    DISCONTINUOUS if pending_distortion else MONOTONE,
                    end + pending_distortion,
                )
            else:
                pending_distortion = end - gap + end - start
                candidate.next_orientation, candidate.next_start = (
                    (SWAP, start - 1) if run_start < start else (DISCONTINUOUS, gap)
                )
            candidate.future = (
                other_future + graph.future[end, run_end] - distortion_weight * f32(pending_distortion)
            )
            enqueue_candidate(graph, options, queue, graph.queued[queue])
            graph.queued[queue] += 1
        if sentence.rules[start] == WALL:
            break
        if sentence.rules[start] == IN_ORDER:
            blocking_rule = IN_ORDER


@subroutine
def open_cubes(
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    graph: Graph,
    size: int,
    covered_count: int,
) -> None:
    """Prune the stack of `size` hypotheses, group the remaining ones, and queue their extensions."""
    for index in graph.stack[:size]:
        heap.push(graph.order, graph.hypotheses[index].estimated_total, index)
    kept_count = 0
    while graph.order[0] and kept_count < parameters.stack_size:
        graph.stack[kept_count] = heap.pop(graph.order)
        if (
            graph.hypotheses[graph.stack[kept_count]].estimated_total
            < graph.hypotheses[graph.stack[0]].estimated_total - parameters.beam
        ):
            break
        kept_count += 1
    graph.order[0] = 0
    clear_table(graph.states)
    for index in graph.stack[:kept_count]:
        hypothesis = graph.hypotheses[index]
        tail = claim_slot(graph.states, compute_group_key(hypothesis, options.options[hypothesis.option]))
        hypothesis.next_in_group = NONE
        if tail.value == NONE:
            _open_group(parameters, sentence, options, graph, index, covered_count)
        else:
            graph.hypotheses[tail.value].next_in_group = index
        tail.value = index
