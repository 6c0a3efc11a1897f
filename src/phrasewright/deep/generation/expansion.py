"""From a deep tree to an unordered surface tree: relations, function words, then agreement.

Input trees have content words as heads, and are canonical.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

from phrasewright.deep.generation.insertion import Alternative, FunctionWords, HypernodeInserter, RuleInserter
from phrasewright.deep.learning.classifier import CandidateMap, Classifier, Instances, group_candidates
from phrasewright.deep.learning.forest import Forest
from phrasewright.deep.settings import Insertion
from phrasewright.deep.tree import canonicalise_tree, get_feature, is_dropped, list_dependents, select_nodes
from phrasewright.formats.conllu import Node, Tree, join_feats, split_feats
from phrasewright.runtime.records import StorageKey

_RELATION_TEMPLATES = """
    rel, rel upos, rel upos h.upos, rel lemma, rel h.lemma upos, rel lemma h.lemma, rel lemma h.upos,
    rel upos feats, rel upos h.verbal, rel upos marker h.upos, rel marker lemma, rel marker h.lemma,
    rel upos kinds h.upos, rel upos tense core, rel upos tense core h.upos, rel upos tense h.lemma,
    rel upos definite det h.upos, rel upos h.upos h.definite definite, rel shape h.shape upos h.upos,
    rel upos before h.upos, rel upos h.kinds, rel upos size h.upos, rel kind upos h.upos side, rel lemma side,
    rel upos h.upos side, rel end3 upos, rel upos number h.number h.upos definite, rel lemma h.core,
    rel upos h.upos h.verbal marker, rel upos wh core h.upos, rel upos h.lemma h.core, rel h.end3 upos,
    rel upos h.upos h.tense h.core, rel upos enclosed h.upos, rel lemma det definite, rel lemma before, group,
    group upos, group upos marker, group upos h.core
"""
_TAG_TEMPLATES = """
    upos, upos lemma, upos meaning, upos rel, lemma rel, lemma meaning, upos tense, upos agree, upos kind,
    upos helpers, upos helpers tense, upos helpers verbal, upos tense verbal modal, upos marker,
    upos rel marker, upos rel marker core, upos s.agree, upos s.agree tense helpers, upos s.lemma,
    upos s.upos s.plural, upos s.det s.upos, lemma s.agree, upos rel before, upos rel h.agree, upos end2,
    upos end3, upos rel h.end2, upos rel h.lemma, upos rel h.tense, upos rel h.tense h.helpers,
    lemma rel h.helpers, lemma rel h.helpers h.tense, lemma h.verbal h.modal rel, upos h.helpers h.marker,
    upos rel role h.lemma, upos rel marker h.lemma, upos core helpers rel, upos rel before helpers core,
    upos h.s.agree rel, lemma marker rel, upos definite det, upos shape, upos rel h.det h.definite,
    upos rel h.rel h.core, upos rel o.agree core, upos rel h.marker, lemma h.upos rel, upos role verbal rel
