"""Construction of translation options, with the scores that do not depend on the preceding words."""

from phrasewright.backends.phrase.decoder.context import (
    NO_FLOOR,
    ScoringCache,
    compute_weighted_score,
    get_empty_context,
    score_phrase,
)
from phrasewright.backends.phrase.decoder.features import (
    BACKWARD,
    FORWARD,
    ORDER_MODEL,
    PASSED_OVER_WORDS,
    PHRASES,
    UNKNOWN_WORDS,
    UNLIKELY_SENSE,
    WORD_SENSE,
    WORDS,
)
from phrasewright.backends.phrase.decoder.model import Models
from phrasewright.backends.phrase.decoder.options import (
    COPY,
    FIRST_PROVIDED,
    Options,
    Sentence,
    get_word_span,
)
from phrasewright.backends.phrase.feedforward.order import OFF, ONTO, SKIPPED, classify_jump, score_jump
from phrasewright.backends.phrase.senses.model import NO_CHOICE, OTHER
from phrasewright.backends.phrase.table.table import (
    MONOTONE,
    ORIENTATIONS,
    PROFILE,
    REORDERING,
    SCORES,
    PhraseTable,
)
from phrasewright.kernels.arrays import Floats, Record, Records
from phrasewright.kernels.intrinsics import find_lowest_bit
from phrasewright.kernels.jit import f32, inlined, subroutine

_SCORE_COUNT, _PROFILE_WIDTH, _REORDERING_COUNT, _ORIENTATION_COUNT = (
    len(SCORES),
    len(PROFILE),
    len(REORDERING),
    len(ORIENTATIONS),
)


@inlined
def get_reordering_score(models: Models, sentence: Sentence, entry: int, column: int) -> float:
    """Return the reordering score in `column` of `entry`, which is a table entry, copy or provided option."""
    if entry >= 0:
        return models.table.profiles[models.table.entries[entry].profile, column]
    if entry == COPY:
        return models.rare_reordering[column]
    return sentence.provided[FIRST_PROVIDED - entry].reordering[column]


@inlined
def add_local_features(table: PhraseTable, sentence: Sentence, option: Record, features: Floats) -> None:
    """Add the context-free features of `option` to `features`. Keep in sync with `build_option`."""
    features[WORDS] += option.length
    features[PHRASES] += 1
    features[ORDER_MODEL] += option.jumps
    features[PASSED_OVER_WORDS] += option.skip_score
    features[WORD_SENSE] += option.sense
    features[UNLIKELY_SENSE] += option.unlikely_sense
    if option.entry == COPY:
        features[UNKNOWN_WORDS] += 1
    elif option.entry <= FIRST_PROVIDED:
        provided = sentence.provided[FIRST_PROVIDED - option.entry]
        features[provided.feature] += provided.score_bonus
        features[UNKNOWN_WORDS] += provided.unknown_count
    else:
        entry = table.entries[option.entry]
        for column in range(_SCORE_COUNT):
            features[column] += entry.scores[column]
        for column in range(_REORDERING_COUNT, _PROFILE_WIDTH):
            features[BACKWARD + column] += table.profiles[entry.profile, column]


@inlined
def _fill_from_entry(table: PhraseTable, weights: Floats, option: Record, words: Records) -> None:
    entry = table.entries[option.entry]
    shape, profile = table.shapes[entry.shape], table.profiles[entry.profile]
    option.length = shape[0]
    score = f32(0)
    for column in range(_SCORE_COUNT):
        score += weights[column] * entry.scores[column]
    for column in range(_REORDERING_COUNT, _PROFILE_WIDTH):
        score += weights[BACKWARD + column] * profile[column]
    option.score = score
    for position in range(option.length):
        target = words[option.word_offset + position]
        target.word, target.links = table.words[entry.target + position], shape[1 + position]
        target.floor = NO_FLOOR


@inlined
def _fill_from_provided(sentence: Sentence, weights: Floats, option: Record, words: Records) -> None:
    provided = sentence.provided[FIRST_PROVIDED - option.entry]
    option.length = provided.length
    option.score = weights[provided.feature] * provided.score_bonus + weights[UNKNOWN_WORDS] * f32(
        provided.unknown_count
    )
    for position in range(option.length):
        words[option.word_offset + position] = sentence.provided_words[provided.word_offset + position]


