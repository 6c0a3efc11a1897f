"""Inflection by edit scripts, and casing.

A script lists the edits that turn a lemma into a form. Offsets count from the lemma's end, where most
inflection happens, except that an added prefix stays at the start.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Self

from rapidfuzz.distance import Indel

from phrasewright.deep.learning.classifier import (
    CandidateMap,
    Candidates,
    Classifier,
    Instances,
    group_candidates,
)
from phrasewright.deep.learning.forest import Forest
from phrasewright.deep.tree import copy_without_form, get_feature
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, join_feats, split_feats
from phrasewright.runtime.records import StorageKey

_SPELLING_TEMPLATES = """
    upos feats, upos feats end1, upos feats end2, upos feats end3, upos feats end4, upos feats start3,
    upos feats end2 length, upos feats sounds, upos feats sounds end1, upos feats sounds length, tag end1,
    tag end2, tag end3, upos number end1, upos number end2, upos tense end2, upos tense end3, upos agree end2,
    upos end3, upos end4, upos sounds end1, lemma, lemma tense, lemma number, lemma agree, upos feats shape,
    lemma tag, shape length, shape length end2, shape length end3, tag sounds length, tag sounds end1,
    tag sounds length end1
"""
_CONTEXT_TEMPLATES = """
    lemma tag feats, lemma, lemma feats rel, lemma x.lemma, lemma p.lemma, lemma feats p.lemma,
    lemma feats x.lemma, lemma feats p.upos, lemma feats x.upos, lemma x.start1, lemma x.start3,
    lemma x.start1 x.shape, lemma feats s.agree s.upos, lemma feats s.lemma, lemma before,
    lemma before p.lemma, lemma feats p.cased x.lemma, lemma feats h.lemma, upos feats h.agree,
    upos feats h.det, lemma rel x.upos, lemma h.agree, lemma p.end1, lemma p.lemma p.feats,
    lemma p.lemma p.p.upos, feats p.lemma, lemma ending, lemma tag, lemma p.number, lemma persons,
    lemma persons p.lemma, lemma ending persons, lemma p.lemma x.upos, lemma p.lemma x.lemma,
    lemma p.lemma h.rel, lemma p.lemma rel h.upos, lemma p.upos p.rel, lemma h.lemma, lemma p.lemma h.lemma,
    lemma p.lemma p.opens, lemma p.lemma p.p.lemma, lemma span, persons span, persons ending, lemma p.cased,
    lemma x.lemma p.lemma h.asks
"""
_CASING_TEMPLATES = """
    opens, opens upos, opens shape, opens cased, cased upos, upos shape rel, p.lemma opens, p.lemma upos,
    before, before upos p.upos, before p.shape shape, upos p.shape x.shape, cased p.shape x.shape,
    rel h.shape, upos rel h.upos, cased h.cased, cased x.cased, cased p.cased, p.lemma p.p.upos,
    tag length shape, opens ending, upos ending h.rel, before rel h.upos h.shape