"""
_MAX_MODAL_SPLITS = 4
_INHERENT_NUMBER_CLASSES = ("NOUN", "PROPN", "ADJ")
_MAX_LOSS = 1.0  # the training margin; function words with a larger loss are rarely correct


class Expansion(NamedTuple):
    """An unordered surface tree and its score deficit."""

    tree: Tree
    loss: float  # 0 for the best


@dataclass(frozen=True)
class Expander:
    """The classifiers for surface relations, function words and tags."""

    relations: Classifier
    relation_candidates: Annotated[CandidateMap, StorageKey("relation_menus")]
    hypernodes: HypernodeInserter | None
    rules: RuleInserter | None
    tags: Classifier
    tag_candidates: Annotated[CandidateMap, StorageKey("tag_menus")]

    @classmethod
    def train(
        cls, deep: Sequence[Tree], sentences: Sequence[Tree], method: Insertion, epochs: int
    ) -> tuple[Self, list[Tree]]:
        """Return an expander trained on `deep` and `sentences`, and the gold surface trees.

        The origins of those trees are word indices. `method` selects the function word inserter.
        """
        forest = Forest(deep)
        pairs = [(node, sentence) for tree, sentence in zip(deep, sentences, strict=True) for node in tree]
        relations = [
            sentence[node.origin[0]].relation if node.origin else "nsubj" for node, sentence in pairs
        ]
        relation_candidates = group_candidates(
            (node.relation for node in forest.nodes), relations, min_count=3
        )
        relation_candidates |= group_candidates(_list_relation_groups(forest), relations, min_count=3)
        relation_model = Classifier.train(
            _build_relation_instances(forest, relation_candidates), relations, epochs
        )
        forest = Forest(_relabel_trees(forest, relations))
        absorbed = [
            sorted(
                (_encode_word(sentence[index]), index)
                for index in node.origin[1:]
                if sentence[index].relation != "punct"
            )
            for node, sentence in pairs
        ]
        words = [[word for word, _ in node_words] for node_words in absorbed]
        non_modal_words = [
            [word for word in node_words if word not in _list_modals(node)]
            for node, node_words in zip(forest.nodes, words, strict=True)
        ]
        hypernodes = (
            HypernodeInserter.train(forest, non_modal_words, epochs) if method == "hypernodes" else None
        )
        rules = RuleInserter.train(forest, non_modal_words, epochs) if method == "rules" else None
        forest = Forest(
            _insert_words(forest, words, [[(index,) for _, index in node_words] for node_words in absorbed])
        )
        tags = [
            _encode_tag(sentence[node.origin[0]] if node.origin else node)
            for tree, sentence in zip(forest.trees, sentences, strict=True)
            for node in tree
        ]
        tag_candidates = group_candidates((node.upos for node in forest.nodes), tags, min_count=3)
        tag_candidates |= group_candidates(*_list_closed_class_tags(forest, tags))
        tag_model = Classifier.train(_build_tag_instances(forest, tag_candidates), tags, epochs)
        expander = cls(relation_model, relation_candidates, hypernodes, rules, tag_model, tag_candidates)
        return expander, _apply_tags(forest, tags)

    def expand_trees(self, deep: Sequence[Tree], count: int) -> list[list[Expansion]]:
        """Return each `deep` tree's best expansion and up to `count - 1` that differ in one node's function
        words.
        """
        forest = Forest(deep)
        forest = Forest(
            _relabel_trees(
                forest,
                self.relations.predict_labels(_build_relation_instances(forest, self.relation_candidates)),
            )
        )
        inserter = self.hypernodes or self.rules
        predictions = inserter.predict_words(forest) if inserter else [[] for _ in forest.nodes]
        alternatives = inserter.predict_alternatives(forest, predictions) if inserter and count > 1 else []
        choices = _list_variants(forest, predictions, alternatives, count)
        forest = Forest(
            [
                select_nodes(tree, range(len(tree)))
                for tree, variants in zip(forest.trees, choices, strict=True)
                for _ in variants
            ]
        )
        inserted = [node_words for variants in choices for words, _ in variants for node_words in words]
        words = [
            sorted({*node_words, *_list_modals(node)})
            for node, node_words in zip(forest.nodes, inserted, strict=True)
        ]
        forest = Forest(_insert_words(forest, words, [[()] * len(node_words) for node_words in words]))
        trees = iter(
            _apply_tags(forest, self.tags.predict_labels(_build_tag_instances(forest, self.tag_candidates)))
        )
        return [[Expansion(next(trees), loss) for _, loss in variants] for variants in choices]


def _list_variants(
    forest: Forest, predictions: FunctionWords, alternatives: list[Alternative], count: int
) -> list[list[tuple[FunctionWords, float]]]:
    """Return up to `count` assignments of function words for each tree of `forest`, with their losses."""
    choices = [[(words, 0.0)] for words in forest.split_by_tree(predictions)]
    for loss, node, words in sorted(
        alternative for alternative in alternatives if alternative.loss < _MAX_LOSS
    ):
        variants = choices[forest.offsets.searchsorted(node, "right") - 1]
        if len(variants) < count:
            changed = list(variants[0][0])
            changed[node - forest.starts[node]] = words
            variants.append((changed, loss))
    return choices


def _encode_word(word: Node) -> str:
    return f"{word.relation}\t{word.upos}\t{word.lemma.lower()}"


def _list_modals(node: Node) -> list[str]:
    """Return the encoded modals in the features of `node`, which are inserted even if unseen in training."""
    return [
        f"aux\tAUX\t{lemma}" for lemma in get_feature(node, "Modal").split(",", _MAX_MODAL_SPLITS) if lemma
    ]


def _encode_tag(word: Node) -> str:
    return "\t".join([word.upos, word.xpos, *filter(None, word.feats.split("|"))])


def _list_relation_groups(forest: Forest) -> list[str]:
    """Return each node's candidate group. Voice selects the subject, so passives have separate groups."""
    passive = [get_feature(node, "Voice") == "Pass" for node in forest.nodes] + [False]
    pairs = zip(forest.nodes, forest.heads.tolist(), strict=True)
    return [node.relation + " of a passive" * passive[head] for node, head in pairs]


