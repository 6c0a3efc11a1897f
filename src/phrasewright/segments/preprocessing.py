"""Convert a segment of text to a `SourceSegment`."""

import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import normalize

from phrasewright.corpus.vocabulary import FIRST_WORD, PLACEHOLDER, UNKNOWN
from phrasewright.segments.language import Language
from phrasewright.segments.source import Recasing, SourceSegment
from phrasewright.segments.verbatim import find_verbatim_words
from phrasewright.settings.search import MAX_SENTENCE_LENGTH
from phrasewright.text.access_keys import BRACKETED_KEY_LANGUAGES, find_access_key_index, remove_access_key
from phrasewright.text.casing import (
    SENTENCE_ENDS,
    capitalise,
    is_all_caps,
    is_capitalised,
    to_lower,
    to_upper,
)
from phrasewright.text.counts import is_leading_count
from phrasewright.text.markup import Element, extract_tags, find_block_boundaries
from phrasewright.text.moses import classify_plain_token, unescape
from phrasewright.text.signatures import Movement, get_movement
from phrasewright.text.spacing import normalise_gap
from phrasewright.text.tokens import Token, TokenKind
from phrasewright.text.typography import fold_tokens

_LIFTED_TAG = re.compile(r"<[^<>]*>")
_LONE_CODE = re.compile(r"<x\d+/>")
_SPLIT_TOKEN = re.compile(r"[^ \t]+")


def preprocess(text: str, source: Language, target: Language) -> SourceSegment:
    """Return the `SourceSegment` of `text`, for translation from `source` to `target`.

    If `source is target`, `text` is a translation, and its punctuation is not folded.
    """
    tokens = source.tokenizer.tokenize(text)
    if tokens and "<" not in text:
        markup = Element(text[: tokens[0].start], text[tokens[-1].end :], 0, len(tokens))
    else:
        tokens, markup = extract_tags(text, tokens)
    lookup_tokens, original_spellings = tokens, dict[int, str]()
    if source is not target:
        tokens, original_spellings = fold_tokens(text, tokens)
        lookup_tokens = source.respell_tokens(text, tokens)
    gaps = list_gaps(text, tokens)
    boundaries = {0, len(tokens)} | find_block_boundaries(markup)
    if _has_layout(text):
        boundaries.update(index for index, gap in enumerate(gaps) if _has_layout(gap))
    line_offsets = sorted(boundaries)
    word_ids: list[int] = []
    recasings: dict[int, Recasing] = {}
    piece_offsets = [0]
    for start, end in pairwise(line_offsets):
        word_ids += source.encode(lookup_tokens[start:end])
        _look_up_case_variants(source, lookup_tokens[start:end], start, word_ids, recasings)
        piece_offsets += _split_long_line(tokens, start, end)
    if "<x" in text:
        _encode_lone_codes(tokens, word_ids)
    if "''" in text and "``" not in text and ",," not in text:  # it closes no quote, so it is copied
        word_ids = [
            UNKNOWN if token.text == "''" else word_id
            for token, word_id in zip(tokens, word_ids, strict=True)
        ]
    key_index = (
        _encode_access_key(source, target, tokens, word_ids, recasings)
        if "_" in text or "&" in text
        else None
    )
    verbatim_indices = find_verbatim_words(tokens, source, target) if source is not target else ()
    for index in verbatim_indices:
        word_ids[index] = UNKNOWN
        recasings.pop(index, None)
    get_target_id = target.vocabulary.ids.get
    copy_ids = [
        get_target_id(token.text, word_id if word_id < FIRST_WORD else UNKNOWN)
        for token, word_id in zip(tokens, word_ids, strict=True)
    ]
    movement_rules = [
        Movement.FREE if token.kind is TokenKind.WORD else get_movement(token.text, token.kind)
        for token in tokens
    ]
    segment = SourceSegment(
        text,
        tokens,
        gaps,
        word_ids,
        copy_ids,
        movement_rules,
        recasings,
        line_offsets,
        piece_offsets,
        markup,
        access_key_index=key_index,
        original_spellings=original_spellings,
        verbatim_indices=verbatim_indices,
    )
    return segment.mark_leading_count() if is_leading_count(tokens, target.base) else segment


