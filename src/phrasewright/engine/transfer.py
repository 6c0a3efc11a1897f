"""The transfer method: parse the source into a deep tree, map that to the target language, and generate."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

from phrasewright.backends.transfer.parsing import LONGEST_PARSED, DeepParser, Parse, is_protected
from phrasewright.deep import storage
from phrasewright.deep.generator import Generator
from phrasewright.deep.layers.syntax import LINK
from phrasewright.deep.transfer import Mappings, with_words
from phrasewright.engine.gloss import GlossEngine
from phrasewright.engine.transfer_training import MAPPINGS, SOURCE, TARGET, transfer_folder
from phrasewright.errors import EngineError
from phrasewright.formats.conllu import Tree
from phrasewright.segments.source import Reading, read
from phrasewright.text.casing import SENTENCE_ENDS, capitalise, is_capitalised, to_lower
from phrasewright.text.markup import block_edges, place_tags
from phrasewright.text.tokens import Kind

_NO_TOKEN = -1


class _Word(NamedTuple):
    gap: str  # before it
    text: str
    token: int  # the source token that it translates
    start: int  # the first source token of its sentence


class TransferEngine(GlossEngine):
    """An engine that translates through deep trees. A word that transfer has not seen is glossed."""

    _parser: DeepParser
    _mappings: Mappings
    _generator: Generator

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Self:
        engine, parts = super().open(folder), transfer_folder(Path(folder))
        if not (parts / MAPPINGS).exists():
            raise EngineError(
                f"{folder} has not learned transfer since it was last trained. "
                f"Run `phrasewright deep transfer {folder} SOURCE_MODEL TARGET_MODEL`."
            )
        engine._parser, engine._generator = DeepParser(parts / SOURCE), Generator.open(parts / TARGET)
        engine._mappings = storage.load_model(parts / MAPPINGS, Mappings)
        return engine

    def _translate_batch(self, texts: Sequence[str]) -> list[tuple[str, list[str]]]:
        readings = [read(text, self._model.source, self._model.target) for text in texts]
        pieces = [(number, span) for number, reading in enumerate(readings) for span in _sentences(reading)]
        parses = self._parser.parse(
            [
                (
                    readings[number].tokens[span.start : span.stop],
                    readings[number].gaps[span.start : span.stop],
                )
                for number, span in pieces
            ]
        )
        unknown: list[list[str]] = [[] for _ in texts]
        trees, literals = [], []
        for (number, span), parse in zip(pieces, parses, strict=True):
            trees.append(with_words(parse.deep, parse.words))
            literals.append(self._literals(readings[number], span, parse, trees[-1], unknown[number]))
        fixed = [
            [own.get(node.origin[0]) if node.origin else None for node in tree]
            for tree, own in zip(trees, literals, strict=True)
        ]
        written: list[list[_Word]] = [[] for _ in texts]
        sentences = self._generator.realise(self._mappings.transfer(trees, fixed))
        for (number, span), parse, own, sentence in zip(pieces, parses, literals, sentences, strict=True):
            written[number] += self._words(readings[number], span, parse, own, sentence)
        return list(zip(map(_with_markup, readings, written, strict=True), unknown, strict=True))

    def _literals(
        self, reading: Reading, span: range, parse: Parse, tree: Tree, unknown: list[str]
    ) -> dict[int, str]:
        """The text of each word that is not to be transferred or inflected."""
        literals = {}
        for node in tree:
            if node.origin:
                token = reading.tokens[span[parse.tokens[node.origin[0]]]]
                if is_protected(token):
                    literals[node.origin[0]] = token.text
                elif node.relation != LINK and not self._mappings.knows(node):
                    gloss = (
                        self._gloss_word(token._replace(text=node.form))
                        if token.kind is Kind.WORD
                        else node.form
                    )
                    unknown += [] if gloss else [node.form]
                    literals[node.origin[0]] = gloss or node.form
        return literals

    def _words(
        self, reading: Reading, span: range, parse: Parse, literals: dict[int, str], sentence: Tree
    ) -> list[_Word]:
        words: list[_Word] = []
        unwritten = {at for at in span if is_protected(reading.tokens[at])}
        gap, at = reading.gaps[span.start], 0
        while at < len(sentence):
            node = sentence[at]
            members = sentence[at : at + node.token_words]
            if any(member.origin[:1] and member.origin[0] in literals for member in members):
                members, text = [node], literals.get(node.origin[0], node.form) if node.origin else node.form
            else:
                text = node.token or node.form
            token = next(
                (span[parse.tokens[member.origin[0]]] for member in members if member.origin), _NO_TOKEN
            )
            at += len(members)
            if token == _NO_TOKEN or token in unwritten or not is_protected(reading.tokens[token]):
                unwritten.discard(token)
                words.append(_Word(gap, text, token, span.start))
                gap = " " if members[-1].space_after else ""
        # Whatever the parser made of them, protected tokens come through.
        words += [_Word(" ", reading.tokens[at].text, at, span.start) for at in sorted(unwritten)]
        return self._opened_like(reading.tokens[span.start].text, words, reading)

    def _opened_like(self, first: str, words: list[_Word], reading: Reading) -> list[_Word]:
        """The sentence begins with a capital or a small letter as its source does."""
        word, language = words[0], self._model.target.base
        if word.token == _NO_TOKEN or not is_protected(reading.tokens[word.token]):
            if first[0].islower() and is_capitalised(word.text) and self._model.target.lowered(word.text):
                words[0] = word._replace(text=to_lower(word.text, language))
            elif first[0].isupper():
                words[0] = word._replace(text=capitalise(word.text, language))
        return words


def _sentences(reading: Reading) -> Iterator[range]:
    """The tokens of each sentence. Lines and cells are apart, and so are the parts of an endless sentence."""
    tokens = reading.tokens
    for start, end in pairwise(reading.cuts):
        for at in range(start + 1, end):
            follows_an_end = (
                tokens[at - 1].text in SENTENCE_ENDS and reading.gaps[at] and tokens[at].text[0].isupper()
            )
            if follows_an_end or at - start == LONGEST_PARSED:
                yield range(start, at)
                start = at
        if start < end:
            yield range(start, end)


def _with_markup(reading: Reading, words: list[_Word]) -> str:
    # A word that translates none is better outside emphasis, but must be inside its cell.
    in_cells = bool(block_edges(reading.markup))
    tokens = [word.start if in_cells and word.token == _NO_TOKEN else word.token for word in words]
    opening, closing = place_tags(reading.markup, tokens)
    parts = (
        word.gap + opening.get(at, "") + word.text + closing.get(at, "") for at, word in enumerate(words)
    )
    return reading.markup.opening + "".join(parts) + reading.markup.closing
