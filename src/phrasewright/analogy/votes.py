"""The third step: keep the solutions that the target vocabulary knows, with the votes for each."""

from phrasewright.analogy.candidate_buffer import (
    VOTE_UNIT,
    CandidateBuffer,
    add_candidate,
    compute_features,
    copy_letters,
    count_spaces,
    reset_votes,
)
from phrasewright.analogy.lexicon import Lexicon, find_lower_bound, find_source, get_min_word_count
from phrasewright.analogy.probes import CROSS_LINGUAL, fill_probes
from phrasewright.analogy.rules import Rules, apply_rule
from phrasewright.analogy.spellings import (
    SPACE,
    Letters,
    are_equal,
    get_letters,
    hash_folded,
)
from phrasewright.kernels.arrays import Floats, Record
from phrasewright.kernels.jit import i64, inlined, kernel, subroutine

NO_RULE, COMPOUND = -1, -2  # for a compound, `neighbour` and `translation` are the two parts
_MIN_PART_LENGTH, _MAX_LINKER_LENGTH, _ENTRIES_PER_PART = 3, 2, 2
_MIN_VOTE = 0.0002
_MIN_RELATIVE_SCORE = 0.001
_STEM_WEIGHTS = (
    0.0,
    0.0,
    0.1,
    0.15,
    0.4,
    0.75,
    1.0,
)  # by the length of a stem; short ones are shared by chance


@kernel
def collect_candidates(
    lexicon: Lexicon, rules: Rules, affix_counts: Floats, word: Letters, buffer: CandidateBuffer
) -> tuple[int, int]:
    """Fill `buffer` with the candidates of `word`; return their count and its source index, or -1."""
    copy_letters(word, buffer.texts[-1])
    pending = buffer.candidates[-1]
    pending.length, pending.count = len(word), get_min_word_count(lexicon, word)
    reset_votes(pending)
    pending.rule = pending.neighbour = pending.translation = NO_RULE
    count = add_candidate(buffer, i64(0))
    for probe in buffer.probes[: fill_probes(lexicon, word, buffer.probes)]:
        pending.neighbour = probe.neighbour
        reset_votes(pending)
        if probe.neighbour == CROSS_LINGUAL:
            count = _add_cross_lingual_candidates(lexicon, rules, word, probe, buffer, count)
        else:
            count = _add_neighbour_candidates(lexicon, rules, word, probe, buffer, count)
    count = _add_compound_candidates(lexicon, word, buffer, count)
    compute_features(lexicon, affix_counts, word, buffer, count)
    return count, find_source(lexicon, word)


@inlined
def _get_stem_weight(stem: int) -> float:
    return _STEM_WEIGHTS[min(stem, len(_STEM_WEIGHTS) - 1)]


@subroutine
def _add_cross_lingual_candidates(
    lexicon: Lexicon, rules: Rules, word: Letters, probe: Record, buffer: CandidateBuffer, count: int
) -> int:
    pending, output = buffer.candidates[-1], buffer.texts[-1]
    for index in range(find_lower_bound(rules.keys, probe.key), len(rules.keys)):
        if rules.keys[index] != probe.key:
            break
        length = apply_rule(lexicon, rules.rules[index], word, output)
        key = hash_folded(lexicon.fold_table, output[:length])
        for target in range(find_lower_bound(lexicon.keys, key), len(lexicon.keys)):
            if lexicon.keys[target] != key:
                break
            text = get_letters(lexicon.targets, target)
            copy_letters(text, output)
            pending.length, pending.count, pending.rule = len(text), lexicon.counts[target], index
            pending.spelling = pending.best = rules.rules[index].weight * _get_stem_weight(probe.stem + 1)
            if pending.count > 0:
                count = add_candidate(buffer, count)
    return count


