"""Recognise the inflected forms of a word, by spelling and by evidence from the engine's corpus."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import permutations

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.kernels.trie import NO_NODE, find_node
from phrasewright.text.stems import get_stemmer

Endings = tuple[str, str]  # the removed ending, and the added ending

MIN_SHARED_PREFIX = 3  # letters at the start of any two forms of a word
_MAX_ENDING_LENGTH = 3
_AGGLUTINATIVE_LANGUAGES = frozenset({"et", "eu", "fi", "hu", "ta", "tr"})  # with several endings per word
_MAX_FORM_COUNT = 12


def count_shared_prefix(word: Sequence[object], other: Sequence[object]) -> int:
    """Return the length of the common prefix of `word` and `other`."""
    return next(
        (index for index in range(len(word)) if other[index : index + 1] != word[index : index + 1]),
        len(word),
    )


def split_endings(word: str, form: str) -> Endings:
    """Return what remains of the two words after their common prefix."""
    prefix_length = count_shared_prefix(word, form)
    return word[prefix_length:], form[prefix_length:]


def differ_only_in_ending(word: str, other: str, language: str) -> bool:
    """Return whether the lower-case `word` and `other` are equal, or differ only in an ending."""
    if word == other:
        return True
    prefix_length = count_shared_prefix(word, other)
    if prefix_length < MIN_SHARED_PREFIX:
        return False
    stem = get_stemmer(language)
    if stem and language in _AGGLUTINATIVE_LANGUAGES:
        return not {word, stem(word)}.isdisjoint({other, stem(other)})
    if prefix_length < max(len(word), len(other)) - _MAX_ENDING_LENGTH:
        return False
    if not stem:
        return prefix_length >= min(len(word), len(other)) - 1
    # Snowball may cut one form too short, as when it takes a Russian noun's ending for a verb's.
    has_another_last_letter = prefix_length == len(word) - 1 == len(other) - 1
    return stem(word) == stem(other) or (has_another_last_letter and word[:-1] in (stem(word), stem(other)))


def join_short_word(term: Sequence[str], words: Sequence[str], index: int) -> tuple[str, str]:
    """Return the words of `term` and `words` at `index`, to be compared.

    A final word that is too short to have forms of its own is joined to the previous one, so that
    `plug-ins` is a form of `plug-in`.
    """
    is_joined = 0 < index == len(term) - 1 and len(term[index]) < MIN_SHARED_PREFIX
    prefix = term[index - 1] if is_joined and words[index].startswith(term[index]) else ""
    return prefix + term[index], prefix + words[index]


class WordForms:
    """Decides which words are inflected forms of each other, using the translations in a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.list_translations = lru_cache(1 << 12)(self._list_translations_uncached)

    def is_form_of(self, word: str, term: str, is_in_phrase: bool = False) -> bool:
        """Return whether the source `word` is a form of `term`. Both must be in lower case.

        `files` is a form of `file`, but `set` is not a form of `setting`.
        """
        if word == term or not differ_only_in_ending(word, term, self._lexicon.source.base):
            return word == term
        if is_in_phrase and len(word) >= len(term) and not word.startswith(term):
            return True  # the ending is replaced, to agree with the phrase's other words
        word_translations, term_translations = (
            self._collect_translated_words([text]) for text in (word, term)
        )
        if not (word_translations and term_translations):
            return len(word) >= len(term)
        return any(
            differ_only_in_ending(translation, other, self._lexicon.target.base)
            for translation in word_translations
            for other in term_translations
        )

    def find_attested_forms(
        self, term: Sequence[str], sources: Iterable[str], is_inflected: bool
    ) -> list[tuple[str, ...]]:
        """Return the other forms of the target `term` that occur in the corpus.

        An ending may change only as it does among the translations of the words `sources`, so that `puerta`
        is not accepted as a form of `puerto`. If the source `is_inflected`, a word may also gain an ending.
        """
        language, ids = self._lexicon.target.base, self._lexicon.target.vocabulary.ids
        endings = {
            (variant[prefix_length:], other[prefix_length:])
            for variant, other in permutations(self._collect_translated_words(sources), 2)
            if differ_only_in_ending(variant, other, language)
            and (prefix_length := count_shared_prefix(variant, other))
        }
        forms: list[tuple[str, ...]] = [()]
        for word in term:
            variants = {word.removesuffix(old) + new for old, new in endings if word.endswith(old)}
            if is_inflected:
                variants.update(self._find_words_with_prefix(word))
            variants = {
                variant
                for variant in variants
                if differ_only_in_ending(variant.lower(), word.lower(), language)
            } | {word}
            extended_forms = [
                (*form, variant)
                for form in forms
                for variant in sorted(variants & ids.keys(), key=ids.__getitem__)
            ]
            forms = [form for form in extended_forms if self._is_in_corpus(form)][:_MAX_FORM_COUNT]
        return [form for form in forms if form != tuple(term)]

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self._lexicon.target.vocabulary.ids)

    def _find_words_with_prefix(self, word: str) -> list[str]:
        words = self._sorted_words
        return words[bisect_left(words, word) : bisect_left(words, word + "\U0010ffff")]

    def _is_in_corpus(self, form: tuple[str, ...]) -> bool:
        """Return whether the last bigram of `form` occurs in the corpus. Longer n-grams may be pruned."""
        words = self._lexicon.target.vocabulary.encode(form[-2:])
        return find_node(self._lexicon.language_model, words) != NO_NODE

    def _collect_translated_words(self, sources: Iterable[str]) -> set[str]:
        return {
            word.lower() for text in sources for phrase in self.list_translations((text,)) for word in phrase
        }

    def _list_translations_uncached(self, source: tuple[str, ...]) -> list[tuple[str, ...]]:
        return [
            words
            for _, words in self._lexicon.list_translations(self._lexicon.source.vocabulary.encode(source))
        ]