def _build_relation_instances(forest: Forest, candidates: CandidateMap) -> Instances:
    groups = _list_relation_groups(forest)
    forest.add_column("group", groups)
    forest.add_column("side", (str(node.hint > 0) if node.hint else "" for node in forest.nodes))
    candidate_lists = [
        candidates.get(group) or candidates.get(node.relation, ("dep",))
        for node, group in zip(forest.nodes, groups, strict=True)
    ]
    return Instances(_RELATION_TEMPLATES, forest, candidate_lists, forest.heads)


def _relabel_trees(forest: Forest, relations: list[str]) -> list[Tree]:
    """Return the trees of `forest` with surface `relations`, keeping deep relations and features on the
    nodes.
    """
    return forest.split_by_tree(
        [
            Node(
                node.lemma,
                node.upos,
                "",
                node.feats,
                node.head,
                new,
                node.hint,
                node.origin,
                node.relation,
                node.feats,
            )
            for node, new in zip(forest.nodes, relations, strict=True)
        ]
    )


def _insert_words(forest: Forest, words: FunctionWords, origins: list[list[tuple[int, ...]]]) -> list[Tree]:
    """Return the trees of `forest` with the function `words` and their `origins` appended.

    In UD a function word depends on its content word, unless it completes a fixed expression such as `out
    of`.
    """
    trees = []
    for tree, tree_words, tree_origins in zip(
        forest.trees, forest.split_by_tree(words), forest.split_by_tree(origins), strict=True
    ):
        expanded = list(tree)
        for index, (inserted, sources) in enumerate(zip(tree_words, tree_origins, strict=True)):
            first = len(expanded)
            for word, origin in zip(inserted, sources, strict=True):
                relation, upos, lemma = word.split("\t")
                head = first if relation == "fixed" and len(expanded) > first else index
                expanded.append(Node(lemma, upos, head=head, relation=relation, origin=origin))
        trees.append(expanded)
    return trees


def _list_closed_class_tags(forest: Forest, tags: list[str]) -> tuple[list[str], list[str]]:
    """Return the lemma groups and `tags` of closed-class words, which take only their lemma's tags."""
    closed = [index for index, node in enumerate(forest.nodes) if _is_closed_class(node)]
    return [_get_lemma_group(forest.nodes[index]) for index in closed], [tags[index] for index in closed]


def _is_closed_class(node: Node) -> bool:
    return node.upos in ("ADP", "CCONJ", "DET", "PART", "PRON", "SCONJ", "Fixed", "Particle")


def _get_lemma_group(node: Node) -> str:
    return f"{node.upos} {node.lemma.lower()}"


def _build_tag_instances(forest: Forest, candidates: CandidateMap) -> Instances:
    coordinated = {
        head
        for node, head in zip(forest.nodes, forest.heads.tolist(), strict=True)
        if node.relation == "conj"
    }
    forest.add_column("plural", ("yes" if index in coordinated else "" for index in range(len(forest.nodes))))
    candidate_lists = [
        (_is_closed_class(node) and candidates.get(_get_lemma_group(node)))
        or candidates.get(node.upos)
        or (_encode_tag(node),)
        for node in forest.nodes
    ]
    return Instances(_TAG_TEMPLATES, forest, candidate_lists, forest.heads)


def _apply_tags(forest: Forest, tags: list[str]) -> list[Tree]:
    """Set `tags` on the nodes and return canonical trees without the subjects restored for agreement."""
    for node, tag in zip(forest.nodes, tags, strict=True):
        if is_dropped(node):
            continue
        node.upos, node.xpos, *feats = tag.split("\t")
        node.feats = "|".join(feats)
        number = split_feats(node.deep_feats).get("Number") if node.upos in _INHERENT_NUMBER_CLASSES else None
        if number and f"Number={number}" not in feats:
            node.feats = join_feats({**split_feats(node.feats), "Number": number})
    trees = []
    for tree in forest.trees:
        children = list_dependents(tree)
        overt_indices = (
            index for index in range(len(tree)) if not index or children[index] or not is_dropped(tree[index])
        )
        trees.append(canonicalise_tree(select_nodes(tree, overt_indices)))
    return trees
