"""The deep input of the Surface Realisation Shared Task, T2 (Mille et al. 2018), derived from a UD tree.

It is the native deep layer with other labels and fewer features. Deriving it lets any treebank train for
that input.
"""

from collections.abc import Sequence

from phrasewright.deep.layers import grammemes
from phrasewright.deep.layers.government import PERFECT, PROGRESSIVE
from phrasewright.deep.layers.marks import get_clause_type
from phrasewright.deep.layers.reduction import REMOVED, remove_function_words
from phrasewright.deep.layers.surface import add_order_hints
from phrasewright.deep.tree import (
    DROPPED,
    canonicalise_tree,
    get_feature,
    list_dependents,
    select_nodes,
    strip_subtype,
)
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, join_feats, split_feats

_LABELS = {
    "A1": "nsubj csubj",
    "A2": "obj ccomp xcomp",
    "A3": "iobj",
    "A1INV": "advmod amod det nummod acl",
    "A2INV": "cc mark case",
    "LIST": "conj list",
    "NAME": "compound flat fixed",
    "ADDRESSEE": "vocative",
    **{name.upper(): name for name in ("root", "dep", "parataxis", "goeswith", "reparandum")},
}
_LABEL_BY_RELATION = {
    relation: label for label, relations in _LABELS.items() for relation in relations.split()
}
RELATIONS = frozenset(
    {*_LABELS, "AM", "AMINV", "AUX", *(f"A{number}{end}" for number in range(1, 7) for end in ("", "INV"))}
)
# The task's own definition names the auxiliaries of its languages.
_AUXILIARIES = {
    ("Tense", "Pres"): "do",
    ("Tense", "Fut"): "will shall",
    ("Mood", "Pot"): "can could may might poder",
    ("Mood", "Nec"): "must should ought deber",
    ("Mood", "Cnd"): "would",
    ("Aspect", PERFECT): "have haber",
    ("Aspect", PROGRESSIVE): "be estar",
}
_FEATURE_BY_AUXILIARY = {
    lemma: meaning for meaning, lemmas in _AUXILIARIES.items() for lemma in lemmas.split()
}
_KEPT_FEATURES = (
    "Degree",
    "NumType",
    "Poss",
    "PronType",
    "Reflex",
    "Definite",
    "Tense",
    "Aspect",
    "ClauseType",
)


def normalise_tree(tree: Tree) -> Tree:
    """Return the canonical `tree` with only the features that the task's files and this derivation share."""
    result = canonicalise_tree(tree)
    children = list_dependents(result)
    articles = {
        index
        for index, node in enumerate(result)
        if index and grammemes.is_article(node) and not children[index]
    }
    for node, child_indices in zip(result, children, strict=False):
        feats = dict(split_feats(node.feats))
        for article in articles.intersection(child_indices):
            feats["Definite"] = get_feature(result[article], "Definite")
        if node.upos != "VERB":
            feats.pop("Aspect", None)
        names = _KEPT_FEATURES + (("Number", "Person") if node.upos in grammemes.NOMINALS else ())
        mood = feats.get("Mood", "")
        kept = {name: feats.get(name, "") for name in names} | {
            "Mood": "" if mood in ("Ind", "Sub") else mood
        }
        node.feats, node.xpos = join_feats(kept), ""
    return canonicalise_tree(
        select_nodes(result, (index for index in range(len(result)) if index not in articles))
    )


def derive_task_tree(sentence: Tree) -> Tree:
    """Return the T2 tree of the ordered UD tree `sentence`."""
    children = list_dependents(sentence)
    labels = [_label_word(sentence, index, children) for index in range(len(sentence))]
    tree = remove_function_words(sentence, labels)
    hinted = add_order_hints(sentence, ("compound", "flat", "fixed"))
    for index, node in enumerate(list(tree)):
        word, *absorbed = (sentence[source] for source in node.origin)
        if (
            word.relation != "conj"
            or sum(sentence[child].relation == "conj" for child in children[word.head]) > 1
        ):
            node.hint = hinted[node.origin[0]].hint
        feats = dict(split_feats(word.feats)) | _extract_clause_features(word, absorbed)
        feats["Definite"] = grammemes.get_definiteness(absorbed) or feats.get("Definite", "")
        if word.head == NO_HEAD:
            marks = (get_clause_type(mark.lemma) for mark in absorbed if mark.relation == "punct")
            feats["ClauseType"] = next(filter(None, reversed(list(marks))), "")
        node.feats = join_feats(feats)
        if _has_dropped_subject(word, absorbed, [sentence[child] for child in children[node.origin[0]]]):
            finite = grammemes.find_finite_verb(grammemes.list_verbs(word, absorbed)) or word
            agreement = {name: get_feature(finite, name) for name in ("Number", "Person")} | {
                "PronType": "Prs"
            }
            tree.append(Node(DROPPED, "PRON", feats=join_feats(agreement), head=index, relation="A1"))
    return normalise_tree(tree)


