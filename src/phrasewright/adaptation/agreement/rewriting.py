"""Rewrite the words around the terms of a decoded translation, so that they agree with them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

from phrasewright.adaptation.agreement.bigrams import Side
from phrasewright.adaptation.agreement.grammar import Grammar
from phrasewright.adaptation.agreement.noun_classes import NounClass
from phrasewright.corpus.vocabulary import BEGIN, FIRST_WORD, UNKNOWN
from phrasewright.segments.options import OptionWord, TranslationOption
from phrasewright.segments.postprocessing import RenderedText, TargetWords
from phrasewright.segments.source import SourceSegment
from phrasewright.text.quotes import QUOTES
from phrasewright.text.variants import strip_decorations

_MAX_WORDS_BEFORE = 4
_MAX_WORDS_AFTER = 7
_CONTEXT_LENGTH = 2


def write_with_agreement(
    write: Callable[[SourceSegment, TargetWords], RenderedText],
    grammar: Grammar,
    segment: SourceSegment,
    output: TargetWords,
) -> RenderedText:
    """Return the text that `write` gives `output` once the neighbours of its terms agree with them."""
    if not (segment.options and any(option.origin == "term" for option in segment.options)):
        return write(segment, output)
    rewriter = _Rewriter(grammar, segment, output)
    return rewriter.regroup_tokens(write(segment, rewriter.rewrite_output()))


class _Rewriter:
    """One translation under revision. A word may become two (`del`, `de la`), or merge into the previous."""

    def __init__(self, grammar: Grammar, segment: SourceSegment, output: TargetWords) -> None:
        self._grammar, self._segment, self._output = grammar, segment, output
        self._spellings = grammar.lexicon.target.vocabulary.words
        self._words = [max(word, UNKNOWN) for word in output.word_ids]
        self._replacements: dict[int, tuple[int, ...]] = {}
        self._terms = list(self._locate_terms())
        self._fixed = {index for _, span in self._terms for index in span}
        self._fixed.update(index for index, is_copied in enumerate(output.is_copied) if is_copied)

    def rewrite_output(self) -> TargetWords:
        """Return the output with every word that disagreed with a term replaced."""
        for option, span in self._terms:
            source = self._segment.word_ids[option.start : option.end]
            texts = [strip_decorations(word.text) for word in option.words]
            if option.origin == "term" and (noun_class := self._grammar.classify_term(texts, source)):
                line = bisect_right(self._output.line_offsets, span.start)
                first, end = self._output.line_offsets[line - 1 : line + 1]
                start = self._rewrite_before(range(first, span.start), noun_class)
                self._rewrite_predicate(option, range(first, start), range(span.stop, end))
                self._rewrite_after(option, range(first, start), range(span.stop, end), noun_class)
        return self._build_output() if self._replacements else self._output

    def regroup_tokens(self, rendered: RenderedText) -> RenderedText:
        """Return `rendered` with one token for each word of the decoder, by which its phrases index them."""
        if not self._replacements:
            return rendered
        tokens, gaps, starts = [], [], self._get_starts()
        for start, end in pairwise(starts):
            pieces = [
                piece
                for index in range(start, end)
                for piece in (rendered.prefixes[index], rendered.tokens[index])
            ]
            gaps.append("".join(pieces[:1]))
            tokens.append("".join(pieces[1:]))
        number_rules = {
            bisect_right(starts, index) - 1: rule for index, rule in rendered.number_rules.items()
        }
        return rendered._replace(tokens=tokens, prefixes=gaps, number_rules=number_rules)

    def _locate_terms(self) -> Iterator[tuple[TranslationOption, range]]:
        """Yield each binding option whose words the output contains, with the indices of those words."""
        output = self._output
        for option in (option for option in self._segment.options if option.is_binding):
            ids = [word.id for word in option.words]
            for start in range(len(output.word_ids) - len(ids) + 1):
                span = range(start, start + len(ids))
                if output.word_ids[start : span.stop] == ids and any(
                    option.start <= output.anchors[index] < option.end for index in span
                ):
                    yield option, span

    def _rewrite_before(self, indices: range, noun_class: NounClass) -> int:
        """Rewrite the modifiers at the end of `indices`, and return the index of the first one."""
        modifiers, determiners = self._grammar.modifiers, self._grammar.classes.determiners
        chain: list[int] = []
        for index in reversed(indices[-_MAX_WORDS_BEFORE:]):
            word = self._words[index]
            if self._spellings[word] in QUOTES or (UNKNOWN < word < FIRST_WORD and index == indices[-1]):
                continue  # `los %d archivos`
            if index in self._fixed or not (
                word in modifiers.expansions or modifiers.is_prenominal(word, noun_class)
            ):
                break
            if chain and self._words[chain[0]] in determiners and not self._is_stacked(word, chain[0]):
                break
            chain.insert(0, index)
            if word in modifiers.expansions:
                break
        if not chain:
            self._rewrite_predeterminer(indices, noun_class, keeps_length=True)
            return indices.stop
        first = chain[0]
        *preposition, determiner = modifiers.expansions.get(self._words[first], (self._words[first],))
        context = (BEGIN, *self._words[indices.start : first], *preposition)[-_CONTEXT_LENGTH:]
        old = (determiner, *(self._words[index] for index in chain[1:]))
        new = modifiers.inflect_before(context, old, noun_class)
        for index, word in zip(chain[1:], new[1:], strict=True):
            self._replace_word(index, word)
        contraction = modifiers.contractions.get((context[-1], new[0]))
        is_previous_free = first > indices.start and first - 1 not in self._fixed
        if preposition:
            self._replace_word(first, *([contraction] if contraction else [*preposition, new[0]]))
        elif contraction and is_previous_free and (new[0] != old[0] or modifiers.is_obligatory(contraction)):
            self._replace_word(first - 1, contraction)
            self._replace_word(first)
        else:
            self._replace_word(first, new[0])
            self._rewrite_predeterminer(range(indices.start, first), noun_class, new[0] == old[0])
        return first

    def _rewrite_predeterminer(self, indices: range, noun_class: NounClass, keeps_length: bool) -> None:
        """Rewrite the last word of `indices`. With `keeps_length`, `a todos el libro` stays as it is."""
        if indices and indices[-1] not in self._fixed:
            word = self._words[indices[-1]]
            form = self._grammar.modifiers.inflect_predeterminer(word, noun_class)
            if not keeps_length or len(self._spellings[form]) == len(self._spellings[word]):
                self._replace_word(indices[-1], form)

    def _rewrite_predicate(self, term: TranslationOption, preceding: range, following: range) -> None:
        """Make the predicate agree with the subject if `term` is only the subject's complement.

        In `la copia del directorio fue borrado`, the language model has matched the nearest noun.
        """
        classes, words = self._grammar.classes, self._words
        # A determiner and a noun open the line. Only a preposition, unless it is contracted, follows them.
        if len(preceding) not in (2, 3) or len(following) < 2:
            return
        determiner, subject, (verb, predicate) = preceding[0], preceding[1], following[:2]
        if (
            words[determiner] in classes.determiners
            and self._is_noun(subject)
            and self._is_preposition(subject + 1)
            and self._spellings[words[verb]].isalpha()
            and [self._output.anchors[index] for index in (verb, predicate)] == [term.end, term.end + 1]
            and predicate not in self._fixed
            and (noun_class := classes.classify_noun(self._spellings[words[subject]]))
        ):
            inflect = self._grammar.modifiers.inflect_after
            self._replace_word(
                predicate, inflect((words[verb],), words[predicate], noun_class, is_predicate=True)
            )

    def _is_preposition(self, index: int) -> bool:
        """Return whether the word is a contraction or its preposition, and therefore opens no clause."""
        expansions = self._grammar.modifiers.expansions
        return any(self._words[index] in (word, pair[0]) for word, pair in expansions.items())

    def _rewrite_after(
        self, term: TranslationOption, preceding: range, following: range, noun_class: NounClass
    ) -> None:
        """Rewrite the adjectives and participles in `following` that no other noun accounts for."""
        classes, modifiers, anchors = self._grammar.classes, self._grammar.modifiers, self._output.anchors
        governors = [index for index in preceding[-_MAX_WORDS_AFTER:] if self._is_noun(index)]
        context: tuple[int, ...] = ()
        for index in following[:_MAX_WORDS_AFTER]:
            word, text = self._words[index], self._spellings[self._words[index]]
            if text in QUOTES or (word < FIRST_WORD and not context):
                continue  # the noun's name: `el archivo «%s» está vacío`
            if index in self._fixed or not text.isalpha() or word in classes.determiners:
                return
            form = modifiers.inflect_after(context[-_CONTEXT_LENGTH:], word, noun_class)
            # In `name of the selected folder` the source shows which noun the adjective belongs to.
            is_attached = not context and anchors[index] in (term.start - 1, term.end)
            competing_nouns = [
                other
                for other in governors
                if not is_attached or anchors[other] in (term.start - 1, term.end)
            ]
            if form != word and all(
                modifiers.list_corrections(word, Side.AFTER, classes.vectors[self._words[other]])
                for other in competing_nouns
            ):
                self._replace_word(index, form)
            elif self._is_noun(index):
                governors.append(index)
            context += (word,)

    def _is_stacked(self, word: int, next_index: int) -> bool:
        """Return whether `word` is a determiner that usually combines with the next one: `el otro`."""
        association = self._grammar.bigrams.score_association([word], self._words[next_index])
        return word in self._grammar.classes.determiners and association > 0

    def _is_noun(self, index: int) -> bool:
        return bool(self._grammar.classes.is_noun[self._words[index]])

    def _replace_word(self, index: int, *words: int) -> None:
        if words != (self._words[index],):
            self._replacements[index] = words
            self._fixed.add(index)

    def _get_starts(self) -> list[int]:
        """Return the new index of each of the decoder's words, and the new word count."""
        lengths = (len(self._replacements.get(index, (word,))) for index, word in enumerate(self._words))
        return list(accumulate(lengths, initial=0))

    def _build_output(self) -> TargetWords:
        output, starts = self._output, self._get_starts()
        rows = [
            (index, word)
            for index, original in enumerate(output.word_ids)
            for word in self._replacements.get(index, (original,))
        ]
        options = [
            (starts[first], option._replace(words=tuple(self._rewrite_option_words(first, option))))
            for first, option in output.options
        ]
        return output._replace(
            word_ids=[word for _, word in rows],
            anchors=[output.anchors[index] for index, _ in rows],
            is_linked=[output.is_linked[index] for index, _ in rows],
            is_copied=[output.is_copied[index] for index, _ in rows],
            line_offsets=[starts[index] for index in output.line_offsets],
            options=options,
        )

    def _rewrite_option_words(self, first: int, option: TranslationOption) -> Iterator[OptionWord]:
        for index, word in enumerate(option.words, first):
            if index in self._replacements:
                for new in self._replacements[index]:
                    yield word._replace(id=new, text=self._spellings[new], gap=None)
            else:  # The gap after a replaced word may change: `l'image`, `le dessin`.
                yield word._replace(gap=None) if index - 1 in self._replacements else word
