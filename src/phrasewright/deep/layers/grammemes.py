"""The features of a deep node: its word's semantic features and those of its function words."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from phrasewright.deep.layers.government import PERFECT, PROGRESSIVE, SUPPORT, get_verb_form
from phrasewright.deep.layers.marks import get_clause_type, get_enclosure_type
from phrasewright.deep.tree import get_feature, strip_subtype
from phrasewright.formats.conllu import Node, Tree, split_feats

NOMINALS = ("NOUN", "PROPN", "PRON")
_NOMINAL_RELATIONS = ("nsubj", "obj", "iobj", "obl", "nmod")
_LEXICAL_FEATURES = (
    "Degree",
    "NumType",
    "Polarity",
    "Poss",
    "PronType",
    "Reflex",
    "Number[psor]",
    "Gender[psor]",
)
_REFERENTIAL_FEATURES = ("Number", "Gender", "Person")


def is_article(node: Node) -> bool:
    """Return whether `node` is an article."""
    return get_feature(node, "PronType") == "Art" or (
        node.upos == "DET" and bool(get_feature(node, "Definite"))
    )


def is_relative_argument(word: Node) -> bool:
    """Return whether `word` is a relative pronoun that is a subject or object."""
    return strip_subtype(word.relation) in ("nsubj", "obj") and "Rel" in get_feature(word, "PronType")


def extract_word_features(word: Node) -> dict[str, str]:
    """Return the features of `word`, except case and agreement, which the generator predicts."""
    feats = split_feats(word.feats)
    is_referential = word.upos in NOMINALS or (
        word.upos == "ADJ" and strip_subtype(word.relation) in _NOMINAL_RELATIONS
    )
    names = _LEXICAL_FEATURES + (
        _REFERENTIAL_FEATURES if is_referential else ("Person",) if "Poss" in feats else ()
    )
    kept = {name: feats[name] for name in names if name in feats}
    return {name: value for name, value in kept.items() if value not in ("Pos", "Art")}


def list_verbs(word: Node, absorbed: Sequence[Node]) -> list[Node]:
    """Return the auxiliaries and copulas in `absorbed`, followed by `word`."""
    return [*(node for node in absorbed if strip_subtype(node.relation) in ("aux", "cop")), word]


def find_finite_verb(verbs: Sequence[Node]) -> Node | None:
    """Return the first finite verb in `verbs`, or None."""
    return next(
        (verb for verb in verbs if get_feature(verb, "VerbForm") == "Fin" or get_feature(verb, "Mood")), None
    )


def extract_verbal_features(verbs: Sequence[Node], auxiliaries: Mapping[str, str]) -> dict[str, str]:
    """Return the tense, mood, aspect and modality of `verbs`: auxiliaries, then the main word."""
    word, auxiliary_nodes = verbs[-1], verbs[:-1]
    if finite := find_finite_verb(verbs):
        mood = get_feature(finite, "Mood")
        feats = {"Tense": get_feature(finite, "Tense"), "Mood": "" if mood == "Ind" else mood}
        if mood == "Imp":
            feats |= {name: get_feature(finite, name) for name in ("Number", "Person")}
    else:
        feats = {"VerbForm": get_verb_form(verbs[0])}
    aspects, modals = {get_feature(word, "Aspect")}, set()
    for auxiliary in auxiliary_nodes:
        function = get_feature(auxiliary, "Aspect") or auxiliaries.get(auxiliary.lemma.lower(), "")
        if auxiliary.relation == "cop":
            feats["Copula"] = "Yes"
        elif auxiliary.relation.endswith(":pass") or function == SUPPORT:
            continue
        elif function in (PERFECT, PROGRESSIVE):
            aspects.add(function)
        else:
            modals.add(auxiliary.lemma.lower().replace("|", "/"))
    return feats | {"Aspect": "".join(sorted(aspects)), "Modal": ",".join(sorted(modals))}


def get_definiteness(absorbed: Sequence[Node]) -> str:
    """Return the `Definite` value of the first article in `absorbed`, or an empty string."""
    return next((get_feature(node, "Definite") for node in absorbed if is_article(node)), "")


def get_sentence_type(sentence: Tree) -> str:
    """Return the clause type that the final punctuation of `sentence` indicates."""
    closing = takewhile(lambda node: node.relation == "punct", reversed(sentence))
    return next(filter(None, (get_clause_type(node.lemma) for node in closing)), "")


def encode_enclosure_types(absorbed: Sequence[Node]) -> str:
    """Return the comma-separated enclosure types of the punctuation in `absorbed`."""
    return ",".join(
        sorted({get_enclosure_type(node.lemma) for node in absorbed if node.relation == "punct"} - {""})
    )
