"""How label granularity and morphological features bear on parsing (Mille 2014, sections 5.1 and 5.2).

At small scale: UDPipe's parser, with few hidden units, learns from a part of AnCora's development set, and is
scored on a part of its test set. Words and tags are given, and punctuation is not scored.
"""

from collections.abc import Callable
from dataclasses import replace

from bench import Bench
from deep_generation import get_treebank_path

from phrasewright.deep.parsing.udpipe import Parser, train_parser
from phrasewright.deep.tree import strip_subtype
from phrasewright.formats.conllu import Node, Sentence, join_feats, read_conllu, split_feats

TRAINING_SIZE, TEST_SIZE, EPOCHS, HIDDEN_UNITS = 500, 500, 3, 50
GROUPS = {
    "subject": "nsubj csubj",
    "object": "obj iobj ccomp xcomp",
    "adverbial": "obl advcl advmod vocative discourse dislocated",
    "modifier": "nmod appos nummod acl amod det",
    "marker": "case mark cc",
    "auxiliary": "aux cop expl",
    "name": "flat fixed compound",
    "conjunct": "conj parataxis list orphan",
    "punct": "punct",
    "root": "root",
}
GROUP_BY_RELATION = {relation: group for group, relations in GROUPS.items() for relation in relations.split()}
FEATURE_SETS = {
    "no features": (),
    "gender and number": ("Gender", "Number"),
    "verb form, mood and tense": ("VerbForm", "Mood", "Tense"),
}

NodeTransform = Callable[[Node], Node]


def get_coarse_label(relation: str) -> str:
    """Return the group of `relation` in GROUPS, or `dep`."""
    return GROUP_BY_RELATION.get(strip_subtype(relation), "dep")


def _coarsen_relation(node: Node) -> Node:
    return replace(node, relation=get_coarse_label(node.relation))


def _refine_relation(node: Node) -> Node:
    """Return `node` with its word class as the subtype of its relation."""
    return replace(
        node, relation=f"{strip_subtype(node.relation)}:{node.upos.lower()}" if node.head >= 0 else "root"
    )


def _make_feature_filter(names: tuple[str, ...]) -> NodeTransform:
    return lambda node: replace(
        node, feats=join_feats({n: split_feats(node.feats).get(n, "") for n in names})
    )


def measure(bench: Bench) -> dict:
    """Return attachment scores for each label set and feature set."""
    training = read_conllu(get_treebank_path(bench, "es_ancora", "dev"))[:TRAINING_SIZE]
    test = read_conllu(get_treebank_path(bench, "es_ancora", "test"))[:TEST_SIZE]
    transforms: dict[str, NodeTransform] = {
        "UD labels, all features": lambda node: node,
        "coarse labels": _coarsen_relation,
        "fine labels": _refine_relation,
        **{name: _make_feature_filter(names) for name, names in FEATURE_SETS.items()},
    }
    table = {}
    for name, transform in transforms.items():
        training_set, references = (
            [Sentence([transform(node) for node in s.nodes]) for s in split] for split in (training, test)
        )
        model = bench.work_directory / "experiment.udpipe"
        model.write_bytes(train_parser(training_set, EPOCHS, from_tags=True, hidden_units=HIDDEN_UNITS))
        pairs = [
            (predicted, expected)
            for parsed, sentence in zip(
                Parser(model).predict_dependencies(references), references, strict=True
            )
            for predicted, expected in zip(parsed.nodes, sentence.nodes, strict=True)
            if expected.upos != "PUNCT"
        ]
        attached = [
            (predicted.relation, expected.relation)
            for predicted, expected in pairs
            if predicted.head == expected.head
        ]
        group = str if transform is _coarsen_relation else get_coarse_label
        table[name] = {
            "Labels": len({node.relation for sentence in training_set for node in sentence.nodes}),
            "UAS": 100 * len(attached) / len(pairs),
            "LAS": 100 * sum(predicted == expected for predicted, expected in attached) / len(pairs),
            "LAS on coarse labels": 100
            * sum(group(predicted) == group(expected) for predicted, expected in attached)
            / len(pairs),
        }
    return table
