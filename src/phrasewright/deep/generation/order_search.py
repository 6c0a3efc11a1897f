"""Beam search for the order of a head and its dependents, and its training (after Bohnet et al. 2010).

Heads are taken from the leaves up, so each dependent is a finished phrase whose first and last words are
known. An order's score sums local features, of all pairs and of neighbouring pairs and triples, and global
ones, of the whole sequence. Each feature has a weight of its own for where it stands relative to the head.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.deep.learning.beam import insert_move
from phrasewright.kernels.arrays import Array, Flags, Floats, Ints, Longs
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import f32, i64, inlined, kernel, subroutine
from phrasewright.kernels.linear import Learner, add_feature, get_weight, hash_template, update_weights

SLOTS = ("a", "b", "c", "h")
LEADING_COLUMNS = ("first", "first_tag", "last", "last_tag", "rel", "upos", "role")
_FIRST, _LAST, _REL, _UPOS, _ROLE = 0, 2, 4, 5, 6
SIDE, SIBLINGS, NEIGHBOURS, TRIPLE, SEQUENCE = range(5)
UNCONSTRAINED = -1
_ANYWHERE, _LEFT, _ACROSS, _RIGHT = range(4)
_EDGE = -1  # the item before the first and after the last
_MAX_SEARCH_COST = (
    2_000_000  # the beam narrows so that its width times the cube of the items stays below this
)
_MAX_STEP = 0.01
_CACHE_ENTRY = np.dtype([("key", np.int64), ("score", np.float32)], align=True)
_CACHE_SIZE = 1 << 12


class Domains(NamedTuple):
    """Groups of items to order, dependents' groups before their heads'. Item 0 of each is the head."""

    table: Ints  # [rows, columns]; the last row is blank and the one before it is scratch
    offsets: Longs
    rows: Ints  # of each item
    predecessors: Ints  # the item of the same domain that must come earlier, or UNCONSTRAINED
    phrases: Ints  # the row of the phrase that each domain makes


class SearchState(NamedTuple):
    """The templates and scratch buffers of the order search."""

    templates: Ints
    family_offsets: Longs  # where each family's templates start
    values: Ints  # [slots * columns]
    pairs: Floats  # [items, items, 4]: the first somewhere before the second, by _ANYWHERE, _LEFT...
    orders: Ints  # [2, beam, items]: placed items, then the rest
    scores: Floats  # [2, beam]
    moves: Ints  # [beam, 2]: the hypothesis extended, and the position of the appended item
    is_placed: Flags
    successor: Ints  # in training, each item's gold successor
    cache: Array


def create_search_state(templates: list[Ints], domains: Domains, beam: int) -> SearchState:
    """Return search buffers sized for `domains` and the width `beam`, with `templates` by family."""
    items = int(np.diff(domains.offsets).max(initial=1))
    return SearchState(
        np.concatenate(templates),
        np.cumsum([0, *map(len, templates)]),
        np.zeros(len(SLOTS) * domains.table.shape[1], np.int32),
        np.zeros((items, items, 4), np.float32),
        np.zeros((2, beam, items), np.int32),
        np.zeros((2, beam), np.float32),
        np.zeros((beam, 2), np.int32),
        np.zeros(items, np.bool_),
        np.zeros(items + 1, np.int32),
        np.zeros(_CACHE_SIZE, _CACHE_ENTRY),
    )


@inlined
def _load_row(search: SearchState, table: Ints, slot: int, row: int) -> None:
    source, target = table[row], search.values[slot * table.shape[1] :]
    for column in range(len(source)):
        target[np.uint64(column)] = source[np.uint64(column)]


@inlined
def _load_items(search: SearchState, domains: Domains, domain: int, a: int, b: int, c: int) -> None:
    start = domains.offsets[domain]
    for slot, item in enumerate((a, b, c)):
        _load_row(search, domains.table, slot, -1 if item == _EDGE else domains.rows[start + item])


@inlined
def _load_sequence(search: SearchState, domains: Domains, domain: int, order: Ints) -> None:
    """Load the outer items of `order` into slots a and b, and hashes of it and its two sides into c."""
    table, start = domains.table, domains.offsets[domain]
    _load_items(search, domains, domain, i64(order[0]), i64(order[-1]), i64(_EDGE))
    relations = tags = roles = side = left = i64(1)
    for item in order:
        row = domains.rows[start + item]
        relations, tags = mix_hash(relations, table[row, _REL]), mix_hash(tags, table[row, _UPOS])
        roles, side = mix_hash(roles, table[row, _ROLE]), mix_hash(side, table[row, _REL])
        if item == 0:
            left, side = side, 1
    table[-2, _REL], table[-2, _UPOS], table[-2, _ROLE] = relations, tags, roles
    table[-2, _FIRST], table[-2, _LAST] = left, side
    _load_row(search, table, 2, -2)


@inlined
def _score_family(weights: Floats, search: SearchState, family: int, region: int) -> float:
    total = f32(0)
    for template in range(search.family_offsets[family], search.family_offsets[family + 1]):
        feature = hash_template(search.values, search.templates, template)
        total += get_weight(weights, feature) + get_weight(weights, feature + region)
    return total


@subroutine
def _score_pairs(weights: Floats, search: SearchState, domains: Domains, domain: int, size: int) -> None:
    pairs = search.pairs
    for a in range(size):
        for b in range(size):
            if a != b:
                family = _load_pair(search, domains, domain, a, b)
                anywhere = left = across = right = f32(0)
                for template in range(search.family_offsets[family], search.family_offsets[family + 1]):
                    feature = hash_template(search.values, search.templates, template)
                    anywhere += get_weight(weights, feature)
                    left += get_weight(weights, feature + _LEFT)
                    across += get_weight(weights, feature + _ACROSS)
                    right += get_weight(weights, feature + _RIGHT)
                if family == SIDE:
                    anywhere = right if a == 0 else left
                    left = across = right = f32(0)
                pairs[a, b, _ANYWHERE], pairs[a, b, _LEFT] = anywhere, left
                pairs[a, b, _ACROSS], pairs[a, b, _RIGHT] = across, right
    # Normalise by each pair's best order, so hypotheses covering different pairs are comparable.
    for a in range(size):
        for b in range(a):
            max_score = max(pairs[a, b, _ANYWHERE], pairs[b, a, _ANYWHERE])
            pairs[a, b, _ANYWHERE] -= max_score
            pairs[b, a, _ANYWHERE] -= max_score


@inlined
def _load_pair(search: SearchState, domains: Domains, domain: int, a: int, b: int) -> int:
    if a == 0 or b == 0:
        _load_items(search, domains, domain, a + b, i64(0), i64(_EDGE))
        return i64(SIDE)
    _load_items(search, domains, domain, a, b, i64(_EDGE))
    return i64(SIBLINGS)


@inlined
def _score_trigram(
    weights: Floats,
    search: SearchState,
    domains: Domains,
    domain: int,
    items: tuple[int, int, int],
    region: int,
) -> float:
    """Return the score of the last two `items` as neighbours plus that of all three."""
    a, b, c = items
    total = f32(0)
    for family in range(NEIGHBOURS, TRIPLE + 1):
        first, second, third = (a, b, c) if family == TRIPLE else (b, c, i64(_EDGE))
        key = mix_hash(
            mix_hash(mix_hash(mix_hash(0, domain << 8 | family << 4 | region), first), second), third
        )
        entry = search.cache[key & (_CACHE_SIZE - 1)]
        if entry.key != key:
            _load_items(search, domains, domain, first, second, third)
            entry.key, entry.score = key, _score_family(weights, search, family, region)
        total += entry.score
    return total


@inlined
def _get_item(order: Ints, position: int) -> int:
    return i64(order[position] if 0 <= position < len(order) else _EDGE)


@inlined
def _get_last_two_items(order: Ints, placed_count: int) -> tuple[int, int]:
    return _get_item(order, placed_count - 2), _get_item(order, placed_count - 1)


@inlined
def _is_blocked(search: SearchState, earlier: int) -> bool:
    return earlier != UNCONSTRAINED and not search.is_placed[earlier]


@inlined
def _compute_pair_gain(search: SearchState, order: Ints, placed_count: int, item: int) -> float:
    """Return the score that appending `item` to `order` adds through its pairs with all other items."""
    gain, region = f32(0), _RIGHT if search.is_placed[0] else _LEFT
    for position in range(placed_count - 1, -1, -1):
        if order[position] == 0:
            region = _ACROSS
        gain += search.pairs[order[position], item, region]
    for other in order[placed_count:]:
        if other != item:
            gain += search.pairs[item, other, _ANYWHERE]
    return gain


@inlined
def _apply_moves(search: SearchState, old: int, count: int, placed_count: int, size: int) -> None:
    for new in range(count):
        order, taken = search.orders[1 - old, new], search.moves[new, 1]
        for position in range(size):
            order[position] = search.orders[old, search.moves[new, 0], position]
        order[placed_count], order[taken] = order[taken], order[placed_count]


@subroutine
def _search_domain(
    weights: Floats, search: SearchState, domains: Domains, domain: int, cost: float, is_constrained: bool
) -> int:
    """Store complete orders of `domain`, best first, in buffer `(size + 1) % 2`, and return their count.

    Each incorrect successor adds `cost` to the score, for loss-augmented training.
    """
    start = domains.offsets[domain]
    size = domains.offsets[domain + 1] - start
    width = max(1, min(search.scores.shape[1], _MAX_SEARCH_COST // size**3))
    _load_row(search, domains.table, 3, domains.phrases[domain])
    _score_pairs(weights, search, domains, domain, size)
    for item in range(size):
        search.orders[0, 0, item] = item
    search.scores[0, 0], count = 0, 1
    for placed_count in range(size + 1):
        old, kept = placed_count % 2, 0
        for hypothesis in range(count):
            order = search.orders[old, hypothesis, :size]
            a, b = _get_last_two_items(order, placed_count)
            for position in range(size):
                search.is_placed[order[position]] = position < placed_count
            region = i64(_RIGHT if search.is_placed[0] else _LEFT)
            for position in range(placed_count, max(size, placed_count + 1)):
                item = _get_item(order, position)
                score = search.scores[old, hypothesis] + cost * (search.successor[b] != item)
                if item == _EDGE:
                    _load_sequence(search, domains, domain, order)
                    score += _score_family(weights, search, i64(SEQUENCE), i64(_LEFT))
                elif is_constrained and _is_blocked(search, domains.predecessors[start + item]):
                    continue
                else:
                    score += _compute_pair_gain(search, order, placed_count, item)
                score += _score_trigram(weights, search, domains, domain, (a, b, item), region)
                move = hypothesis, min(position, size - 1)
                kept = insert_move(search.scores[1 - old], search.moves, kept, width, f32(score), move)
        count = kept
        _apply_moves(search, old, count, min(placed_count, size - 1), size)
    return count


@inlined
def _set_boundary_words(domains: Domains, domain: int, order: Ints) -> None:
    """Copy the first and last words of `order` into the phrase row of `domain`."""
    table, start, phrase = domains.table, domains.offsets[domain], domains.phrases[domain]
    for column in range(2):
        table[phrase, _FIRST + column] = table[domains.rows[start + order[0]], _FIRST + column]
        table[phrase, _LAST + column] = table[domains.rows[start + order[-1]], _LAST + column]


@kernel
def order_domains(
    weights: Floats, search: SearchState, domains: Domains, orders: Ints, losses: Floats
) -> None:
    """Fill `orders[k]` with each domain's k-th best order, and `losses[k]` with its score deficit."""
    for domain in range(len(domains.phrases)):
        start, end = domains.offsets[domain], domains.offsets[domain + 1]
        count = _search_domain(weights, search, domains, domain, 0.0, True)
        buffer = (end - start + 1) % 2
        for rank in range(min(count, len(orders))):
            losses[rank, domain] = search.scores[buffer, 0] - search.scores[buffer, rank]
            for position in range(end - start):
                orders[rank, start + position] = search.orders[buffer, rank, position]
        _set_boundary_words(domains, domain, orders[0, start:end])


