"""Contractions and spacing: whether a space, no space or a contraction joins each word to the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from phrasewright.deep.learning.classifier import Classifier, Instances, group_candidates
from phrasewright.deep.learning.forest import Forest
from phrasewright.formats.conllu import Tree

_TEMPLATES = """
    form, x.form, form x.form, look x.look, form x.look, look x.form, upos x.upos, form x.upos, upos x.form,
    form again, x.form x.again, form before, x.form before, form p.look x.look, x.form look x.x.look,
    upos tense x.form, upos tense x.upos x.attached, form x.form x.upos, form x.form x.look,
    form p.upos x.upos, x.form upos x.x.upos, x.form x.attached, upos x.form x.x.form, form p.form,
    before upos x.upos x.attached, form x.form x.x.upos
"""
_SPACE, _NO_SPACE, _CONTRACT = "space", "touch", "fuse"


@dataclass(frozen=True)
class Joiner:
    """A classifier for the gap after each word, and the treebank's contractions."""

    gaps: Classifier
    contractions: dict[str, str]  # keyed by tab-separated words; plain concatenations are omitted

    @classmethod
    def train(cls, trees: Sequence[Tree], epochs: int) -> Self:
        """Return a joiner trained on the ordered `trees` for `epochs` passes."""
        gaps = [gap for tree in trees for gap in _iter_gap_labels(tree)]
        multiword_tokens = [
            (
                "\t".join(word.form.lower() for word in tree[index : index + node.token_word_count]),
                node.token.lower(),
            )
            for tree in trees
            for index, node in enumerate(tree)
            if node.token
        ]
        spellings = group_candidates(
            (words for words, _ in multiword_tokens), (token for _, token in multiword_tokens)
        )
        contractions = {
            words: tokens[0] for words, tokens in spellings.items() if tokens[0] != words.replace("\t", "")
        }
        return cls(Classifier.train(_build_instances(Forest(trees)), gaps, epochs), contractions)

    def join_words(self, trees: Sequence[Tree]) -> None:
        """Set the spaces and multiword tokens of the ordered, inflected `trees` in place."""
        forest = Forest(trees)
        for tree, gaps in zip(
            trees, forest.split_by_tree(self.gaps.predict_labels(_build_instances(forest))), strict=True
        ):
            start = 0
            for index, gap in enumerate(gaps):
                tree[index].space_after = gap != _NO_SPACE
                if gap != _CONTRACT:
                    if index > start:
                        tree[start].token = self._contract_forms(
                            [node.form for node in tree[start : index + 1]]
                        )
                        tree[start].token_word_count = index + 1 - start
                    start = index + 1

    def _contract_forms(self, forms: list[str]) -> str:
        token = self.contractions.get("\t".join(forms).lower())
        if token is None:
            return "".join(forms)
        return token.capitalize() if forms[0][:1].isupper() else token


def _iter_gap_labels(tree: Tree) -> Iterator[str]:
    token_end = 0
    for index, node in enumerate(tree):
        token_end = max(token_end, index + node.token_word_count - 1)
        yield (
            _CONTRACT
            if index < token_end
            else _SPACE
            if node.space_after or index == len(tree) - 1
            else _NO_SPACE
        )


def _build_instances(forest: Forest) -> Instances:
    parities, attached, candidates = [], [], []
    for tree in forest.trees:
        form_counts: Counter[str] = Counter()
        for index, node in enumerate(tree):
            # A straight quote closes if it has come an odd number of times before.
            parities.append("odd" if form_counts[node.form] % 2 else "")
            form_counts[node.form] += 1
            attached.append("back" if index - 3 <= node.head < index else "")
        candidates += [(_SPACE, _NO_SPACE, _CONTRACT)] * (len(tree) - 1) + [(_SPACE,)]
    forest.add_column("again", parities)
    forest.add_column("attached", attached)
    return Instances(_TEMPLATES, forest, candidates, forest.previous)
