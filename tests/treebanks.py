"""Small model-written treebanks: a toy grammar gives the same sentences in English and in Spanish."""

import random
from dataclasses import replace
from itertools import pairwise

from hypothesis import strategies as st

from phrasewright.formats.conllu import NO_HEAD, Node, Sentence, format_conllu

NOUNS = [
    ("cat", "gato", "Masc"),
    ("dog", "perro", "Masc"),
    ("girl", "niña", "Fem"),
    ("cow", "vaca", "Fem"),
    ("doctor", "médico", "Masc"),
    ("aunt", "tía", "Fem"),
]
ADJECTIVES = [("small", "pequeñ"), ("old", "viej"), ("tall", "alt")]
VERBS = [("call", "llam"), ("help", "ayud"), ("greet", "salud"), ("want", "dese")]
PREPOSITIONS = [("with", "con"), ("without", "sin"), ("behind", "tras"), ("before", "ante")]


def parse_tree(text):
    """Return the tree in `text`: words as `form/lemma/UPOS/head/relation/features`, `+` if unspaced."""
    nodes = []
    for word in text.split():
        form, lemma, upos, head, relation, *feats = word.removesuffix("+").split("/")
        nodes.append(Node(lemma or form, upos, "", "".join(feats), int(head) - 1, relation, form=form))
        nodes[-1].space_after = not word.endswith("+")
    return nodes


def _make_phrase(form, lemma, upos, feats="", before=(), after=()):
    """Return a phrase: its head node and the (relation, phrase) dependents `before` and `after` it."""
    return Node(lemma, upos, feats=feats, form=form), before, after


def _flatten_phrase(phrase, relation, words, head=None):
    node, before, after = phrase
    for label, part in before:
        _flatten_phrase(part, label, words, node)
    words.append((node, relation, head))
    for label, part in after:
        _flatten_phrase(part, label, words, node)
    return words


def _make_sentence(phrase):
    words = _flatten_phrase(phrase, "root", [])
    positions = {id(node): index for index, (node, _, _) in enumerate(words)}
    nodes = [
        replace(node, relation=label, head=positions.get(id(head), NO_HEAD)) for node, label, head in words
    ]
    nodes[0].form, nodes[-2].space_after = nodes[0].form.capitalize(), False
    for node, following in pairwise(nodes):
        if node.form in ("a", "de") and following.form == "el":
            node.token, node.token_word_count = node.form + "l", 2
    return Sentence(nodes)


def _generate_noun_phrases(rng, markers=("", ""), depth=0):
    (english, spanish, gender), plural = rng.choice(NOUNS), rng.random() < 0.4
    number, s = ("Number=Plur", "s") if plural else ("Number=Sing", "")
    agreement, vowel = f"Gender={gender}|{number}", "o" if gender == "Masc" else "a"
    article = "el" if (vowel, s) == ("o", "") else f"l{vowel}{s}"
    before = [[("case", _make_phrase(marker, marker, "ADP"))] if marker else [] for marker in markers]
    before[0].append(("det", _make_phrase("the", "the", "DET", "Definite=Def|PronType=Art")))
    before[1].append(("det", _make_phrase(article, "el", "DET", f"Definite=Def|{agreement}|PronType=Art")))
    after = [[], []]
    if rng.random() < 0.4:
        adjective, stem = rng.choice(ADJECTIVES)
        before[0].append(("amod", _make_phrase(adjective, adjective, "ADJ")))
        after[1].append(("amod", _make_phrase(stem + vowel + s, stem + "o", "ADJ", agreement)))
    if depth == 0 and rng.random() < 0.25:
        for dependents, phrase in zip(after, _generate_noun_phrases(rng, ("of", "de"), 1), strict=True):
            dependents.append(("nmod", phrase))
    return (
        _make_phrase(english + s, english, "NOUN", number, before[0], after[0]),
        _make_phrase(spanish + s, spanish, "NOUN", agreement, before[1], after[1]),
    )


def _generate_pair(rng):
    (verb, stem), past = rng.choice(VERBS), rng.random() < 0.5
    subjects, objects = _generate_noun_phrases(rng), _generate_noun_phrases(rng, ("", "a"))
    plural = "Plur" in subjects[0][0].feats
    number, tense = "Plur" if plural else "Sing", "Past" if past else "Pres"
    feats = f"Mood=Ind|Number={number}|Person=3|Tense={tense}|VerbForm=Fin"
    forms = (
        verb + ("ed" if past else "" if plural else "s"),
        stem + (("aron" if plural else "ó") if past else "an" if plural else "a"),
    )
    extras = _generate_noun_phrases(rng, rng.choice(PREPOSITIONS), 1) if rng.random() < 0.4 else ()
    for side, lemma in enumerate((verb, stem + "ar")):
        after = [("obj", objects[side]), *(("obl", phrase) for phrase in extras[side : side + 1])]
        after.append(("punct", _make_phrase(".", ".", "PUNCT")))
        yield _make_sentence(
            _make_phrase(forms[side], lemma, "VERB", feats, [("nsubj", subjects[side])], after)
        )


def generate_parallel(count, seed=0):
    """Return `count` English sentences and their Spanish translations, generated from `seed`."""
    rng = random.Random(seed)
    return tuple(map(list, zip(*(_generate_pair(rng) for _ in range(count)), strict=True)))


def write_treebank(path, sentences):
    """Write `sentences` to `path` as CoNLL-U, and return `path`."""
    path.write_bytes("".join(map(format_conllu, sentences)).encode())
    return path


def shuffle_nodes(sentence, seed):
    """Return `sentence` without forms, with its node ids permuted by `seed`."""
    order = list(range(len(sentence.nodes)))
    random.Random(seed).shuffle(order)
    new = {old: index for index, old in enumerate(order)} | {NO_HEAD: NO_HEAD}
    nodes = [
        Node(node.lemma, node.upos, node.xpos, node.feats, new[node.head], node.relation, node.hint)
        for node in map(sentence.nodes.__getitem__, order)
    ]
    for node, old in zip(nodes, order, strict=True):
        node.arcs = tuple(sorted((new[source], label) for source, label in sentence.nodes[old].arcs))
    return Sentence(nodes)


@st.composite
def random_trees(draw):
    """Draw a tree with arbitrary word order and inconsistent labels, like an inaccurate parser's."""
    size = draw(st.integers(1, 9))
    order = draw(st.permutations(range(size)))
    relations = (
        "nsubj nsubj:pass obj obl nmod nmod:poss amod acl:relcl xcomp conj cc case mark det aux cop punct "
        "flat fixed compound:prt expl parataxis"
    )
    feats = [
        "",
        "Number=Plur",
        "PronType=Rel",
        "Definite=Def|PronType=Art",
        "Person=3|VerbForm=Fin",
        "VerbForm=Inf",
    ]
    nodes = [None] * size
    for rank, index in enumerate(order):
        lemma = draw(st.sampled_from(["cat", "call", "of", "with", "the", "_", "a_b", ",", "?", "("]))
        nodes[index] = Node(
            lemma,
            draw(st.sampled_from(["NOUN", "VERB", "ADJ", "ADP", "AUX", "DET", "PRON", "PUNCT"])),
            feats=draw(st.sampled_from(feats)),
            head=order[draw(st.integers(0, rank - 1))] if rank else NO_HEAD,
            relation=draw(st.sampled_from(relations.split())) if rank else "root",
            form=lemma,
        )
    return nodes
