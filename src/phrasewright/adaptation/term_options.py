"""Build the binding translation options for the terms of a segment, in the segment's letter case."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from phrasewright.adaptation.agreement.grammar import Grammar
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.term_index import TermEntry, TermOccurrence
from phrasewright.adaptation.terms import TargetText
from phrasewright.adaptation.word_forms import WordForms, split_endings
from phrasewright.corpus.vocabulary import FIRST_WORD, NUMBER, PLACEHOLDER, UNKNOWN
from phrasewright.segments.options import OptionWord, TranslationOption, compute_unknown_id, get_word_id
from phrasewright.segments.preprocessing import list_gaps
from phrasewright.segments.source import SourceSegment
from phrasewright.text.access_keys import get_access_key, insert_access_key
from phrasewright.text.casing import capitalise, is_capitalised, to_lower, to_upper
from phrasewright.text.signatures import Movement
from phrasewright.text.tokens import TokenKind
from phrasewright.text.variants import normalise_word, strip_decorations

_MIN_LOG_PROBABILITY = -10.0
_SCORE_BONUS = -0.5  # about the score of a table entry, which may contain the term with its context
_UNEXPECTED_FORM_BONUS = -0.5  # a term is more likely to be inflected if its source is, and not otherwise


def fix_slash_positions(segment: SourceSegment) -> SourceSegment:
    """Return `segment` with a reordering wall at each slash that touches a term: `plug-ins/extensions`."""
    if not segment.options or "/" not in segment.text:
        return segment
    edges = {
        index for option in segment.options if option.is_binding for index in (option.start - 1, option.end)
    }
    rules = [
        Movement.WALL if index in edges and segment.tokens[index].text == "/" else rule
        for index, rule in enumerate(segment.movement_rules)
    ]
    return segment._replace(movement_rules=rules)


class TermOptionProvider:
    """Converts term occurrences to translation options, one for each target form."""

    def __init__(self, lexicon: Lexicon, forms: WordForms, grammar: Grammar) -> None:
        self._lexicon, self._forms, self._grammar = lexicon, forms, grammar
        self._inflect_term = lru_cache(1 << 12)(grammar.inflect_term)
        self._find_attested_forms = lru_cache(1 << 12)(forms.find_attested_forms)

    def build_options(
        self, segment: SourceSegment, occurrence: TermOccurrence
    ) -> Iterator[TranslationOption]:
        """Yield the options for `occurrence` in `segment`: the target term's forms, or a copy of a name."""
        span = occurrence.token_indices.start, occurrence.token_indices.stop
        for entry in occurrence.entries:
            source = tuple(
                map(
                    partial(self._get_mid_sentence_form, segment),
                    occurrence.word_indices,
                    entry.texts,
                    strict=True,
                )
            )
            concept = entry.concept
            evidence = f"concept {concept.id}" + f": {concept.definition}" * bool(concept.definition)
            terms = (
                []
                if concept.do_not_translate
                else concept.targets[:1] or self._list_allowed_translations(occurrence, source)
            )
            for term in terms:
                for words, is_expected in self._build_forms(term, entry, source, segment, occurrence):
                    score_bonus = _SCORE_BONUS + _UNEXPECTED_FORM_BONUS * (not is_expected)
                    yield TranslationOption(*span, words, "term", score_bonus, (), evidence)
            if not terms:
                words = tuple(
                    OptionWord(
                        UNKNOWN,
                        1 << offset,
                        _MIN_LOG_PROBABILITY,
                        segment.tokens[token_index].text,
                        segment.gaps[token_index] if offset else None,
                    )
                    for offset, token_index in enumerate(occurrence.token_indices)
                )
                yield TranslationOption(*span, words, "name", _SCORE_BONUS, (), evidence)

    def _get_mid_sentence_form(self, segment: SourceSegment, token_index: int, entry_text: str) -> str:
        """Return the word at `token_index` without the capitals that the postprocessor restores.

        `entry_text` is the word as the termbase spells it.
        """
        token, word_id = segment.tokens[token_index], segment.word_ids[token_index]
        if (text := strip_decorations(token.text)) != token.text:
            return text
        if token_index in segment.recasings:
            return to_lower(token.text, self._lexicon.source.base)
        if word_id == UNKNOWN and is_capitalised(token.text):  # it opens a sentence, and may be a name
            return entry_text
        return self._lexicon.source.vocabulary.words[word_id] if word_id >= FIRST_WORD else token.text

    def _list_allowed_translations(self, occurrence: TermOccurrence, source: tuple[str, ...]) -> list[str]:
        """Return the table's translations of `source` that are not forbidden for `occurrence`."""
        target, translations = self._lexicon.target, map(" ".join, self._forms.list_translations(source))
        return [
            text for text in translations if not TargetText(text, target).find_spans(occurrence.forbidden)
        ]

    def _build_forms(
        self,
        term: str,
        entry: TermEntry,
        source: tuple[str, ...],
        segment: SourceSegment,
        occurrence: TermOccurrence,
    ) -> Iterator[tuple[tuple[OptionWord, ...], bool]]:
        """Yield the words of each target form of `term`, and whether it is inflected as the source is."""
        target, segment_texts = (
            self._lexicon.target,
            [segment.tokens[token_index].text for token_index in occurrence.word_indices],
        )
        tokens = target.tokenize_words(term)
        if not tokens:
            return
        gaps, base = (
            list_gaps(term, tokens),
            self._remove_glossary_capitals([token.text for token in tokens], entry, segment_texts),
        )
        sources = tuple(to_lower(text, self._lexicon.source.base) for text in (*source, *entry.texts))
        forbidden = {text.casefold() for text in occurrence.forbidden}
        forms = {base: not occurrence.is_inflected}
        forms |= dict.fromkeys(
            self._find_attested_forms(base, sources, occurrence.is_inflected), occurrence.is_inflected
        )
        inflected = self._inflect_like_source(base, entry, segment, occurrence)
        if inflected and " ".join(inflected).casefold() not in forbidden:
            # A longer attested form may add a case ending to the inflected one.
            forms = {
                form: form == inflected
                for form in (inflected, *forms)
                if form == inflected
                or (form != base and all(map(str.startswith, form, inflected, strict=True)))
            }
        for form, is_expected in forms.items():
            if form != base and " ".join(form).casefold() in forbidden:
                continue
            texts = list(self._copy_source_case(form, source, entry))
            if key := next(filter(None, map(get_access_key, segment_texts)), ""):
                texts[0] = texts[0] if any(map(get_access_key, texts)) else insert_access_key(texts[0], key)
            yield (
                tuple(
                    OptionWord(
                        # No table entry has a mark's novel id, so none can space it differently.
                        get_word_id(text, target.vocabulary)
                        if token.kind is TokenKind.WORD
                        else compute_unknown_id(text),
                        (1 << len(occurrence.token_indices)) - 1,
                        _MIN_LOG_PROBABILITY,
                        text,
                        gaps[index] if index else None,
                    )
                    for index, (text, token) in enumerate(zip(texts, tokens, strict=True))
                ),
                is_expected,
            )

    def _inflect_like_source(
        self, base: tuple[str, ...], entry: TermEntry, segment: SourceSegment, occurrence: TermOccurrence
    ) -> tuple[str, ...] | None:
        """Return the form of `base` for an inflected source, or None to leave the choice to the search."""
        if not occurrence.is_inflected:
            return None
        language, first = self._lexicon.source.base, occurrence.word_indices[0]
        entry_texts = [normalise_word(text, language) for text in entry.texts]
        segment_texts = [
            normalise_word(segment.tokens[token_index].text, language)
            for token_index in occurrence.word_indices
        ]
        endings = next(
            split_endings(*pair)
            for pair in zip(entry_texts, segment_texts, strict=True)
            if pair[0] != pair[1]
        )
        follows_number = first > 0 and segment.word_ids[first - 1] in (NUMBER, PLACEHOLDER)
        if follows_number and not self._grammar.inflector.is_inflected_after_numbers(endings):
            return base
        return self._inflect_term(base, tuple(self._lexicon.source.vocabulary.encode(entry_texts)), endings)

    def _remove_glossary_capitals(
        self, texts: Sequence[str], entry: TermEntry, segment_texts: Sequence[str]
    ) -> tuple[str, ...]:
        """Return the target `texts` without capitals that may be only the glossary's style.

        That is possible if both sides of `entry` are capitalised. `_copy_source_case` restores the capital of
        a name.
        """
        if entry.is_cased or not (is_capitalised(entry.texts[0]) and is_capitalised(texts[0])):
            return tuple(texts)
        has_entry_capitals, has_segment_capitals = (
            any(map(is_capitalised, side[1:])) for side in (entry.texts, segment_texts)
        )
        if (
            any(map(is_capitalised, texts[1:]))
            and segment_texts[0][0].isupper()
            and has_segment_capitals == has_entry_capitals
        ):
            return tuple(texts)  # a title or a name, written as the glossary has it
        has_nouns = self._lexicon.source.capitalises_nouns or self._lexicon.target.capitalises_nouns
        is_title_style = all(map(is_capitalised, entry.texts)) and not has_segment_capitals
        return (
            self._choose_frequent_case(texts[0], keep_unknown=has_nouns),
            *(
                self._choose_frequent_case(text, keep_unknown=True) if is_title_style else text
                for text in texts[1:]
            ),
        )

    def _choose_frequent_case(self, word: str, keep_unknown: bool) -> str:
        """Return `word` with or without its capital, whichever is more frequent in the corpus."""
        lower, vocabulary = to_lower(word, self._lexicon.target.base), self._lexicon.target.vocabulary
        ranks = [vocabulary.ids.get(text, len(vocabulary)) for text in (lower, word)]
        is_lower = ranks[0] < ranks[1] or (ranks[0] == ranks[1] and not keep_unknown)
        return lower if is_lower and is_capitalised(word) else word

    def _copy_source_case(
        self, form: tuple[str, ...], source: tuple[str, ...], entry: TermEntry
    ) -> Sequence[str]:
        language, source_text = self._lexicon.target.base, "".join(source)
        if entry.is_cased or source_text == source_text.lower():
            return form
        if source_text.isupper() and sum(map(str.isupper, source_text)) > 1:
            return [to_upper(text, language) for text in form]
        # German capitalises every noun, so that capital is not copied to English.
        if is_capitalised(source[0]) and not self._lexicon.source.capitalises_nouns:
            return [capitalise(form[0], language), *form[1:]]
        return form
