"""Deep parsing of an engine's segments, with a mapping from each word to its source token."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from phrasewright.deep.generator import Generator
from phrasewright.deep.parsing.udpipe import Parser
from phrasewright.deep.tree import strip_subtype
from phrasewright.formats.conllu import Tree
from phrasewright.text.tokens import Token, TokenKind

MAX_PARSED_TOKENS = 200  # tokens
_FUNCTION_RELATIONS = ("punct", "aux", "cop", "expl", "det", "case", "mark", "cc", "fixed")


class Parse(NamedTuple):
    """The surface tree and deep tree of one sentence."""

    words: Tree
    token_indices: list[int]  # the token index of each word
    deep_tree: Tree  # its origins are indices into `words`


def is_protected(token: Token) -> bool:
    """Return whether `token` is copied verbatim. Control characters are: the parser cannot read them."""
    is_unreadable = token.kind is TokenKind.MARK and not (token.text.isprintable() and token.text.strip())
    return token.kind >= TokenKind.NUMBER or is_unreadable


class DeepParser:
    """The UDPipe parser and transducer of one deep model."""

    def __init__(self, model: Path) -> None:
        self.generator, self._parser = Generator.open(model), Parser.open(model)

    def parse_sentences(self, sentences: Sequence[tuple[Sequence[Token], Sequence[str]]]) -> list[Parse]:
        """Return a parse for each of `sentences`: pairs of tokens (at least one) and the white space before
        each.
        """
        parsed = [self._parse_surface(tokens, gaps) for tokens, gaps in sentences]
        deep = self.generator.transducer.transduce_trees(
            [words for words, _ in parsed], self.generator.government
        )
        return [Parse(*surface, tree) for surface, tree in zip(parsed, deep, strict=True)]

    def _parse_surface(self, tokens: Sequence[Token], gaps: Sequence[str]) -> tuple[Tree, list[int]]:
        """Return the surface tree of `tokens` and each word's token index.

        The parser would split a placeholder or an address, so each is replaced with a plain word.
        """
        texts = [_get_parser_text(token) for token in tokens]
        [sentence] = self._parser.parse(
            "".join(gap + text for gap, text in zip(gaps, texts, strict=True)), split=False
        )
        ends = list(accumulate(len("".join(text.split())) for text in texts))
        token_indices: list[int] = []
        position = 0
        while len(token_indices) < len(sentence.nodes):
            word = sentence.nodes[len(token_indices)]
            token_indices += [min(bisect_right(ends, position), len(tokens) - 1)] * word.token_word_count
            position += len((word.token or word.form).replace(" ", ""))
        for word, token_index in zip(sentence.nodes, token_indices, strict=True):
            if is_protected(tokens[token_index]):
                word.lemma, word.upos = (
                    texts[token_index].strip(),
                    "NUM" if tokens[token_index].kind is TokenKind.NUMBER else "PROPN",
                )
                if strip_subtype(word.relation) in _FUNCTION_RELATIONS:
                    word.relation = "dep"
        return sentence.nodes, token_indices


def _get_parser_text(token: Token) -> str:
    if token.kind is TokenKind.NUMBER:
        return " 1 " if token.text == "1" else " 2 "
    return " X " if is_protected(token) else token.text