def preprocess_tokenized(text: str, source: Language, target: Language) -> SourceSegment:
    """Return the `SourceSegment` of the tokenized `text`, split at spaces and unescaped as in Moses."""
    tokens = [
        Token(normalize("NFC", unescape(match[0])), *match.span(), classify_plain_token(match[0]))
        for match in _SPLIT_TOKEN.finditer(text)
    ]
    texts, token_count = [token.text for token in tokens], len(tokens)
    word_ids, copy_ids = source.vocabulary.encode(texts), target.vocabulary.encode(texts)
    line_offsets, piece_offsets = (
        ([0, token_count], [0, *_split_long_line(tokens, 0, token_count)]) if tokens else ([0], [0])
    )
    return SourceSegment(
        text,
        tokens,
        [" "] * token_count,
        word_ids,
        copy_ids,
        [Movement.FREE] * token_count,
        {},
        line_offsets,
        piece_offsets,
        Element("", "", 0, token_count),
    )


def list_gaps(text: str, tokens: Sequence[Token]) -> list[str]:
    """Return the white space before each of the `tokens` of `text`.

    Extracted tags are omitted. Line breaks, tabs and column separators are kept unchanged.
    """
    gaps = [text[left.end : right.start] for left, right in pairwise(tokens)]
    return [""] * bool(tokens) + [gap if gap == " " or not gap else _normalise_gap(gap) for gap in gaps]


def _normalise_gap(gap: str) -> str:
    gap = _LIFTED_TAG.sub("", gap)
    return gap if _has_layout(gap) else normalise_gap(gap)


def _has_layout(text: str) -> bool:
    """Return whether `text` has a line break, a tab or a column separator.

    Three spaces separate columns, as in a program's list of options. Two may be a typing error.
    """
    return "\n" in text or "\t" in text or "   " in text


def _look_up_case_variants(
    source: Language, tokens: Sequence[Token], start: int, word_ids: list[int], recasings: dict[int, Recasing]
) -> None:
    """Update `word_ids` and `recasings` for the `tokens` that the vocabulary has in another case.

    `start` is the index of the first token. A single upper-case word is probably a name or a code, so upper
    case is only removed from a whole line.
    """
    is_uppercase_line, sentence_starts = is_all_caps(tokens), list[int]()
    for index, token in enumerate(tokens, start=start):
        if is_uppercase_line and token.kind is TokenKind.WORD:
            title_id = source.vocabulary.ids.get(
                capitalise(to_lower(token.text, source.base), source.base), UNKNOWN
            )
            word_ids[index] = min(
                {word_ids[index], source.get_lowercase_id(token.text), title_id} - {UNKNOWN}, default=UNKNOWN
            )
            recasings[index] = to_upper
        elif word_ids[index] == UNKNOWN and is_capitalised(token.text):
            word_ids[index] = source.get_lowercase_id(token.text)
            sentence_starts = sentence_starts or source.find_sentence_starts(tokens)
            if index - start not in sentence_starts:
                recasings[index] = capitalise


def _encode_access_key(
    source: Language,
    target: Language,
    tokens: list[Token],
    word_ids: list[int],
    recasings: dict[int, Recasing],
) -> int | None:
    """Return the index of the token that has an access key, or None.

    A label's `Sa_ve` is encoded in `word_ids` as `Save`, unless the vocabulary has `Sa_ve`, whose
    translations show the position of the key.
    """
    if (key_index := find_access_key_index(tokens)) is None:
        return None
    plain_text = remove_access_key(tokens[key_index].text)
    plain_tokens = [
        token._replace(text=plain_text) if index == key_index else token for index, token in enumerate(tokens)
    ]
    plain_ids, plain_recasings = source.encode(plain_tokens), dict[int, Recasing]()
    _look_up_case_variants(source, plain_tokens, 0, plain_ids, plain_recasings)
    if plain_ids[key_index] == UNKNOWN:
        return None  # it may be a name in a program, such as `Py_buffer`
    if word_ids[key_index] == UNKNOWN or target.base in BRACKETED_KEY_LANGUAGES:
        word_ids[key_index] = plain_ids[key_index]
        if key_index in plain_recasings:
            recasings[key_index] = plain_recasings[key_index]
    return key_index


def _encode_lone_codes(tokens: Sequence[Token], word_ids: list[int]) -> None:
    """Set `word_ids` to PLACEHOLDER for each code such as `<x1/>`, usually a variable, image or field."""
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.TAG and _LONE_CODE.fullmatch(token.text):
            word_ids[index] = PLACEHOLDER


def _split_long_line(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    """Return the end offset of each piece of the line from `start` to `end`.

    A piece ends after a sentence if possible, else after a punctuation mark.
    """
    piece_offsets = []
    while end - start > MAX_SENTENCE_LENGTH:
        start = max(
            range(start + 1, start + MAX_SENTENCE_LENGTH + 1),
            key=lambda offset: (
                tokens[offset - 1].text in SENTENCE_ENDS,
                tokens[offset - 1].kind is TokenKind.MARK,
                offset,
            ),
        )
        piece_offsets.append(start)
    return [*piece_offsets, end]
