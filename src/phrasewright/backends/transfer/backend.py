"""The transfer method: parse the source into a deep tree, map that to the target language, and generate."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

from phrasewright.adaptation.context import TranslationRequest
from phrasewright.backends.gloss import Glossary
from phrasewright.backends.protocol import BackendSettings, EngineResources, Hypothesis
from phrasewright.backends.transfer.model import load_transfer_model
from phrasewright.backends.transfer.parsing import MAX_PARSED_TOKENS, Parse, is_protected
from phrasewright.deep.layers.syntax import LINK
from phrasewright.deep.transfer import annotate_source_tree
from phrasewright.formats.conllu import Tree
from phrasewright.segments.source import SourceSegment
from phrasewright.segments.target_builder import TargetBuilder
from phrasewright.text.casing import SENTENCE_ENDS, is_capitalised, to_lower
from phrasewright.text.tokens import TokenKind

_MODEL_LOCK = Lock()  # the parser and the generator keep state between calls


class _Sentence(NamedTuple):
    """One sentence of a segment."""

    segment: SourceSegment
    span: range  # of its tokens
    builder: TargetBuilder  # shared by the sentences of the segment


class _Literal(NamedTuple):
    """The text of a word that is neither transferred nor inflected."""

    text: str
    is_copy: bool


class TransferBackend:
    """The deep-tree transfer backend. Words that the transfer model has not seen are glossed."""

    def __init__(self, resources: EngineResources, settings: BackendSettings) -> None:
        self._parser, self._mappings, self._generator = resources.get_shared(load_transfer_model)
        self._glossary = Glossary(resources.model)
        self._source, self._target = resources.model.source, resources.model.target

    def translate_batch(self, requests: Sequence[TranslationRequest], n_best: int) -> list[list[Hypothesis]]:
        """Return one hypothesis for each request."""
        builders = [TargetBuilder(request.segment, self._target) for request in requests]
        sentences = [
            _Sentence(request.segment, span, builder)
            for request, builder in zip(requests, builders, strict=True)
            for span in _split_sentences(request.segment)
        ]
        with _MODEL_LOCK:
            self._translate_sentences(sentences)
        return [[Hypothesis(builder.build_words())] for builder in builders]

    def close(self) -> None:
        """Do nothing, as the backend has no external resources."""

    def _translate_sentences(self, sentences: Sequence[_Sentence]) -> None:
        """Add the translation of each sentence to its builder."""
        parses = self._parser.parse_sentences(
            [
                (segment.tokens[span.start : span.stop], segment.gaps[span.start : span.stop])
                for segment, span, _ in sentences
            ]
        )
        trees = [annotate_source_tree(parse.deep_tree, parse.words) for parse in parses]
        literals = list(map(self._find_literals, sentences, parses, trees, strict=True))
        fixed_texts = [
            [
                tree_literals[node.origin[0]].text
                if node.origin and node.origin[0] in tree_literals
                else None
                for node in tree
            ]
            for tree, tree_literals in zip(trees, literals, strict=True)
        ]
        generated = self._generator.realise_trees(self._mappings.transfer_trees(trees, fixed_texts))
        for row in zip(sentences, parses, literals, generated, strict=True):
            self._add_words(*row)

    def _find_literals(self, sentence: _Sentence, parse: Parse, tree: Tree) -> dict[int, _Literal]:
        """Return the literals of `tree`, by the index of their parsed word."""
        literals = {}
        for node in tree:
            if node.origin:
                token = sentence.segment.tokens[sentence.span[parse.token_indices[node.origin[0]]]]
                if is_protected(token):
                    literals[node.origin[0]] = _Literal(token.text, True)
                elif node.relation != LINK and not self._mappings.has_lemma(node):
                    word_id = self._source.vocabulary.ids.get(node.form) or self._source.get_lowercase_id(
                        node.form
                    )
                    gloss = " ".join(
                        self._glossary.translate_word(word_id) if token.kind is TokenKind.WORD else ()
                    )
                    literals[node.origin[0]] = _Literal(
                        gloss or node.form, not gloss and node.form == token.text
                    )
        return literals

    def _add_words(
        self, sentence: _Sentence, parse: Parse, literals: dict[int, _Literal], nodes: Tree
    ) -> None:
        """Add the generated `nodes` of one sentence to its builder."""
        segment, span, builder = sentence
        required = {index for index in span if is_protected(segment.tokens[index]) or builder.is_term(index)}
        copied: set[int] = set()
        position, follows_directly = 0, False
        while position < len(nodes):
            node = nodes[position]
            members = nodes[position : position + node.token_word_count]
            literal = _Literal(node.token or node.form, False)
            if any(member.origin and member.origin[0] in literals for member in members):
                members, literal = [node], _Literal(node.form, False)
                literal = literals.get(node.origin[0], literal) if node.origin else literal
            index = next(
                (span[parse.token_indices[member.origin[0]]] for member in members if member.origin), None
            )
            if index is not None and (literal.is_copy or is_protected(segment.tokens[index])):
                if index not in copied:
                    builder.add_copy(index)
                copied.add(index)
            else:
                text = literal.text if position else self._remove_capital(literal.text)
                gap = "" if follows_directly and text[:1].isalpha() else None
                builder.add_text(text, span.start if index is None else index, index is not None, gap)
            required -= {index}
            position += len(members)
            follows_directly = not members[-1].space_after and literal.text[-1:].isalpha()
        for index in sorted(required):  # protected tokens and terms that no node produced
            builder.add_copy(index)

    def _remove_capital(self, word: str) -> str:
        """Return a sentence's first `word` as it is written within one. Postprocessing recases it."""
        return (
            to_lower(word, self._target.base)
            if is_capitalised(word) and self._target.get_lowercase_id(word)
            else word
        )


def _split_sentences(segment: SourceSegment) -> Iterator[range]:
    """Yield the token indices of each sentence. Lines, cells and very long sentences are cut."""
    tokens = segment.tokens
    for start, end in pairwise(segment.piece_offsets):
        for index in range(start + 1, end):
            follows_end = (
                tokens[index - 1].text in SENTENCE_ENDS
                and segment.gaps[index]
                and tokens[index].text[0].isupper()
            )
            if follows_end or index - start == MAX_PARSED_TOKENS:
                yield range(start, index)
                start = index
        if start < end:
            yield range(start, end)
