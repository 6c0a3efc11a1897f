"""The deep-syntactic tree (Mille 2014, section 3.2.3), derived from an ordered UD tree.

Each word first gets a label, by the rules here or by the learned transducer, and the tree is built from the
labels. As in Meaning-Text Theory, a meaningful preposition or conjunction heads its phrase, and each
conjunct, or part of a name, depends on the previous one.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from phrasewright.deep.layers import grammemes
from phrasewright.deep.layers.government import ARGUMENTS, Government, is_passive
from phrasewright.deep.layers.marks import get_enclosure_type
from phrasewright.deep.layers.reduction import REMOVED, remove_function_words
from phrasewright.deep.tree import (
    DROPPED,
    canonicalise_tree,
    compute_spans,
    get_feature,
    list_dependents,
    order_top_down,
    select_nodes,
    strip_subtype,
)
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, join_feats, split_feats

ROOT, ATTR, APPEND, COORD = "root", "ATTR", "APPEND", "COORD"
RELATIONS = frozenset({ROOT, *ARGUMENTS, ATTR, APPEND, COORD})
LINK = "LINK"
"""Labels a meaningful preposition or conjunction while it is a dependent, as in UD."""
CONNECTIVES = ("ADP", "SCONJ", "CCONJ", "PART")
_BACKGROUND_RELATIONS = {"parataxis", "discourse", "vocative", "dislocated", "list", "reparandum", "orphan"}
_PART_TYPES = {"flat": "Name", "fixed": "Fixed", "goeswith": "Fixed"}
_JOIN_TYPES = {"fixed": "Fixed", "compound:prt": "Particle"}
_SUBJECTS = ("nsubj", "csubj")


def derive_deep_tree(sentence: Tree, government: Government) -> Tree:
    """Return the deep tree of `sentence`, labelled by the rules and `government`."""
    return build_deep_tree(sentence, label_words(sentence, government), government)


def label_words(sentence: Tree, government: Government) -> list[str]:
    """Return the deep relation, LINK or REMOVED for each word of `sentence`."""
    children, is_detached = list_dependents(sentence), flag_detached_phrases(sentence)
    labels = [ROOT] * len(sentence)
    for head, child_indices in zip(sentence, children, strict=False):
        relations = {sentence[index].relation for index in child_indices}
        for index in child_indices:
            is_gap = strip_subtype(head.relation) == "acl" and grammemes.is_relative_argument(sentence[index])
            labels[index] = (
                REMOVED
                if is_gap and not children[index]
                else _label_word(sentence[index], relations, is_detached[index])
            )
    for index, marker in enumerate(sentence):
        if (
            strip_subtype(marker.relation) in ("case", "mark")
            and labels[index] != ROOT
            and not children[index]
        ):
            phrase = sentence[marker.head]
            if phrase.head != NO_HEAD:
                passive = is_passive(sentence, phrase.head, children[phrase.head])
                argument = government.get_argument(marker, phrase, sentence[phrase.head], passive)
                if argument is not None:
                    labels[index] = REMOVED
                    if labels[marker.head] == ATTR or (argument and labels[marker.head] == APPEND):
                        is_complement = phrase.relation == "nmod"
                        labels[marker.head] = argument or ("II" if is_complement else ATTR)
    return labels


def _label_word(word: Node, sibling_relations: set[str], is_detached: bool) -> str:
    relation = strip_subtype(word.relation)
    if relation in ("punct", "aux", "cop", "expl") or (relation == "det" and grammemes.is_article(word)):
        return REMOVED
    if relation in ("case", "mark", "cc"):
        return LINK if word.upos in CONNECTIVES and word.relation != "cc:preconj" else ATTR
    if relation in _SUBJECTS:
        return "II" if word.relation.endswith(":pass") else "I"
    if relation in ("ccomp", "xcomp"):
        return "III" if sibling_relations & {"obj", "nsubj:pass"} else "II"
    if relation in _BACKGROUND_RELATIONS or (
        is_detached and relation not in ("obj", "iobj", "conj", *_PART_TYPES)
    ):
        return APPEND
    return {"obj": "II", "iobj": "III", "conj": COORD}.get(relation, ATTR)


def flag_detached_phrases(sentence: Tree) -> list[bool]:
    """Return whether punctuation separates each phrase of `sentence` from its head, marking background."""
    is_word = [node.relation != "punct" for node in sentence]
    parts = [not word and _is_phrase_separator(sentence, index) for index, word in enumerate(is_word)]
    return [
        parts[last + 1] if last < node.head else 0 <= node.head < first and parts[first - 1]
        for node, first, last in zip(sentence, *compute_spans(sentence, is_word), strict=True)
    ]


def _is_phrase_separator(sentence: Tree, index: int) -> bool:
    """Return whether the mark at `index` separates phrases; quotes and word-internal `-` and `/` do not."""
    mark = sentence[index]
    is_unspaced = index and not (mark.space_after or sentence[index - 1].space_after)
    return get_enclosure_type(mark.lemma) != "Quote" and not (is_unspaced and mark.lemma in ("-", "/"))


def build_deep_tree(sentence: Tree, labels: Sequence[str], government: Government) -> Tree:
    """Return the canonical deep tree of `sentence` for `labels`.

    Each origin lists the node's word, then the words that it absorbed.
    """
    tree = remove_function_words(sentence, labels)
    children = list_dependents(sentence)
    for index, node in enumerate(list(tree)):
        word, *absorbed = (sentence[source] for source in node.origin)
        child_indices = children[node.origin[0]]
        verbs = grammemes.list_verbs(word, absorbed)
        feats = grammemes.extract_word_features(word)
        if len(verbs) > 1 or word.upos in ("VERB", "AUX"):
            feats |= grammemes.extract_verbal_features(verbs, government.auxiliaries)
            feats["Voice"] = "Pass" if is_passive(sentence, node.origin[0], child_indices) else ""
            if subject := _restore_dropped_subject(word, verbs, [sentence[child] for child in child_indices]):
                tree.append(replace(subject, head=index, relation="II" if feats["Voice"] else "I"))
        if absorbed:
            feats |= {
                "Definite": grammemes.get_definiteness(absorbed),
                "Enclosed": grammemes.encode_enclosure_types(absorbed),
            }
            for pronoun in filter(grammemes.is_relative_argument, absorbed):
                feats["Gap"] = "I" if pronoun.relation == "nsubj" else "II"
            if any(other.relation in ("expl:pv", "expl:pass", "expl:impers") for other in absorbed):
                feats["Reflex"] = "Yes"
        if word.head == NO_HEAD:
            feats["ClauseType"] = grammemes.get_sentence_type(sentence)
        if word.relation.endswith(":poss"):
            feats["Poss"] = "Yes"
        feats["Part"] = _PART_TYPES.get(strip_subtype(word.relation), "")
        node.feats = join_feats(feats)
        # Remaining auxiliaries function as verbs, and remaining articles as pronouns.
        node.upos = "VERB" if word.upos == "AUX" else "PRON" if grammemes.is_article(word) else word.upos
    tree = _join_lexemes(tree, sentence)
    _chain_members(tree)
    _raise_links(tree)
    return canonicalise_tree(tree)


def _restore_dropped_subject(word: Node, verbs: Sequence[Node], child_indices: Sequence[Node]) -> Node | None:
    """Return a node for the dropped subject of `word`, or None.

    Conjuncts share a subject and a relative clause has its antecedent, so they get none.
    """
    finite = grammemes.find_finite_verb(verbs)
    if (
        finite is None
        or get_feature(finite, "Mood") == "Imp"
        or strip_subtype(word.relation) in ("conj", "acl", "xcomp")
    ):
        return None
    feats = {name: get_feature(finite, name) for name in ("Number", "Person")}
    if not any(feats.values()) or any(strip_subtype(node.relation) in _SUBJECTS for node in child_indices):
        return None
    return Node(DROPPED, "PRON", feats=join_feats(feats))


def _join_lexemes(tree: Tree, sentence: Tree) -> Tree:
    """Return `tree` with lexemes such as `pick_up` and `because_of` merged into one node each.

    The merged words follow the main word in the node's origin.
    """
    children, removed = list_dependents(tree), set()
    for node, child_indices in zip(tree, children, strict=False):
        for relation, join_type in _JOIN_TYPES.items() if child_indices else ():
            parts = [
                index
                for index in child_indices
                if tree[index].origin and sentence[tree[index].origin[0]].relation == relation
            ]
            lemmas = [node.lemma, *(tree[index].lemma for index in parts)]
            if parts and "_" not in "".join(lemmas) and not any(children[index] for index in parts):
                words = [node, *(tree[index] for index in parts)]
                absorbed = [source for word in words for source in word.origin[1:]]
                node.lemma, node.origin = "_".join(lemmas), (*(word.origin[0] for word in words), *absorbed)
                node.feats = join_feats({**split_feats(node.feats), "Joined": join_type})
                removed.update(parts)
    return (
        select_nodes(tree, (index for index in range(len(tree)) if index not in removed)) if removed else tree
    )


def _chain_members(tree: Tree) -> None:
    for children in list_dependents(tree)[:-1]:
        parts = [index for index in children if "Part=" in tree[index].feats]
        for members in (parts, [index for index in children if tree[index].relation == COORD]):
            for earlier, index in pairwise(members):
                tree[index].head = earlier


def _raise_links(tree: Tree) -> None:
    children = list_dependents(tree)
    for phrase in order_top_down(children):
        links = [index for index in children[phrase] if tree[index].relation == LINK]
        # The link nearest to the phrase's head word is raised first.
        top = phrase
        for link in sorted(links, key=lambda index: abs(index - phrase)):
            tree[link].head, tree[link].relation = tree[top].head, tree[top].relation
            tree[top].head, tree[top].relation, top = link, "II", link
