"""The second step, done ahead of time: how translations change when their sources change in a given way.

For each pair A : B in the lexicon, each pair of their translations that keeps a stem is a rule. Applied to
a translation of C, it gives the solution of `A' : B' = C' : ?` that changes only the ends of C'.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.analogy.lexicon import Lexicon
from phrasewright.analogy.probes import (
    CROSS_LINGUAL,
    MAX_HEAD_LENGTH,
    MAX_PROBES,
    MIN_STEM_LENGTH,
    PROBE,
    fill_probes,
    hash_affixes,
)
from phrasewright.analogy.spellings import (
    SPACE,
    Letters,
    count_common_prefix,
    count_common_suffix,
    get_letters,
)
from phrasewright.kernels.arrays import Floats, Longs, Record, Records, are_in_range
from phrasewright.kernels.hashing import ABSENT, HashTable, claim_slot, create_hash_table, get_value
from phrasewright.kernels.jit import i64, inlined, kernel, subroutine

# `before` and `after` are the translations of the sources `a` and `b`. Across the languages, `a` is
# CROSS_LINGUAL, and the rule maps `b` to `after`. A head or tail is the letter count before or after the
# stem.
_FIELDS = [
    *((name, np.int32) for name in ("a", "b", "before", "after")),
    ("weight", np.float32),
    *((name, np.uint8) for name in ("old_head", "old_tail", "new_head", "new_tail")),
]
RULE = np.dtype(_FIELDS, align=True)
_RULE_STATISTICS = np.dtype(
    [*_FIELDS, ("key", np.int64), ("sum", np.float32), ("pairs", np.float32), ("example_score", np.float32)],
    align=True,
)
_MAX_RULES = 25_000
_ROWS_PER_SOURCE = 12
_MIN_WEIGHT = 0.002
_PRIOR_PAIRS = 3.0  # unseen pairs, for which a rule is taken to fail


class Rules(NamedTuple):
    """Affix rewrite rules, sorted by probe key."""

    keys: Longs  # of each rule's probe, ascending
    rules: Records  # RULE; those of one key come best first. `weight` is the share of pairs that obey one


class _RuleTable(NamedTuple):
    table: HashTable
    rows: Records  # _RULE_STATISTICS; the last row is the pending rule
    used: Longs  # [1]


def learn_rules(lexicon: Lexicon, counts: Floats) -> Rules:
    """Return the rules extracted from the sources of `lexicon` whose `counts` are not 0."""
    capacity = _ROWS_PER_SOURCE * len(counts) + 1000
    rule_table = _RuleTable(
        create_hash_table(capacity * 2 // 3), np.zeros(capacity + 1, _RULE_STATISTICS), np.zeros(1, np.int64)
    )
    _collect_rules(lexicon, counts, np.zeros(MAX_PROBES, PROBE), rule_table)
    rows = rule_table.rows[: rule_table.used[0]]
    _count_pairs(lexicon, counts, np.zeros(MAX_PROBES, PROBE), create_hash_table(len(rows) + 1), rows)
    rows["weight"] = rows["sum"] / (rows["pairs"] + _PRIOR_PAIRS)
    rows = rows[rows["weight"] >= _MIN_WEIGHT]
    rows = rows[np.argsort(-rows["sum"], kind="stable")[:_MAX_RULES]]
    rows = rows[np.lexsort((-rows["weight"], rows["key"]))]
    return Rules(rows["key"].copy(), rows[[name for name, _ in _FIELDS]].astype(RULE))


def are_valid_rules(rules: Rules, lexicon: Lexicon) -> bool:
    """Return whether the indices and affix lengths of `rules` are within the bounds of `lexicon`."""
    rows, sources, lengths = rules.rules, len(lexicon.suffix_order), np.diff(lexicon.targets.offsets)
    return bool(
        len(rules.keys) == len(rows)
        and are_in_range(rows["a"] - CROSS_LINGUAL, sources - CROSS_LINGUAL)
        and are_in_range(rows["b"], sources)
        and are_in_range(rows["before"], len(lengths))
        and are_in_range(rows["after"], len(lengths))
        and (np.maximum(rows["new_head"], rows["new_tail"]) <= lengths[rows["after"]]).all()
        and (np.maximum(rows["old_head"], rows["old_tail"]) <= lengths[rows["before"]])[rows["a"] >= 0].all()
    )


@kernel
def _collect_rules(lexicon: Lexicon, counts: Floats, probes: Records, rule_table: _RuleTable) -> None:
    rule = rule_table.rows[-1]
    for b in range(len(counts)):
        if not counts[b]:
            continue
        word = get_letters(lexicon.sources, b)
        word_probes = probes[: fill_probes(lexicon, word, probes)]
        for after in lexicon.entries[lexicon.starts[b] : lexicon.starts[b + 1]]:
            rule.b, rule.after, new = b, after.target, get_letters(lexicon.targets, after.target)
            for probe in word_probes:
                a = probe.neighbour
                if a == CROSS_LINGUAL or not counts[a]:
                    continue
                for before in lexicon.entries[lexicon.starts[a] : lexicon.starts[a + 1]]:
                    old, weight = get_letters(lexicon.targets, before.target), before.share * after.share
                    if weight >= _MIN_WEIGHT and _find_stem(lexicon.fold_table[:0], old, new, rule):
                        rule.a, rule.before, rule.key, rule.weight = a, before.target, probe.key, weight
                        rule.example_score = weight * np.log1p(min(counts[a], counts[b])) * min(probe.stem, 6)
                        _add_rule(rule_table, old, new)
            if after.target < len(lexicon.keys) and _find_stem(lexicon.fold_table, word, new, rule):
                rule.a, rule.before, rule.weight = CROSS_LINGUAL, after.target, after.share
                rule.example_score = after.share * np.log1p(counts[b]) * min(len(word), 8)
                for _ in range(2):  # once more with the stem's last letter as context
                    rule.key = hash_affixes(0, word, rule.old_head, len(word) - rule.old_tail)
                    _add_rule(rule_table, word, new)
                    rule.old_tail += 1
                    rule.new_tail += 1


@subroutine
def _find_stem(table: Letters, old: Letters, new: Letters, rule: Record) -> bool:
    """Set the affix lengths of `rule` for `old` and `new`; return whether their stem is long enough.

    The stem starts near the start of a word, or is a suffix of both.
    """
    stem = count_common_suffix(table, old, new)
    if stem < len(old) and stem < len(new) and stem <= 2 * MIN_STEM_LENGTH:
        stem = 0  # only a suffix
    old_head, new_head = len(old) - stem, len(new) - stem
    for i in range(len(old)):
        if i > MAX_HEAD_LENGTH and old[i - 1] != SPACE:
            continue
        for j in range(len(new)):
            if j > MAX_HEAD_LENGTH and new[j - 1] != SPACE:
                continue
            length = count_common_prefix(table, old[i:], new[j:])
            starts_words = (i == 0 or old[i - 1] == SPACE) and (j == 0 or new[j - 1] == SPACE)
            if length > stem and (starts_words or length > MIN_STEM_LENGTH + 1):
                stem, old_head, new_head = length, i, j
    rule.old_head, rule.old_tail = old_head, len(old) - old_head - stem
    rule.new_head, rule.new_tail = new_head, len(new) - new_head - stem
    shorter = min(len(old), len(new))
    return stem >= min(MIN_STEM_LENGTH, max(len(old), len(new))) and 5 * stem >= 2 * shorter


@subroutine
def _add_rule(rule_table: _RuleTable, old: Letters, new: Letters) -> None:
    """Count the pending rule of `rule_table`. Its highest-scoring pair becomes its example."""
    rule = rule_table.rows[-1]
    key = hash_affixes(rule.key, old, rule.old_head, len(old) - rule.old_tail)
    key = hash_affixes(key, new, rule.new_head, len(new) - rule.new_tail)
    row = i64(get_value(rule_table.table, key))
    if row == ABSENT:
        if rule_table.used[0] == len(rule_table.rows) - 1:
            return
        row = rule_table.used[0]
        claim_slot(rule_table.table, key).value = row
        rule_table.used[0] += 1
    rule.sum = rule_table.rows[row].sum + rule.weight
    if rule.example_score > rule_table.rows[row].example_score:
        rule_table.rows[row] = rule
    rule_table.rows[row].sum = rule.sum


@kernel
def _count_pairs(lexicon: Lexicon, counts: Floats, probes: Records, table: HashTable, rows: Records) -> None:
    """Set `pairs` of each of `rows` to the number of occurrences of its probe."""
    for row in rows:
        claim_slot(table, row.key).value = 0
    for b in range(len(counts)):
        if counts[b]:
            for probe in probes[: fill_probes(lexicon, get_letters(lexicon.sources, b), probes)]:
                if (probe.neighbour == CROSS_LINGUAL or counts[probe.neighbour] > 0) and get_value(
                    table, probe.key
                ) != ABSENT:
                    claim_slot(table, probe.key).value += 1
    for row in rows:
        # A rule whose affixes are longer than any probe's can never apply.
        row.pairs = get_value(table, row.key) or np.inf


@inlined
def apply_rule(lexicon: Lexicon, rule: Record, text: Letters, output: Letters) -> int:
    """Write `text` rewritten by `rule` to `output`; return its length, or 0 if `rule` does not match."""
    new, head, tail = get_letters(lexicon.targets, rule.after), i64(rule.old_head), i64(rule.old_tail)
    stem = len(text) - head - tail
    if stem < MIN_STEM_LENGTH - 1 or rule.new_head + stem + rule.new_tail > len(output):
        return 0
    if rule.a != CROSS_LINGUAL:
        old = get_letters(lexicon.targets, rule.before)
        for index in range(-tail, head):
            if text[index] != old[index]:
                return 0
    length = 0
    for part in (new[: rule.new_head], text[head : head + stem], new[len(new) - rule.new_tail :]):
        for letter in part:
            output[length] = letter
            length += 1
    return length
