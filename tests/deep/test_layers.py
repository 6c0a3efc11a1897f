from xml.etree import ElementTree

from hypothesis import given
from treebanks import generate_parallel, parse_tree, random_trees

from phrasewright.deep.layers.content_heads import convert_to_content_heads
from phrasewright.deep.layers.drawing import draw
from phrasewright.deep.layers.government import Government
from phrasewright.deep.layers.semantics import derive_semantic_graph, extract_concepts
from phrasewright.deep.layers.surface import add_order_hints, derive_surface_tree
from phrasewright.deep.layers.syntax import RELATIONS, derive_deep_tree
from phrasewright.deep.layers.task import derive_task_tree
from phrasewright.formats.conllu import NO_HEAD, Sentence, format_conllu, parse_conllu

GOVERNMENT = Government(
    default_markers={"nmod case": ["of"], "infinitive": ["to"]},
    frames={"rely VERB": {"on": "II"}},
    collocations={},
    agent="by",
    auxiliaries={"have": "Perf", "be": "Prog"},
)
PASSIVE = parse_tree(
    "The/the/DET/2/det/Definite=Def|PronType=Art cats/cat/NOUN/5/nsubj:pass/Number=Plur "
    "have//AUX/5/aux/Tense=Pres|VerbForm=Fin been/be/AUX/5/aux:pass/VerbForm=Part "
    "picked/pick/VERB/0/root/Tense=Past|VerbForm=Part up//ADP/5/compound:prt by//ADP/8/case "
    "Ann//PROPN/5/obl on//ADP/10/case roofs/roof/NOUN/5/obl/Number=Plur+ ?//PUNCT/5/punct"
)
LIST = parse_tree(
    "cats/cat/NOUN/0/root+ ,//PUNCT/3/punct dogs/dog/NOUN/1/conj and//CCONJ/5/cc cows/cow/NOUN/1/conj"
)
CONTROL = parse_tree(
    "Ann//PROPN/2/nsubj wants/want/VERB/0/root/Tense=Pres|VerbForm=Fin to//PART/4/mark "
    "rely//VERB/2/xcomp/VerbForm=Inf on//ADP/7/case old//ADJ/7/amod cats/cat/NOUN/4/obl"
)


def list_edges(nodes):
    return {(nodes[node.head].lemma, node.relation, node.lemma) for node in nodes if node.head != NO_HEAD}


def test_function_words_become_features_and_meaningful_prepositions_stay():
    deep = derive_deep_tree(PASSIVE, GOVERNMENT)
    assert list_edges(deep) == {
        ("pick_up", "II", "cat"),
        ("pick_up", "I", "Ann"),
        ("pick_up", "ATTR", "on"),
        ("on", "II", "roof"),
    }
    nodes = {node.lemma: node for node in deep}
    assert nodes["pick_up"].feats == "Aspect=Perf|ClauseType=Int|Joined=Particle|Tense=Pres|Voice=Pass"
    assert (nodes["cat"].feats, nodes["cat"].origin) == ("Definite=Def|Number=Plur", (1, 0))


def test_a_dropped_subject_is_restored():
    deep = derive_deep_tree(
        parse_tree("Comemos/comer/VERB/0/root/Number=Plur|Person=1|VerbForm=Fin"), GOVERNMENT
    )
    assert (deep[1].lemma, deep[1].relation, deep[1].feats) == ("_", "I", "Number=Plur|Person=1")


def test_conjuncts_form_a_chain_that_converts_to_hints():
    deep = derive_deep_tree(LIST, GOVERNMENT)
    assert list_edges(deep) == {("cat", "COORD", "dog"), ("dog", "COORD", "and"), ("and", "II", "cow")}
    assert not any(node.hint for node in deep + derive_surface_tree(LIST))
    assert {node.lemma: node.hint for node in convert_to_content_heads(deep)} == {
        "cat": 0,
        "dog": 1,
        "cow": 2,
        "and": 0,
    }


def test_counts_distinguish_governed_prepositions_from_free_ones():
    relying = parse_tree("rely//VERB/0/root on//ADP/3/case it//PRON/1/obl")
    government = Government.from_treebank(
        [sentence.nodes for sentence in generate_parallel(200)[0]] + [relying] * 5
    )
    assert government.default_markers == {"nmod case": ["of"]}
    assert list_edges(derive_deep_tree(relying, government)) == {("rely", "II", "it")}
    sitting = parse_tree("call//VERB/0/root on//ADP/3/case it//PRON/1/obl")
    assert list_edges(derive_deep_tree(sitting, government)) == {("call", "ATTR", "on"), ("on", "II", "it")}


def test_the_graph_inverts_modifiers_and_shares_subjects():
    graph = derive_semantic_graph(derive_deep_tree(CONTROL, GOVERNMENT))
    assert {(graph[index].lemma, label, node.lemma) for node in graph for index, label in node.arcs} == {
        ("ROOT", "1", "want"),
        ("TENSE", "1", "want"),
        ("TENSE", "2", "Pres"),
        ("want", "1", "Ann"),
        ("want", "2", "rely"),
        ("rely", "1", "Ann"),
        ("rely", "2", "cat"),
        ("old", "1", "cat"),
    }
    feats = {node.lemma: node.feats for node in graph}
    assert (feats["Ann"], feats["want"]) == ("Theme=Yes", "Rheme=Yes")
    assert "Given=Yes" in next(
        n.feats for n in derive_semantic_graph(derive_deep_tree(PASSIVE, GOVERNMENT)) if n.lemma == "cat"
    )


def test_the_shared_tasks_layers():
    assert [node.hint for node in add_order_hints(LIST)] == [0, -1, 1, 0, 2]
    assert list_edges(derive_task_tree(CONTROL)) == {
        ("want", "A1", "Ann"),
        ("want", "A2", "rely"),
        ("rely", "AM", "cat"),
        ("cat", "A1INV", "old"),
    }


@given(random_trees())
def test_any_tree_gives_layers_that_read_back_and_account_for_every_word(sentence):
    deep = derive_deep_tree(sentence, GOVERNMENT)
    assert sorted(index for node in deep for index in node.origin) == list(range(len(sentence)))
    assert {node.relation for node in deep} <= RELATIONS
    assert not any(node.upos == "AUX" or "PronType=Art" in node.feats for node in deep)
    graph = derive_semantic_graph(deep)
    for layer in (
        derive_surface_tree(sentence),
        deep,
        convert_to_content_heads(deep),
        derive_task_tree(sentence),
        graph,
    ):
        [read] = parse_conllu(format_conllu(Sentence(layer)).split("\n"), "layer")
        assert [(node.feats, node.head, node.origin) for node in read.nodes] == [
            (node.feats, node.head, node.origin) for node in layer
        ]
        svg = ElementTree.fromstring(draw([read]))
        arcs = sum(len(node.arcs) or node.head != NO_HEAD for node in layer)
        assert len(svg.findall("{*}path")) == arcs
    assert len(extract_concepts(Sentence(graph)).nodes) == len(deep)


def test_words_stay_text_in_svg():
    nodes = parse_tree("x//X/0/root")
    nodes[0].form = "<script>&\x01"
    texts = [element.text for element in ElementTree.fromstring(draw([Sentence(nodes)])).findall("{*}text")]
    assert "<script>&\ufffd" in texts
