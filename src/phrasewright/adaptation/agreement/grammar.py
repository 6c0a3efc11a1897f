"""The agreement models of one engine, each built when a term first needs it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from phrasewright.adaptation.agreement.alternations import Alternations
from phrasewright.adaptation.agreement.bigrams import Bigrams, Side
from phrasewright.adaptation.agreement.inflection import Inflector
from phrasewright.adaptation.agreement.modifiers import Modifiers
from phrasewright.adaptation.agreement.noun_classes import NounClass, NounClasses
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.word_forms import Endings


class Grammar:
    """Classifies and inflects target terms."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    @cached_property
    def _alternations(self) -> Alternations:
        return Alternations(self.lexicon)

    @cached_property
    def bigrams(self) -> Bigrams:
        """Return the bigram index of the target language model."""
        return Bigrams(self.lexicon)

    @cached_property
    def classes(self) -> NounClasses:
        """Return the agreement classes of the target nouns."""
        return NounClasses(self.lexicon, self._alternations, self.bigrams)

    @cached_property
    def modifiers(self) -> Modifiers:
        """Return the model that inflects a noun's modifiers."""
        return Modifiers(self.lexicon, self._alternations, self.bigrams, self.classes)

    @cached_property
    def inflector(self) -> Inflector:
        """Return the model that inflects target words by analogy."""
        return Inflector(self.lexicon, self.bigrams, self.classes)

    def classify_term(self, texts: Sequence[str], source: Sequence[int]) -> NounClass | None:
        """Return the agreement class of a target term, or None if its neighbours need no revision.

        They need none if it is not a noun, or is the best translation of `source`, which has known contexts.
        """
        best_translation = max(self.lexicon.list_translations(source), default=(0, ()))[1]
        if best_translation == tuple(texts) or (noun := self._find_noun(texts, source)) is None:
            return None
        return self.classes.classify_noun(noun)

    def inflect_term(
        self, texts: tuple[str, ...], source: Sequence[int], endings: Endings
    ) -> tuple[str, ...] | None:
        """Return the term for a source with these `endings`, or None if the corpus shows no such form."""
        ids, is_noun = self.lexicon.target.vocabulary.ids, self._find_noun(texts, source) is not None
        is_head_final = (
            len(texts) > 1
            and all(self.lexicon.target.is_content_word(text) for text in texts[1:] if text.isalpha())
            and (self.lexicon.target.capitalises_nouns or self.inflector.is_head_final(endings))
        )
        head = len(texts) - 1 if is_head_final else 0
        if not texts[head].isalpha() or texts[head].isupper():
            return None
        if (form := self.inflector.inflect_word(texts[head], endings, is_noun)) is None:
            return None
        forms = [*texts[:head], form, *texts[head + 1 :]]
        if len(texts) == 1 or not (noun_class := self.classes.classify_noun(form)):
            return tuple(forms)
        side = Side.BEFORE if is_head_final else Side.AFTER
        others = range(head - 1, -1, -1) if is_head_final else range(1, len(texts))
        for index in takewhile(lambda index: self.lexicon.target.is_content_word(texts[index]), others):
            inflected = self.inflector.inflect_word(texts[index], endings, is_noun)
            if texts[index] in ids:
                corrections = self.modifiers.list_corrections(ids[texts[index]], side, noun_class.vector)
                if not corrections:
                    break
                spellings = [self.lexicon.target.vocabulary.words[word] for _, word in corrections]
                forms[index] = inflected if inflected and inflected in spellings else spellings[0]
            elif inflected and texts[index].islower() and not is_head_final:
                forms[index] = inflected
        return tuple(forms)

    def _find_noun(self, texts: Sequence[str], source: Sequence[int]) -> str | None:
        """Return the word of a term that determines its class. A rare word is a noun if its source is."""
        target, classes = self.lexicon.target, self.classes
        if target.capitalises_nouns:
            nouns = [index for index, text in enumerate(texts) if text[0].isupper()]
            head = nouns[0] if nouns else len(texts)
            while texts[head + 1 : head + 2] == ["-"] and head + 2 < len(texts):
                head += 2
            return texts[head] if nouns else None
        word = target.get_lowercase_id(texts[0]) or target.vocabulary.encode(texts[:1])[0]
        if not target.is_content_word(texts[0]):
            return None
        if classes.is_noun[word]:
            return texts[0]
        best_translation = max(self.lexicon.list_translations(source), default=(0, ()))[1]
        has_noun_source = (
            not best_translation or classes.is_noun[target.vocabulary.encode(best_translation)].any()
        )
        return texts[0] if has_noun_source else None