@kernel
def set_all_boundary_words(domains: Domains, orders: Ints) -> None:
    """Set the first and last words of every phrase of `domains` from `orders`."""
    for domain in range(len(domains.phrases)):
        _set_boundary_words(domains, domain, orders[domains.offsets[domain] : domains.offsets[domain + 1]])


@subroutine
def _accumulate_family(
    learner: Learner, search: SearchState, family: int, region: int, amount: float
) -> None:
    for template in range(search.family_offsets[family], search.family_offsets[family + 1]):
        feature = hash_template(search.values, search.templates, template)
        add_feature(learner, feature + region, amount)
        if family != SIDE:
            add_feature(learner, feature, amount)


@subroutine
def _accumulate_order(
    learner: Learner, search: SearchState, domains: Domains, domain: int, order: Ints, amount: float
) -> None:
    size, head = len(order), 0
    while order[head] != 0:
        head += 1
    for second in range(size + 1):
        a, b = _get_last_two_items(order, second)
        item = _get_item(order, second)
        region = i64(_RIGHT if second > head else _LEFT)
        _load_items(search, domains, domain, b, item, i64(_EDGE))
        _accumulate_family(learner, search, i64(NEIGHBOURS), region, amount)
        _load_items(search, domains, domain, a, b, item)
        _accumulate_family(learner, search, i64(TRIPLE), region, amount)
        for first in range(second if second < size else 0):
            family = _load_pair(search, domains, domain, i64(order[first]), item)
            _accumulate_family(learner, search, family, _ACROSS if first < head < second else region, amount)
    _load_sequence(search, domains, domain, order)
    _accumulate_family(learner, search, i64(SEQUENCE), i64(_LEFT), amount)


@kernel
def train_epoch(
    learner: Learner,
    search: SearchState,
    domains: Domains,
    gold_orders: Ints,
    schedule: Longs,
    is_constrained: Flags,
) -> None:
    """Update `learner` on the domains in `schedule`, ignoring hints where `is_constrained` is false."""
    for entry in search.cache:
        entry.key = 0
    for step, domain in enumerate(schedule):
        gold = gold_orders[domains.offsets[domain] : domains.offsets[domain + 1]]
        size = len(gold)
        search.successor[_EDGE] = gold[0]
        for position in range(size):
            search.successor[gold[position]] = _get_item(gold, position + 1)
        _search_domain(learner.weights, search, domains, domain, 1.0, is_constrained[step])
        prediction = search.orders[(size + 1) % 2, 0, :size]
        loss = f32(prediction[0] != gold[0])
        for position in range(size):
            loss += f32(search.successor[prediction[position]] != _get_item(prediction, position + 1))
        if loss:
            _accumulate_order(learner, search, domains, domain, gold, 1.0)
            _accumulate_order(learner, search, domains, domain, prediction, -1.0)
        update_weights(learner, loss, _MAX_STEP)