@inlined
def _fill_from_copy(sentence: Sentence, weights: Floats, option: Record, words: Records) -> None:
    option.length, option.score = 1, weights[UNKNOWN_WORDS]
    target = words[option.word_offset]
    target.word, target.links, target.floor = sentence.copies[option.start], 1, NO_FLOOR


@inlined
def _assign_anchors(words: Records, option: Record) -> None:
    """Anchor each of `words` at its first link. An unlinked word takes the next anchor, or else the last."""
    anchor = 0
    for target in words:
        if target.links:
            anchor = find_lowest_bit(target.links)
    for position in range(len(words) - 1, -1, -1):
        if words[position].links:
            anchor = find_lowest_bit(words[position].links)
        words[position].anchor = min(option.start + anchor, option.end - 1)


@inlined
def _score_senses(senses: Records, words: Records, option: Record) -> None:
    for position in range(option.start, option.end):
        sense, choice = senses[position], OTHER
        if sense.choices[0] == NO_CHOICE:
            continue
        for target in words:
            if target.links >> (position - option.start) & 1:
                for candidate in range(choice):
                    if sense.choices[candidate] == target.word:
                        choice = candidate
                        break
        option.sense += sense.log_ratios[choice]
        option.unlikely_sense += sense.penalties[choice]


@inlined
def _score_anchor_order(log_probabilities: Floats, words: Records, option: Record) -> None:
    option.first_anchor = option.last_anchor = words[0].anchor
    option.jumps = option.skip_score = anchor_mask = 0
    for target in words:
        # The word order within a provided option comes from the user's text, so it is not scored.
        if target.anchor != option.last_anchor and option.entry > FIRST_PROVIDED:
            option.jumps += score_jump(log_probabilities, option.last_anchor, target.anchor)
        option.last_anchor = target.anchor
        anchor_mask |= 1 << (target.anchor - option.start)
    for position in range(option.start, option.end):
        if not anchor_mask >> (position - option.start) & 1:
            option.skip_score += log_probabilities[1 + position, OFF + SKIPPED]


@subroutine
def build_option(
    models: Models,
    cache: ScoringCache,
    weights: Floats,
    sentence: Sentence,
    options: Options,
    span: tuple[int, int],
    entry: int,
) -> None:
    """Build and score the option for `entry` over `span` in the first unused slot of `options`."""
    option = options.options[options.used[0]]
    option.start, option.end, option.word_offset, option.entry = span[0], span[1], options.used[1], entry
    option.sense = option.unlikely_sense = 0
    if entry >= 0:
        _fill_from_entry(models.table, weights, option, options.words)
        if len(sentence.senses):
            _score_senses(sentence.senses, options.words[get_word_span(option)], option)
    elif entry == COPY:
        _fill_from_copy(sentence, weights, option, options.words)
    else:
        _fill_from_provided(sentence, weights, option, options.words)
    _assign_anchors(options.words[get_word_span(option)], option)
    option.score += weights[PHRASES] + weights[WORDS] * f32(option.length)
    option.score += weights[WORD_SENSE] * option.sense + weights[UNLIKELY_SENSE] * option.unlikely_sense
    for orientation in range(_ORIENTATION_COUNT):
        option.backward[orientation] = weights[BACKWARD + orientation] * get_reordering_score(
            models, sentence, entry, orientation
        )
        option.forward[orientation] = weights[FORWARD + orientation] * get_reordering_score(
            models, sentence, entry, _ORIENTATION_COUNT + orientation
        )
    if len(models.order_model.bias):
        _score_anchor_order(cache.order, options.words[get_word_span(option)], option)
        option.score += weights[ORDER_MODEL] * option.jumps + weights[PASSED_OVER_WORDS] * option.skip_score
    scores, _ = score_phrase(models, cache, get_empty_context(models), options.words[get_word_span(option)])
    option.estimate = option.score + compute_weighted_score(scores, weights)
    option.monotone_estimate = option.estimate + option.backward[MONOTONE] + option.forward[MONOTONE]
    if len(models.order_model.bias):
        incoming, outgoing = (
            classify_jump(option.start - 1, option.first_anchor),
            classify_jump(option.last_anchor, option.end),
        )
        jump_score = (
            cache.order[1 + option.first_anchor, ONTO + incoming]
            + cache.order[1 + option.last_anchor, OFF + outgoing]
        )
        option.monotone_estimate += weights[ORDER_MODEL] * jump_score
