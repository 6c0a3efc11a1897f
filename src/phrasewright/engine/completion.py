"""Complete a translation that a translator has partly typed (Foster et al. 1997; Green et al. 2014).

The typed words are aligned to the source, and the uncovered source words are decoded after them. So any
prefix can be continued, including one that the engine cannot produce.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import numpy as np

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.linking import MAX_LINKED_LENGTH, compute_signature_ids
from phrasewright.backends.phrase.backend import PhraseBackend
from phrasewright.backends.phrase.decoder.context import NO_FLOOR
from phrasewright.backends.phrase.inspection import list_options
from phrasewright.corpus.vocabulary import UNKNOWN
from phrasewright.engine.pipeline import Pipeline
from phrasewright.kernels.arrays import Flags
from phrasewright.segments.language import Language
from phrasewright.segments.options import OptionWord, TranslationOption, get_word_id
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.text.markup import Element
from phrasewright.text.message_format import has_structure
from phrasewright.text.signatures import Movement, compute_signature
from phrasewright.text.tokens import Token, TokenKind, is_unspaced

_CONTEXT_LENGTH = 6  # typed words that the models condition on
_NEEDS_NO_SPACE, _MAX_TAG_LENGTH = re.compile(r"(\s|<\w[^<>]*(?<!/)>)\Z"), 200
_MATCHING_TOKEN_EVIDENCE, _MIN_EVIDENCE = 10.0, 0.02
_POSITION_DECAY = 0.97  # factor on a link's evidence, per source index
_MAX_EVIDENCE_RATIO = 5  # between a word's best link and any fallback link
_MAX_LOOKAHEAD = 3  # source tokens past the covered ones that a function word may link to


def complete_translation(pipeline: Pipeline[PhraseBackend], source: str, typed: str) -> str:
    """Return the text to append to `typed` to translate `source`.

    It completes the last word of `typed`, unless a space follows that word.
    """
    draft = pipeline.translate([source])[0].text
    if draft.startswith(typed.lstrip()):
        return draft[len(typed.lstrip()) :]
    if suffix := _complete_protected_token(pipeline.model.source.tokenizer.tokenize(source), typed):
        return suffix + complete_translation(pipeline, source, typed + suffix)
    if has_structure(source):
        return ""  # the search would translate the keywords of the message's syntax
    segment, tokens = pipeline.preprocess(source), pipeline.model.target.tokenize_words(typed)
    if not (0 < len(segment.tokens) <= MAX_LINKED_LENGTH and 0 < len(tokens) <= MAX_LINKED_LENGTH):
        return ""
    [segment], last_token = pipeline.backend.add_options(pipeline.build_requests([source])), tokens[-1]
    if (
        last_token.end == len(typed)
        and last_token.kind is TokenKind.WORD
        and not is_unspaced(last_token.text)
    ):
        expected = (
            _decode_continuation(pipeline, segment, typed[: last_token.start]) if len(tokens) > 1 else draft
        )
        words = _iter_candidate_words(pipeline, segment, expected)
        suffix = next(
            (
                word[len(last_token.text) :]
                for word in words
                if word.lower().startswith(last_token.text.lower())
            ),
            "",
        )
    continuation = suffix + _decode_continuation(pipeline, segment, typed + suffix)
    return continuation.lstrip() if _NEEDS_NO_SPACE.search(typed[-_MAX_TAG_LENGTH:]) else continuation


def _complete_protected_token(source: Sequence[Token], typed: str) -> str:
    """Return the rest of the `source` number, placeholder or tag that `typed` ends within, or ""."""
    for token, count in Counter(token.text for token in source if token.kind >= TokenKind.NUMBER).items():
        for prefix_length in (
            range(min(len(token), _MAX_TAG_LENGTH) - 1, 0, -1) if typed.count(token) < count else ()
        ):
            is_within_another = token[0].isalnum() and typed[:-prefix_length][-1:].isalnum()
            if typed.endswith(token[:prefix_length]) and not (
                is_within_another or token[:prefix_length].isalpha()
            ):
                return token[prefix_length:]
    return ""


def _iter_candidate_words(
    pipeline: Pipeline[PhraseBackend], segment: SourceSegment, expected: str
) -> Iterator[str]:
    """Yield candidates for a partly typed word, most probable first, starting with those of `expected`."""
    target = pipeline.model.target
    yield from (token.text for token in target.tokenize_words(expected))
    yield from (word.text for option in segment.options for word in option.words)
    options = chain.from_iterable(list_options(pipeline.backend, [word]) for word in set(segment.word_ids))
    for option in sorted(options, key=lambda option: -option.probability):
        yield from (word for word in option.target.split(" ") if word in target.vocabulary.ids)
    yield from (token.text for token in segment.tokens)
    yield from target.vocabulary.ids


def _decode_continuation(pipeline: Pipeline[PhraseBackend], segment: SourceSegment, typed: str) -> str:
    """Return the translation of the tokens of `segment` that `typed` does not cover."""
    language = pipeline.model.target
    typed_segment = preprocess(typed, language, language)
    covered = _find_covered_tokens(pipeline, segment, typed_segment)
    edge_tags = (
        typed_segment.markup.opening + typed_segment.markup.closing
    )  # the tags there are not among its tokens
    covered.update(
        index
        for index, token in enumerate(segment.tokens)
        if token.kind is TokenKind.TAG and token.text in edge_tags
    )
    for option in segment.options:  # the translator completes a partly typed term
        if option.is_binding and not covered.isdisjoint(range(option.start, option.end)):
            covered.update(range(option.start, option.end))
    uncovered = [index for index in range(len(segment.tokens)) if index not in covered]
    words = tuple(
        OptionWord(
            word
            if word != UNKNOWN and token.kind < TokenKind.NUMBER
            else get_word_id(token.text, language.vocabulary),
            1,
            NO_FLOOR,
            token.text,
        )
        for token, word in zip(
            typed_segment.tokens[-_CONTEXT_LENGTH:], typed_segment.word_ids[-_CONTEXT_LENGTH:], strict=True
        )
    )
    prefix_option = TranslationOption(
        0, 1, words, "typed", 0.0, pipeline.model.arrays.rare_reordering.tolist(), ""
    )
    prefix_index = max(
        (index for index in covered if not uncovered or index < uncovered[0]), default=min(covered, default=0)
    )
    remainder = _build_remainder(segment, [prefix_index, *uncovered], prefix_option, typed)
    [[hypothesis]] = pipeline.backend.decode_segments([remainder])
    translation = pipeline.postprocess(remainder, hypothesis)
    return translation.text[translation.phrases[0].target_span[1] :]


def _find_covered_tokens(
    pipeline: Pipeline[PhraseBackend], segment: SourceSegment, typed: SourceSegment
) -> set[int]:
    """Return the indices in `segment` that `typed` translates, by competitive linking (Melamed 2000)."""
    model, (source_signatures, typed_signatures) = (
        pipeline.model,
        compute_signature_ids(segment.tokens, typed.tokens),
    )
    is_function_word = (
        _flag_function_words(segment.tokens, model.source),
        _flag_function_words(typed.tokens, model.target),
    )
    evidence = pipeline.adaptation.linker.compute_evidence(segment, typed)
    evidence = np.where(
        source_signatures[:, None] | typed_signatures,
        _MATCHING_TOKEN_EVIDENCE * (source_signatures[:, None] == typed_signatures),
        evidence,
    )
    covered: set[int] = set()

    def link_word(word: int, source_end: int) -> None:
        # The decay breaks ties in favour of the earliest token.
        scores = {
            index: evidence[index, word] * _POSITION_DECAY**index
            for index in range(source_end)
            if evidence[index, word] > _MIN_EVIDENCE
        }
        available = {
            index: score
            for index, score in scores.items()
            if index not in covered and score > max(scores.values()) / _MAX_EVIDENCE_RATIO
        }
        covered.update(sorted(available, key=available.__getitem__)[-1:])

    words = sorted(np.flatnonzero(~is_function_word[1]).tolist(), key=lambda word: -evidence[:, word].max())
    for word in words:
        link_word(word, len(source_signatures))
        if not typed_signatures[word] and evidence[:, word].max() <= _MIN_EVIDENCE:
            covered.update(
                [
                    index
                    for index in range(len(source_signatures))
                    if not (index in covered or is_function_word[0][index] or source_signatures[index])
                ][:1]
            )
    last_covered = max(covered, default=-1)
    for word in np.flatnonzero(is_function_word[1]).tolist():
        link_word(word, min(max(covered, default=-1) + _MAX_LOOKAHEAD, len(source_signatures) - 1))
    # An unlinked function word directly before a covered token is covered too.
    for index in range(last_covered - 1, -1, -1):
        if is_function_word[0][index] and index + 1 in covered:
            covered.add(index)
    return covered - _find_pending_negators(model, segment, typed)


def _find_pending_negators(model: Lexicon, segment: SourceSegment, typed: SourceSegment) -> set[int]:
    """Return the token indices of the source negations that outnumber the negative words in `typed`."""
    if not model.target.negation_lexicon.is_complete:
        return set()
    source, target = (
        language.negation_lexicon.find_negations([token.text for token in side.tokens])
        for language, side in ((model.source, segment), (model.target, typed))
    )
    required = [negation for negation in source if negation.is_required]
    return {index for negation in required[len(target) :] for index in negation.indices}


def _flag_function_words(tokens: Sequence[Token], language: Language) -> Flags:
    """Return, for each of `tokens`, whether it has no signature and is not a content word."""
    return np.array(
        [
            not (compute_signature(token.text, token.kind) or language.is_content_word(token.text))
            for token in tokens
        ]
    )


def _build_remainder(
    segment: SourceSegment, kept: Sequence[int], prefix_option: TranslationOption, typed: str
) -> SourceSegment:
    """Return a segment of the tokens at the `kept` indices. The first one represents all of `typed`."""
    is_uncovered = [False] * len(segment.tokens)
    for index in kept[1:]:
        is_uncovered[index] = True
    new_indices = list(accumulate(is_uncovered, initial=1))  # of each token, among the kept ones

    def map_offsets(offsets: Sequence[int]) -> list[int]:
        return sorted({0, len(kept)} | {new_indices[index] for index in offsets if new_indices[index] > 1})

    def map_element(original: Element) -> Element:
        children = [map_element(child) for child in original.children if child.closing not in typed]
        if original.opening and original.opening in typed:
            return Element("", original.closing, 0, new_indices[original.end], children)
        return Element(
            original.opening,
            original.closing,
            new_indices[original.first],
            new_indices[original.end],
            children,
        )

    markup = map_element(segment.markup)
    markup.opening, markup.first = "", 0
    if markup.closing.strip() and markup.closing.strip() in typed:
        markup.closing = ""
    options = [
        option.shift_span(new_indices[option.start])
        for option in segment.options
        if all(is_uncovered[option.start : option.end])
    ]
    return SourceSegment(
        text=segment.text,
        tokens=[segment.tokens[index] for index in kept],
        gaps=["", *(segment.gaps[index] for index in kept[1:])],
        word_ids=[segment.word_ids[index] for index in kept],
        copy_ids=[segment.copy_ids[index] for index in kept],
        movement_rules=[Movement.WALL, *(segment.movement_rules[index] for index in kept[1:])],
        recasings={
            new_indices[index]: recase for index, recase in segment.recasings.items() if is_uncovered[index]
        },
        line_offsets=map_offsets(segment.line_offsets),
        piece_offsets=map_offsets(segment.piece_offsets),
        markup=markup,
        options=[prefix_option, *options],
        original_spellings={
            new_indices[index]: text
            for index, text in segment.original_spellings.items()
            if is_uncovered[index]
        },
    )
