"""Convert a backend's target words to text, restoring casing, spacing, numbers and tags."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from phrasewright.corpus.vocabulary import ORDINAL
from phrasewright.segments.language import Language
from phrasewright.segments.options import TranslationOption
from phrasewright.segments.source import SourceSegment
from phrasewright.segments.style import Style
from phrasewright.text.access_keys import assign_access_key, extract_access_keys, get_access_key
from phrasewright.text.casing import (
    capitalise,
    find_sentence_starts,
    is_capitalised_by_default,
    iter_capitalisation_contexts,
    to_upper,
)
from phrasewright.text.inverted_marks import (
    INVERTED_MARKS,
    find_missing_openers,
    find_unclosed_openers,
    uses_inverted_marks,
)
from phrasewright.text.markup import find_block_boundaries, insert_tags
from phrasewright.text.moses import classify_plain_token, escape
from phrasewright.text.numbers_localiser import Conventions, Localiser
from phrasewright.text.quotes import QUOTES, unify_quote_styles
from phrasewright.text.spacing import Draft, SpacingModel
from phrasewright.text.tokens import TokenKind
from phrasewright.text.typography import TYPOGRAPHIC_MARKS, fold_punctuation

_PAIRED_MARKS = frozenset([*INVERTED_MARKS, *INVERTED_MARKS.values()])
_get_token_kind = lru_cache(1 << 16)(classify_plain_token)


class TargetWords(NamedTuple):
    """The words of one translation of a whole segment."""

    word_ids: list[int]
    anchors: list[int]  # the source token index of each word, or the nearest if it has no link
    is_linked: list[bool]
    is_copied: list[bool]
    line_offsets: list[int]  # the first word of each line of the source segment, then the word count
    options: list[tuple[int, TranslationOption]]  # the options used, each with its first word's index


class RenderedText(NamedTuple):
    """The text of a translation, and its division into tokens."""

    text: str
    tokens: list[str]
    prefixes: list[str]  # the white space and tags between each token and the previous one
    number_rules: dict[int, str]  # the localisation rule applied to each number, by token index

    def compute_token_offsets(self) -> list[int]:
        """Return the character offset of each token in `text`."""
        return list(accumulate(map(len, chain.from_iterable(zip(self.prefixes, self.tokens, strict=True)))))[
            ::2
        ]


def _restore_spellings(draft: Draft, segment: SourceSegment, output: TargetWords) -> None:
    """Give the source's typography to each token that equals its source token once both are folded.

    A translated quotation mark, and a dash for a hyphen between spaces, follow the memory instead.
    """
    for index, (text, origin) in enumerate(zip(draft.texts, draft.origins, strict=True)):
        if origin < 0 or fold_punctuation(text) != (folded := segment.tokens[origin].text):
            continue
        original = segment.original_spellings.get(origin, folded)
        follows_memory = text in QUOTES or (original in ("-", "--") and segment.gaps[origin])
        if output.is_copied[index] or not follows_memory:
            draft.texts[index] = original


def _pair_inverted_marks(
    draft: Draft, prefixes: list[str], segment: SourceSegment, output: TargetWords
) -> None:
    """Add each missing `¿` or `¡` to the `prefixes` of its clause, and erase each unclosed one."""
    # A completion cannot change the text that the user typed.
    typed_indices = {
        index
        for start, option in output.options
        if option.origin == "typed"
        for index in range(start, start + len(option.words))
    }
    for start, end in pairwise(output.line_offsets):
        line = Draft(draft.texts[start:end], draft.kinds[start:end], draft.origins[start:end])
        for index, opener in find_missing_openers(line, segment.tokens):
            if start + index not in typed_indices:
                prefixes[start + index] += opener
    if not any(token.text in INVERTED_MARKS.values() for token in segment.tokens):
        for index in set(find_unclosed_openers(draft.texts)) - typed_indices:
            draft.texts[index] = ""


class Postprocessor:
    """Renders target words in the style that was learned from the user's translations."""

    def __init__(self, target: Language, style: Style) -> None:
        self._target, self._unusual_capitals = target, set(map(tuple, style.unusual_capitals))
        self._quotes = style.quotes
        self._inverts_marks = uses_inverted_marks(target.base, target.vocabulary.ids)
        self._spacer, self._numbers = SpacingModel(style.spacing), Localiser(Conventions(**style.numbers))

    def render(self, segment: SourceSegment, output: TargetWords) -> RenderedText:
        """Return the text of `output`, the translation of `segment`, with case, spacing and tags restored."""
        if output.anchors == [1, 0] and not output.options and segment.has_leading_count:
            # The count's wall does not hold within one phrase of the table.
            output = output._replace(
                word_ids=output.word_ids[::-1],
                anchors=[0, 1],
                is_linked=output.is_linked[::-1],
                is_copied=output.is_copied[::-1],
            )
        draft = self._build_draft(segment, output)
        unify_quote_styles(draft, segment.tokens, self._quotes)
        key_letters = self._remove_access_keys(draft, segment, output)
        prefixes: list[str] = []
        for line_index, source_start in enumerate(segment.line_offsets[:-1]):
            start, end = output.line_offsets[line_index : line_index + 2]
            line_draft = Draft(draft.texts[start:end], draft.kinds[start:end], draft.origins[start:end])
            prefixes += self._spacer.predict_gaps(line_draft, segment.tokens, segment.gaps)
            prefixes[start] = segment.gaps[source_start]
            self._capitalise_sentences(line_draft, segment, source_start, output.is_copied[start:end])
            draft.texts[start:end] = line_draft.texts
        number_rules = self._localise_numbers(draft, prefixes, segment, output)
        if segment.original_spellings or not TYPOGRAPHIC_MARKS.isdisjoint(draft.texts):
            _restore_spellings(draft, segment, output)
        if segment.access_key_index is not None:
            key = get_access_key(segment.tokens[segment.access_key_index].text)
            assign_access_key(draft, segment.access_key_index, key, key_letters, self._target.base)
        for start, option in output.options:
            for index, word in enumerate(option.words, start):
                if word.gap is not None:
                    prefixes[index] = word.gap
        suffix = segment.markup.closing
        if segment.markup.children:
            # A word without a link is better outside emphasis, but must be inside its cell.
            origins = output.anchors if find_block_boundaries(segment.markup) else draft.origins
            prefixes, suffix = insert_tags(segment.markup, origins, prefixes)
        if self._inverts_marks and not _PAIRED_MARKS.isdisjoint(draft.texts):
            _pair_inverted_marks(draft, prefixes, segment, output)
        if not prefixes:
            return RenderedText(segment.markup.opening + suffix, [], [], {})
        prefixes[0] = segment.markup.opening + prefixes[0]
        return RenderedText(
            "".join(map(str.__add__, prefixes, draft.texts, strict=True)) + suffix,
            draft.texts,
            prefixes,
            number_rules,
        )

    def render_tokenized(self, segment: SourceSegment, output: TargetWords) -> RenderedText:
        """Return `output`, the translation of `segment`, as escaped tokens between spaces, as in Moses."""
        tokens = list(map(escape, self._build_draft(segment, output).texts))
        return RenderedText(
            " ".join(tokens), tokens, [" " if index else "" for index in range(len(tokens))], {}
        )

    def _build_draft(self, segment: SourceSegment, output: TargetWords) -> Draft:
        spellings, source_tokens = self._target.vocabulary.words, segment.tokens
        texts = [spellings[word] if word > 0 else "?" for word in output.word_ids]
        for start, option in output.options:
            texts[start : start + len(option.words)] = [word.text for word in option.words]
        kinds = list(map(_get_token_kind, texts))
        for index, is_copied in enumerate(output.is_copied):
            if is_copied:
                texts[index], _, _, kinds[index] = source_tokens[output.anchors[index]]
        origins = [
            anchor if is_linked else -1
            for anchor, is_linked in zip(output.anchors, output.is_linked, strict=True)
        ]
        if segment.recasings:
            recased_anchors = set()
            for index, anchor in enumerate(output.anchors):
                recase = segment.recasings.get(anchor)
                if (
                    recase
                    and not output.is_copied[index]
                    and (recase is to_upper or (output.is_linked[index] and anchor not in recased_anchors))
                ):
                    texts[index] = recase(texts[index], self._target.base)
                    recased_anchors.add(anchor)
        return Draft(texts, kinds, origins)

    def _remove_access_keys(
        self, draft: Draft, segment: SourceSegment, output: TargetWords
    ) -> dict[int, str]:
        """Remove the access keys that words of `draft` inherited from labels, and return them by index.

        A label needs exactly one key, and plain text needs none.
        """
        joined_text = "".join(draft.texts)
        if "_" not in joined_text and "&" not in joined_text:
            return {}
        source_texts = {
            token.text for index, token in enumerate(segment.tokens) if index != segment.access_key_index
        }
        indices = {index for index, text in enumerate(draft.texts) if text not in source_texts}
        if segment.access_key_index is None:
            if any(map(get_access_key, source_texts)):
                return {}
            for start, option in output.options:
                indices -= set(range(start, start + len(option.words)) if option.is_binding else ())
        return extract_access_keys(draft.texts, indices, self._target.vocabulary.ids)

    def _localise_numbers(
        self, draft: Draft, gaps: list[str], segment: SourceSegment, output: TargetWords
    ) -> dict[int, str]:
        """Localise the numbers in `draft`, except in terms, and return the rule applied at each index."""
        origins = draft.origins.copy()
        for start, option in output.options:
            if option.is_binding:
                origins[start : start + len(option.words)] = [-1] * len(option.words)
        ordinals = {index for index, word in enumerate(output.word_ids) if word == ORDINAL}
        return self._numbers.localise_draft(draft._replace(origins=origins), gaps, segment.tokens, ordinals)

    def _capitalise_sentences(
        self, line: Draft, segment: SourceSegment, source_start: int, is_copied: Sequence[bool]
    ) -> None:
        """Capitalise each sentence of `line` as the memory does for sources that begin in the same way."""
        starts = find_sentence_starts(line.texts, line.kinds, self._target.sentence_openers)
        for index, cue in zip(
            starts, iter_capitalisation_contexts(line, starts, segment.tokens, source_start), strict=True
        ):
            if not is_copied[index] and is_capitalised_by_default(cue) != (cue in self._unusual_capitals):
                line.texts[index] = capitalise(line.texts[index], self._target.base)


def list_unknown_words(segment: SourceSegment, output: TargetWords) -> tuple[str, ...]:
    """Return the words of `segment` that `output` copies or guesses, in source order."""
    indices = {
        anchor for anchor, is_copied in zip(output.anchors, output.is_copied, strict=True) if is_copied
    }
    for _, option in output.options:
        if option.is_guess:
            indices.add(option.start)
        else:
            indices.difference_update(range(option.start, option.end))
    return tuple(
        segment.tokens[index].text
        for index in sorted(indices)
        if segment.tokens[index].kind is TokenKind.WORD
    )
