"""Collection of a sentence's table entries, provided options and copies, filtered by its term constraints."""

from phrasewright.backends.phrase.decoder.context import ScoringCache, encode_source
from phrasewright.backends.phrase.decoder.model import Models, SearchParameters
from phrasewright.backends.phrase.decoder.option_scoring import build_option
from phrasewright.backends.phrase.decoder.options import (
    COPY,
    FIRST_PROVIDED,
    START,
    Options,
    Sentence,
    get_word_span,
    has_words_at,
)
from phrasewright.kernels import heap
from phrasewright.kernels.arrays import Floats, Record, Records
from phrasewright.kernels.jit import i64, inlined, kernel, subroutine
from phrasewright.kernels.trie import NO_NODE, ROOT, find_child

_UNCONSTRAINED = -1


@inlined
def _contains_term(words: Records, term: Records, provided: Record) -> bool:
    """Return whether `words` contain `term`, anchored in the source span of `provided`."""
    for first in range(len(words) - len(term) + 1):
        is_same, is_anchored = True, False
        for offset, expected in enumerate(term):
            target = words[first + offset]
            is_same &= target.word == expected.word
            is_anchored |= provided.start <= target.anchor < provided.end
        if is_same and is_anchored:
            return True
    return False


@inlined
def _satisfies_constraints(sentence: Sentence, options: Options, option: Record) -> bool:
    position = i64(option.start)
    while position < option.end:
        if options.constraints[position] == _UNCONSTRAINED:
            position += 1
            continue
        constraint, is_satisfied = sentence.provided[options.constraints[position]], False
        if constraint.start < option.start or constraint.end > option.end:
            return False
        for provided in sentence.provided[options.constraints[position] :]:
            if provided.start != constraint.start:
                break
            if provided.is_constraint:
                term = sentence.provided_words[get_word_span(provided)]
                is_satisfied |= _contains_term(options.words[get_word_span(option)], term, provided)
        if not is_satisfied:
            return False
        position = i64(constraint.end)
    return True


@inlined
def _is_allowed(sentence: Sentence, options: Options) -> bool:
    """Return whether the option just built satisfies the constraints and occurs in any forced target."""
    option = options.options[options.used[0]]
    matches_target = len(sentence.forced_target) == 0
    for position in range(len(sentence.forced_target)):
        matches_target |= has_words_at(options.words[get_word_span(option)], sentence.forced_target, position)
    return matches_target and (
        len(sentence.provided) == 0 or _satisfies_constraints(sentence, options, option)
    )


@inlined
def _commit_option(options: Options) -> None:
    options.used[1] += options.options[options.used[0]].length
    options.used[0] += 1


@subroutine
def _try_option(
    models: Models,
    cache: ScoringCache,
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    span: tuple[int, int],
    entry: int,
) -> bool:
    for excluded in sentence.excluded_entries:
        if entry == excluded:
            return False
    build_option(models, cache, parameters.weights, sentence, options, span, entry)
    return _is_allowed(sentence, options)


@inlined
def _collect_entries(
    models: Models,
    cache: ScoringCache,
    parameters: SearchParameters,
    sentence: Sentence,
    options: Options,
    span: tuple[int, int],
    node: int,
) -> None:
    first = i64(models.table.nodes[node].entries)
    count = min(models.table.nodes[node + 1].entries - first, parameters.entries_read)
    first_option, may_copy = options.used[0], count == 0 or len(sentence.excluded_entries) > 0
    exceeds_limit = count > parameters.table_limit
    if exceeds_limit:
        for entry in range(first, first + count):
            if _try_option(models, cache, parameters, sentence, options, span, entry):
                heap.push(options.heap, options.options[options.used[0]].estimate, entry)
        count = min(options.heap[0], parameters.table_limit)
    for index in range(count):
        entry = heap.pop(options.heap) if exceeds_limit else first + index
        if _try_option(models, cache, parameters, sentence, options, span, entry):
            _commit_option(options)
    options.heap[0] = 0
    needs_copy = may_copy and span[1] == span[0] + 1 and options.used[0] == first_option
    if needs_copy and _try_option(models, cache, parameters, sentence, options, span, i64(COPY)):
        _commit_option(options)


@inlined
def _rank_span(options: Options, span: tuple[int, int], first: int) -> None:
    for option in range(first, options.used[0]):
        heap.push(options.heap, options.options[option].monotone_estimate, option)
    start, extra_length = span[0], span[1] - span[0] - 1
    options.counts[start, extra_length] = min(options.heap[0], options.ranked.shape[2])
    if options.counts[start, extra_length]:
        options.max_lengths[start] = extra_length + 1
    for rank in range(options.counts[start, extra_length]):
        options.ranked[start, extra_length, rank] = heap.pop(options.heap)
    options.heap[0] = 0


@inlined
def _begin_sentence(models: Models, cache: ScoringCache, sentence: Sentence, options: Options) -> None:
    encode_source(models, cache, sentence.words)
    options.used[0], options.used[1] = START + 1, 0
    options.constraints[: len(sentence.words)] = _UNCONSTRAINED
    for index in range(len(sentence.provided) - 1, -1, -1):
        if sentence.provided[index].is_constraint:
            options.constraints[sentence.provided[index].start : sentence.provided[index].end] = index


@subroutine
def collect_options(
    models: Models, cache: ScoringCache, parameters: SearchParameters, sentence: Sentence, options: Options
) -> None:
    """Fill `options` for `sentence` with the best entries and provided options of each span.

    A word that has no usable entry gets a copy option.
    """
    _begin_sentence(models, cache, sentence, options)
    provided_options, provided_index = sentence.provided, i64(0)
    for start in range(len(sentence.words)):
        node, options.max_lengths[start] = i64(ROOT), 0
        for end in range(start + 1, min(len(sentence.words), start + options.counts.shape[1]) + 1):
            first = options.used[0]
            if node != NO_NODE:
                node = find_child(models.table.nodes, node, sentence.words[end - 1])
            if node != NO_NODE:
                _collect_entries(models, cache, parameters, sentence, options, (start, end), node)
            elif provided_index == len(provided_options) or provided_options[provided_index].start > start:
                break
            while provided_index < len(provided_options) and (
                provided_options[provided_index].start,
                provided_options[provided_index].end,
            ) == (start, end):
                if _try_option(
                    models,
                    cache,
                    parameters,
                    sentence,
                    options,
                    (start, end),
                    FIRST_PROVIDED - provided_index,
                ):
                    _commit_option(options)
                provided_index += 1
            _rank_span(options, (start, end), first)


@kernel
def estimate_entries(
    models: Models,
    cache: ScoringCache,
    weights: Floats,
    options: Options,
    source: Sentence,
    first: int,
    estimates: Floats,
) -> None:
    """Fill `estimates` with the scores by which the table limit ranks the entries from `first` onwards."""
    _begin_sentence(models, cache, source, options)
    for index in range(len(estimates)):
        build_option(models, cache, weights, source, options, (i64(0), len(source.words)), first + index)
        estimates[index] = options.options[options.used[0]].estimate