def _label_word(sentence: Tree, index: int, children: Sequence[Sequence[int]]) -> str:
    word = sentence[index]
    if word.head == NO_HEAD:
        return "ROOT"
    relation, head = strip_subtype(word.relation), sentence[word.head]
    if relation == "case" and children[index]:
        return "A2INV"
    if word.relation == "aux" and word.lemma.lower() not in _FEATURE_BY_AUXILIARY:
        return "AUX"
    if relation in ("punct", "aux", "cop", "case", "expl") or (
        relation == "det" and grammemes.is_article(word)
    ):
        return REMOVED
    if relation == "mark" and strip_subtype(head.relation) in ("ccomp", "xcomp", "csubj"):
        return REMOVED
    if grammemes.is_relative_argument(word) and strip_subtype(head.relation) == "acl":
        return REMOVED
    if word.relation.endswith("subj:pass"):
        return "A2"
    if relation in ("obj", "ccomp", "xcomp"):
        siblings = (sentence[other] for other in children[word.head])
        return "A3" if any(_rank_complement(other) < _rank_complement(word) for other in siblings) else "A2"
    if relation == "acl":
        return _label_clause(word, [sentence[child] for child in children[index]])
    if relation == "amod" and word.upos == "VERB":
        return "AM"
    return _LABEL_BY_RELATION.get(relation, "AM")


def _rank_complement(word: Node) -> int:
    """Return the rank of `word` among its head's complements. The lowest rank is the head's A2."""
    if word.relation in ("ccomp", "xcomp"):
        return 0 if word.upos == "VERB" else 2
    return 1 if word.relation in ("obj", "nsubj:pass") else 3


def _label_clause(verb: Node, child_indices: Sequence[Node]) -> str:
    """Return the label of the adnominal clause under `verb`: the argument that its noun fills in it."""
    if verb.relation == "acl" and get_feature(verb, "VerbForm") == "Inf":
        return "AM"
    present = {word.relation for word in child_indices if not grammemes.is_relative_argument(word)}
    if "nsubj" in present or "nsubj:pass" in present:
        return "AMINV" if present & {"obj", "nsubj:pass", "cop"} else "A2INV"
    is_passive = any(word.relation.endswith(":pass") for word in child_indices) or (
        get_feature(verb, "VerbForm") == "Part"
        and get_feature(verb, "Tense") == "Past"
        and "aux" not in present
    )
    return "A2INV" if is_passive else "A1INV"


def _extract_clause_features(word: Node, absorbed: Sequence[Node]) -> dict[str, str]:
    *auxiliary_nodes, _ = verbs = grammemes.list_verbs(word, absorbed)
    if not auxiliary_nodes:
        return {}
    finite = grammemes.find_finite_verb(verbs)
    feats = {"Tense": get_feature(finite or word, "Tense"), "Mood": get_feature(finite or word, "Mood")}
    meanings = {
        _FEATURE_BY_AUXILIARY.get(auxiliary.lemma.lower(), ("", ""))
        for auxiliary in auxiliary_nodes
        if auxiliary.relation == "aux"
    }
    for name, value in sorted(meanings):
        if name == "Aspect":
            feats[name] = feats.get(name, "") + value
        elif name:
            feats |= {"Tense": "Pres", name: value}
    return feats


def _has_dropped_subject(word: Node, absorbed: Sequence[Node], child_indices: Sequence[Node]) -> bool:
    finite = grammemes.find_finite_verb(grammemes.list_verbs(word, absorbed))
    if finite is None or not get_feature(finite, "Person") or strip_subtype(word.relation) in ("conj", "acl"):
        return False
    return not any(strip_subtype(node.relation) in ("nsubj", "csubj") for node in child_indices)