@subroutine
def _add_neighbour_candidates(
    lexicon: Lexicon, rules: Rules, word: Letters, probe: Record, buffer: CandidateBuffer, count: int
) -> int:
    pending, output, first = buffer.candidates[-1], buffer.texts[-1], find_lower_bound(rules.keys, probe.key)
    longer = max(len(word), len(get_letters(lexicon.sources, probe.neighbour)))
    pending.stem = probe.stem / longer
    for entry in lexicon.entries[lexicon.starts[probe.neighbour] : lexicon.starts[probe.neighbour + 1]]:
        text, weight = get_letters(lexicon.targets, entry.target), entry.share * _get_stem_weight(probe.stem)
        pending.translation, pending.relative_score, pending.rewritten, changes = entry.target, 0, 0, 0.0
        for index in range(first, len(rules.keys)):
            pending.votes = pending.best = weight * rules.rules[index].weight
            if rules.keys[index] != probe.key or pending.votes < _MIN_VOTE:
                break
            pending.length, pending.rule = apply_rule(lexicon, rules.rules[index], text, output), index
            if pending.length:
                pending.count = get_min_word_count(lexicon, output[: pending.length])
                if pending.count > 0:
                    pending.changed = 0 if are_equal(text, output[: pending.length]) else pending.votes
                    changes += pending.changed
                    count = add_candidate(buffer, count)
        # A change that no other pair shows still leaves the neighbour's own translation.
        pending.relative_score = (
            0 if probe.by_end else (entry.share if pending.stem == 1 else weight) * pending.stem**4
        )
        if pending.relative_score >= _MIN_RELATIVE_SCORE:
            copy_letters(text, output)
            pending.length, pending.count, pending.rule = (
                len(text),
                get_min_word_count(lexicon, text),
                NO_RULE,
            )
            pending.changed, pending.rewritten = 0, changes
            pending.votes, pending.best = 0, pending.relative_score * _MIN_VOTE / 2
            count = add_candidate(buffer, count)
    return count


@subroutine
def _add_compound_candidates(lexicon: Lexicon, word: Letters, buffer: CandidateBuffer, count: int) -> int:
    """Add candidates for the splits of `word` into two known words; return the new `count`.

    A linking element may separate the parts, as in Hochzeit-s-kuss.
    """
    pending = buffer.candidates[-1]
    reset_votes(pending)
    for split in range(_MIN_PART_LENGTH, 0 if count_spaces(word) else len(word) - _MIN_PART_LENGTH + 1):
        last = find_source(lexicon, word[split:])
        for end in range(max(split - _MAX_LINKER_LENGTH, _MIN_PART_LENGTH), split + 1 if last >= 0 else 0):
            first = find_source(lexicon, word[:end])
            if first >= 0:
                pending.rule, pending.neighbour, pending.translation = COMPOUND, first, last
                weight = (
                    _get_stem_weight(end + 1)
                    * _get_stem_weight(len(word) - split + 1)
                    / (1 + split - end) ** 2
                )
                for left in _get_top_entries(lexicon, first):
                    for right in _get_top_entries(lexicon, last):
                        entries = lexicon.entries[left], lexicon.entries[right]
                        pending.best = weight * entries[0].share * entries[1].share
                        count = _add_joined_candidates(
                            lexicon, entries[0].target, entries[1].target, buffer, count
                        )
    return count


@inlined
def _get_top_entries(lexicon: Lexicon, source: int) -> range:
    first = i64(lexicon.starts[source])
    return range(first, min(first + _ENTRIES_PER_PART, lexicon.starts[source + 1]))


@subroutine
def _add_joined_candidates(
    lexicon: Lexicon, left: int, right: int, buffer: CandidateBuffer, count: int
) -> int:
    """Add targets `left` and `right` as one word, as two, and swapped; return the new `count`."""
    pending, output = buffer.candidates[-1], buffer.texts[-1]
    for gap, is_swapped in ((0, False), (1, False), (1, True)):
        first = get_letters(lexicon.targets, right if is_swapped else left)
        last = get_letters(lexicon.targets, left if is_swapped else right)
        pending.length = len(first) + gap + len(last)
        if pending.length <= len(output) and pending.best >= VOTE_UNIT:
            copy_letters(first, output)
            output[len(first)] = SPACE
            copy_letters(last, output[len(first) + gap :])
            pending.count = get_min_word_count(lexicon, output[: pending.length])
            pending.compound, pending.compound_swapped = (
                pending.best * (not is_swapped),
                pending.best * is_swapped,
            )
            if pending.count > 0:
                count = add_candidate(buffer, count)
    return count