"""
_AS_LEMMA = "lemma"
_CASINGS: dict[str, Callable[[str], str]] = {
    _AS_LEMMA: str,
    "capital": lambda word: word[:1].title() + word[1:],
    "lower": str.lower,
    "upper": str.upper,
}
_IDENTITY_SCRIPT = ""
_FIELD_SEPARATOR = "\x1f"
_START = "^"
_DOUBLED = "\x1e"  # stands for the lemma's last letter, as in `digging`
_MAX_LEMMA_LENGTH = 60
_SMALL_STEP = 0.003  # labels for contractions and casing are noisy
_LARGE_STEP = 0.1
_NONSTANDARD_FEATURES = frozenset({"Typo", "Abbr", "Style", "Foreign"})


@lru_cache(1 << 16)
def compute_edit_script(lemma: str, form: str) -> str:
    """Return the script from `lemma` to `form`: (offset, old text, new text) triples, last edit first."""
    if lemma == form or len(lemma) > _MAX_LEMMA_LENGTH:
        return _IDENTITY_SCRIPT
    edits: list[tuple[int, int, str]] = []
    for step in Indel.opcodes(lemma, form):
        if step.tag != "equal":
            start, end, added = step.src_start, step.src_end, form[step.dest_start : step.dest_end]
            if edits and edits[-1][1] == start:
                start, _, earlier = edits.pop()
                added = earlier + added
            edits.append((start, end, added))
    start, end, added = edits[-1]
    if start == len(lemma) and len(added) > 2 and added[0] == lemma[-1]:
        edits[-1] = start, end, _DOUBLED + added[1:]
    fields = [
        (_START if end == 0 else str(len(lemma) - end), lemma[start:end], added)
        for start, end, added in reversed(edits)
    ]
    return _FIELD_SEPARATOR.join(field for edit in fields for field in edit)


@lru_cache(1 << 14)
def _parse_script(script: str) -> list[tuple[int, str, str]]:
    fields = script.split(_FIELD_SEPARATOR)
    triples = zip(fields[::3], fields[1::3], fields[2::3], strict=False)
    return [(int(offset) if offset.isdecimal() else -1, old, new) for offset, old, new in triples]


def apply_script(script: str, lemma: str) -> str | None:
    """Return the form that `script` makes of `lemma`, preserving its casing, or None if it does not apply."""
    form = lemma
    for offset, old, new in _parse_script(script):
        end = 0 if offset < 0 else len(lemma) - offset
        if end < len(old) or lemma[end - len(old) : end].lower() != old:
            return None
        form = form[: end - len(old)] + new.replace(_DOUBLED, lemma[-1]) + form[end:]
    return form or None


def _get_tag_key(node: Node) -> str:
    return f"{node.upos} {node.feats}"


def _get_lexicon_key(node: Node) -> str:
    return f"{node.lemma.lower()} {node.upos} {node.feats}"


@dataclass(frozen=True)
class Inflector:
    """Classifiers that select edit scripts: by context for seen words, and by spelling for unseen ones."""

    lexicon: Annotated[CandidateMap, StorageKey("seen")]
    by_context: Classifier
    by_spelling: Classifier
    # the scripts seen with several lemmas, by word class with features and without
    shared_scripts: Annotated[CandidateMap, StorageKey("general")]
    # by lemma
    lemma_scripts: Annotated[CandidateMap, StorageKey("own")]
    capitals: Classifier

    @classmethod
    def train(cls, trees: Sequence[Tree], epochs: int) -> Self:
        """Return an inflector trained on the forms of the ordered `trees`."""
        forest = _build_forest(trees)
        scripts = [compute_edit_script(node.lemma.lower(), node.form.lower()) for node in forest.nodes]
        entries = list(map(_get_lexicon_key, forest.nodes))
        lexicon = group_candidates(entries, scripts)
        instances = Instances(
            _CONTEXT_TEMPLATES, forest, [lexicon[entry] for entry in entries], forest.previous
        )
        types = [
            node for node in dict(zip(entries, forest.nodes, strict=True)).values() if _is_standard(node)
        ]
        top_scripts = [lexicon[_get_lexicon_key(node)][0] for node in types]
        shared_scripts, lemma_scripts = _group_scripts(types, top_scripts)
        forms = _apply_scripts(scripts, forest.nodes)
        casings = [
            next((name for name in _list_casings(form) if _CASINGS[name](form) == node.form), _AS_LEMMA)
            for form, node in zip(forms, forest.nodes, strict=True)
        ]
        return cls(
            lexicon,
            Classifier.train(instances, scripts, 3 * epochs, _SMALL_STEP),
            Classifier.train(
                _build_spelling_instances(types, shared_scripts, lemma_scripts),
                top_scripts,
                2 * epochs,
                _LARGE_STEP,
            ),
            shared_scripts,
            lemma_scripts,
            Classifier.train(_build_casing_instances(forest, forms), casings, 2 * epochs, _SMALL_STEP),
        )

    def predict_forms(self, trees: Sequence[Tree]) -> list[list[str]]:
        """Return the inflected, cased form of each word of the ordered `trees`."""
        forest = _build_forest(trees)
        nodes = [
            node if _get_lexicon_key(node) in self.lexicon else _remove_nonstandard_features(node)
            for node in forest.nodes
        ]
        candidates = [self.lexicon.get(_get_lexicon_key(node), ()) for node in nodes]
        new = [index for index, options in enumerate(candidates) if not options]
        instances = _build_spelling_instances(
            [nodes[index] for index in new], self.shared_scripts, self.lemma_scripts
        )
        for index, script in zip(new, self.by_spelling.predict_labels(instances), strict=True):
            candidates[index] = (script,)
        forms = _apply_scripts(
            self.by_context.predict_labels(
                Instances(_CONTEXT_TEMPLATES, forest, candidates, forest.previous)
            ),
            forest.nodes,
        )
        casings = self.capitals.predict_labels(_build_casing_instances(forest, forms))
        return forest.split_by_tree(
            [_CASINGS[casing](form) for casing, form in zip(casings, forms, strict=True)]
        )


def _is_standard(node: Node) -> bool:
    return _NONSTANDARD_FEATURES.isdisjoint(split_feats(node.feats))


def _remove_nonstandard_features(node: Node) -> Node:
    """Return `node` without features such as Typo and Abbr, whose unseen forms are unpredictable."""
    feats = {
        name: value for name, value in split_feats(node.feats).items() if name not in _NONSTANDARD_FEATURES
    }
    return replace(node, feats=join_feats(feats))


def _apply_scripts(scripts: Sequence[str], nodes: Sequence[Node]) -> list[str]:
    pairs = zip(scripts, nodes, strict=True)
    return [(script and apply_script(script, node.lemma)) or node.lemma for script, node in pairs]


def _group_scripts(types: Sequence[Node], scripts: Sequence[str]) -> tuple[CandidateMap, CandidateMap]:
    lemmas = [node.lemma.lower() for node in types]
    lemma_counts = Counter(script for _, script in dict.fromkeys(zip(lemmas, scripts, strict=True)))
    shared_scripts = [
        (group, script)
        for node, script in zip(types, scripts, strict=True)
        if lemma_counts[script] > 1
        for group in (_get_tag_key(node), node.upos)
    ]
    changed = [(lemma, script) for lemma, script in zip(lemmas, scripts, strict=True) if script]
    shared_candidates, lemma_candidates = (
        group_candidates((group for group, _ in pairs), (script for _, script in pairs))
        for pairs in (shared_scripts, changed)
    )
    return shared_candidates, lemma_candidates


def _build_spelling_instances(
    nodes: Sequence[Node], shared_scripts: CandidateMap, lemma_scripts: CandidateMap
) -> Instances:
    candidates = []
    for node in nodes:
        lemma = node.lemma.lower()
        shared = (
            shared_scripts.get(_get_tag_key(node)) or shared_scripts.get(node.upos, ())
            if lemma[-1:].isalpha()
            else ()
        )
        applicable = (script for script in shared if apply_script(script, lemma))
        candidates.append(
            tuple(dict.fromkeys([_IDENTITY_SCRIPT, *lemma_scripts.get(lemma, ()), *applicable]))
        )
    return Instances(
        _SPELLING_TEMPLATES, Forest([[copy_without_form(node, NO_HEAD, ())] for node in nodes]), candidates
    )


def _build_forest(trees: Sequence[Tree]) -> Forest:
    forest = Forest(trees)
    initial_flags: list[str] = []
    persons: list[str] = []
    for tree in trees:
        first = next((index for index, node in enumerate(tree) if node.upos != "PUNCT"), 0)
        initial_flags += ["yes" if index == first else "" for index in range(len(tree))]
        # Pronoun persons and sentence length indicate the register, on which contractions depend.
        persons += [
            " ".join(sorted({get_feature(node, "Person") for node in tree if node.upos == "PRON"}))
        ] * len(tree)
    forest.add_column("opens", initial_flags)
    forest.add_column("persons", persons)
    forest.add_column("span", (str(len(tree).bit_length()) for tree in trees for _ in tree))
    forest.add_column(
        "ending", (tree[-1].lemma if tree[-1].upos == "PUNCT" else "" for tree in trees for _ in tree)
    )
    return forest


@lru_cache(1 << 16)
def _list_casings(form: str) -> Candidates:
    """Return the names of the casings that give distinct results for `form`."""
    results: dict[str, str] = {}
    for name, recase in _CASINGS.items():
        results.setdefault(recase(form), name)
    return tuple(results.values())


def _build_casing_instances(forest: Forest, forms: Sequence[str]) -> Instances:
    return Instances(_CASING_TEMPLATES, forest, list(map(_list_casings, forms)), forest.previous)
