"""The vocabulary and tokenizer of one of an engine's languages, and the encoding of tokens as word ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from phrasewright.analogy.shapes import detect_main_script
from phrasewright.corpus.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary, get_class_id
from phrasewright.text.casing import find_sentence_starts, is_capitalised, to_lower
from phrasewright.text.languages import get_base_language
from phrasewright.text.moses import MosesTokenizer
from phrasewright.text.negation import NOTHING_LEARNED, LearnedNegation, NegationLexicon
from phrasewright.text.tokens import Token, Tokenizer, TokenKind
from phrasewright.text.typography import QUOTE_PAIRS, has_typographic_variant, is_opening_quote, list_variants

TokenStyle = Literal["phrasewright", "moses"]
_COMMON_WORD_COUNT, _CAPITALISED_NOUN_SHARE = 1000, 0.25
_FUNCTION_WORD_COUNT, _MAX_FUNCTION_WORD_LENGTH = 60, 3


@dataclass(frozen=True)
class Language:
    """The source or target language of an engine."""

    code: str
    token_style: TokenStyle
    vocabulary: Vocabulary
    sentence_openers: frozenset[str]  # the marks after which a sentence begins
    negation: LearnedNegation = NOTHING_LEARNED

    @cached_property
    def base(self) -> str:
        """Return the language code without its region or script."""
        return get_base_language(self.code)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """Return the tokenizer for `code` and `token_style`."""
        return (MosesTokenizer if self.token_style == "moses" else Tokenizer)(self.code)

    @cached_property
    def negation_lexicon(self) -> NegationLexicon:
        """Return the language's negators and negative affixes, including the learned ones."""
        return NegationLexicon(self.code, self.negation)

    @cached_property
    def capitalises_nouns(self) -> bool:
        """Return whether many of the most frequent words are capitalised within a sentence, as in German."""
        common_words = self.vocabulary.words[FIRST_WORD:_COMMON_WORD_COUNT]
        return sum(map(is_capitalised, common_words)) > _CAPITALISED_NOUN_SHARE * len(common_words)

    @cached_property
    def script(self) -> str:
        """Return the Unicode name of the script of the most frequent words, such as `LATIN`."""
        return detect_main_script(filter(str.isalpha, self.vocabulary.words[FIRST_WORD:_COMMON_WORD_COUNT]))

    def is_content_word(self, word: str) -> bool:
        """Return False if `word` is punctuation, or short and frequent enough to be a function word."""
        is_common = self.get_lowercase_id(word) in range(FIRST_WORD, _FUNCTION_WORD_COUNT)
        return word[0].isalpha() and not (is_common and len(word) <= _MAX_FUNCTION_WORD_LENGTH)

    def tokenize_words(self, text: str) -> list[Token]:
        """Return the tokens of `text`, excluding tags."""
        return [token for token in self.tokenizer.tokenize(text) if token.kind is not TokenKind.TAG]

    def find_sentence_starts(self, tokens: Sequence[Token]) -> list[int]:
        """Return the indices of the `tokens` that begin a sentence."""
        return find_sentence_starts(
            [token.text for token in tokens], [token.kind for token in tokens], self.sentence_openers
        )

    def encode(self, tokens: Sequence[Token], opens_sentence: bool = True) -> list[int]:
        """Return the word ids of `tokens`.

        A capitalised word that begins a sentence gets the id of its more frequent case form. `opens_sentence`
        states whether the first token begins one.
        """
        get_id = self.vocabulary.ids.get
        texts, kinds = [token.text for token in tokens], [token.kind for token in tokens]
        ids = [
            get_id(text, UNKNOWN) if kind < TokenKind.NUMBER else get_class_id(text, kind)
            for text, kind in zip(texts, kinds, strict=True)
        ]
        for index in find_sentence_starts(texts, kinds, self.sentence_openers)[0 if opens_sentence else 1 :]:
            if kinds[index] is TokenKind.WORD and is_capitalised(texts[index]):
                lowercase_id = self.get_lowercase_id(texts[index])
                if lowercase_id != UNKNOWN and (ids[index] == UNKNOWN or lowercase_id < ids[index]):
                    ids[index] = lowercase_id
        return ids

    def encode_output(self, tokens: Sequence[Token], opens_sentence: bool) -> list[int]:
        """Return the word ids of the target `tokens`, as `encode` does.

        A protected token gets its own id instead of its class id if the vocabulary lists it, as an imported
        vocabulary may.
        """
        pairs = zip(self.encode(tokens, opens_sentence), tokens, strict=True)
        return [
            word_id if word_id >= FIRST_WORD else self.vocabulary.ids.get(token.text, word_id)
            for word_id, token in pairs
        ]

    def find_typographic_spellings(self, text: str, tokens: Sequence[Token]) -> dict[int, str]:
        """Return, by index, the typographic spellings that the vocabulary has for the folded `tokens`.

        Training folds the source side, but an imported or older vocabulary may hold both spellings.
        """
        if text.isascii() and not has_typographic_variant(text):
            return {}
        spellings = {}
        for index, token in enumerate(tokens):
            if token.text.isalpha() or token.kind >= TokenKind.NUMBER:
                continue
            if token.text not in QUOTE_PAIRS:
                variants = list_variants(token.text)
            elif text[token.start] in (pair := self._quote_pairs[token.text]):
                variants = [text[token.start]]
            else:
                variants = [pair[not is_opening_quote(text, token)]]
            if variants and self.get_rank(best := min(variants, key=self.get_rank)) < len(self.vocabulary):
                spellings[index] = best
        return spellings

    def respell_tokens(self, text: str, tokens: list[Token]) -> list[Token]:
        """Return the folded `tokens` of `text`, each in its most frequent spelling in the vocabulary."""
        spellings = self.find_typographic_spellings(text, tokens)
        respelled = tokens.copy() if spellings else tokens
        for index, spelling in spellings.items():
            if self.get_rank(spelling) < self.get_rank(tokens[index].text):
                respelled[index] = tokens[index]._replace(text=spelling)
        return respelled

    @cached_property
    def _quote_pairs(self) -> dict[str, str]:
        return {
            plain: min(pairs, key=lambda pair: sum(map(self.get_rank, pair)))
            for plain, pairs in QUOTE_PAIRS.items()
        }

    def get_rank(self, word: str) -> int:
        """Return the frequency rank of `word` in lower case or as given; the vocabulary size if unknown."""
        return self.get_lowercase_id(word) or self.vocabulary.ids.get(word, len(self.vocabulary))

    def get_lowercase_id(self, word: str) -> int:
        """Return the id of `word` in lower case, or UNKNOWN."""
        return self.vocabulary.ids.get(to_lower(word, self.base), UNKNOWN)
