import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from treebanks import generate_parallel, parse_tree, random_trees, shuffle_nodes, write_treebank

from phrasewright.deep import storage
from phrasewright.deep.evaluation import evaluate_generator
from phrasewright.deep.generation.inflection import apply_script, compute_edit_script
from phrasewright.deep.generator import Generator
from phrasewright.deep.layers.semantics import derive_semantic_graph
from phrasewright.deep.layers.surface import add_order_hints
from phrasewright.deep.layers.task import derive_task_tree
from phrasewright.deep.scores import compute_task_bleu, compute_tree_scores
from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.training import train, train_generator
from phrasewright.deep.tree import format_text
from phrasewright.errors import EngineError, InputError
from phrasewright.formats.conllu import Sentence, read_conllu

LAYERS = ("surface", "deep", "semantic")
UNSEEN = generate_parallel(30, seed=1)[1]


def generate_texts(generator, inputs, layer):
    return [sentences[0].text for sentences in generator.generate(inputs, layer)]


def count_matches(predicted, sentences=UNSEEN):
    return sum(
        text == format_text(sentence.nodes) for text, sentence in zip(predicted, sentences, strict=True)
    )


@pytest.mark.parametrize("layer", LAYERS)
def test_new_sentences_are_regenerated_from_each_layer(spanish, layer):
    predicted = generate_texts(spanish, spanish.derive(UNSEEN, layer), layer)
    assert count_matches(predicted) >= 28
    assert any(" del " in text for text in predicted)


def test_insertion_rules_can_replace_hypernodes():
    generator = train_generator(
        [sentence.nodes for sentence in generate_parallel(200)[1]], DeepSettings(insertion="rules")
    )
    assert generator.from_deep.expander.hypernodes is None
    assert count_matches(generate_texts(generator, generator.derive(UNSEEN, "deep"), "deep")) >= 26


def test_the_shared_tasks_deep_trees_mix_with_native_trees(spanish):
    plain = [sentence for sentence in UNSEEN if all(node.relation != "obl" for node in sentence.nodes)]
    inputs = [Sentence(derive_task_tree(sentence.nodes)) for sentence in plain]
    inputs[1] = spanish.derive(plain, "deep")[1]
    assert count_matches(generate_texts(spanish, inputs, "deep"), plain) >= len(plain) - 2


@settings(max_examples=15)
@given(st.lists(random_trees(), min_size=1, max_size=4), st.integers(0, 99))
def test_no_stage_depends_on_order_ids_or_forms(spanish, trees, seed):
    """The trees are nonsense, so that many choices are ties that a leak would break."""
    sentences = [Sentence(nodes) for nodes in trees]
    inputs = [(layer, spanish.derive(sentences, layer)) for layer in LAYERS]
    inputs += [("surface", sentences), ("deep", [Sentence(derive_task_tree(nodes)) for nodes in trees])]
    for layer, layer_inputs in inputs:
        others = [shuffle_nodes(sentence, seed) for sentence in reversed(layer_inputs)]
        assert generate_texts(spanish, layer_inputs, layer) == generate_texts(spanish, others, layer)[::-1]


@settings(max_examples=25)
@given(random_trees())
def test_hints_are_enforced_and_every_word_is_written_once(spanish, nodes):
    hinted = add_order_hints(nodes)
    words = spanish.generate([Sentence(hinted)], "surface")[0][0].words
    position = {word.origin[0]: index for index, word in enumerate(words)}
    assert sorted(position) == list(range(len(nodes))) and len(words) == len(nodes)
    for index, node in enumerate(hinted):
        assert not node.hint or (position[index] > position[node.head]) == (node.hint > 0)


def test_alternatives_are_distinct_and_follow_the_best(spanish):
    inputs = spanish.derive(UNSEEN[:5], "deep")
    for best, sentences in zip(
        generate_texts(spanish, inputs, "deep"), spanish.generate(inputs, "deep", n_best=12), strict=True
    ):
        scores = [sentence.score for sentence in sentences]
        assert sentences[0].text == best and scores == sorted(scores, reverse=True)
        assert 1 < len({sentence.text for sentence in sentences}) == len(sentences) <= 12


def test_a_non_projective_order_is_learned():
    def make_question(noun, verb):
        return parse_tree(
            f"what//PRON/5/obj/PronType=Int do//AUX/4/aux {noun}//NOUN/4/nsubj "
            f"try//VERB/0/root {verb}//VERB/4/xcomp"
        )

    treebank = [
        make_question(noun, verb) for noun in ("cats", "dogs", "cows") for verb in ("eating", "seeing")
    ]
    generator = train_generator(treebank, DeepSettings())
    assert generate_texts(generator, [Sentence(make_question("men", "doing"))], "surface") == [
        "what do men try doing"
    ]


@settings(max_examples=10)
@given(random_trees())
def test_one_sentence_is_enough_to_train_on(nodes):
    generator = train_generator([nodes], DeepSettings(epochs=1))
    for layer in LAYERS:
        assert all(generate_texts(generator, generator.derive([Sentence(nodes), UNSEEN[0]], layer), layer))


def test_a_modal_that_the_treebank_lacks_is_not_lost(spanish):
    [deep] = spanish.derive(UNSEEN[:1], "deep")
    deep.nodes[0].feats += "|Modal=poder"
    assert "poder" in [word.lemma for word in spanish.generate([deep], "deep")[0][0].words]


def test_voice_picks_the_subject_and_an_unknown_tense_is_named():
    finite = "Tense=Pres|VerbForm=Fin"
    treebank = 4 * [
        parse_tree(f"cats//NOUN/2/nsubj see//VERB/0/root/{finite} dogs//NOUN/2/obj"),
        parse_tree(
            "cats//NOUN/3/nsubj will//AUX/3/aux/VerbForm=Fin see//VERB/0/root/VerbForm=Inf dogs//NOUN/3/obj"
        ),
        parse_tree(
            f"dogs//NOUN/3/nsubj:pass are/be/AUX/3/aux:pass/{finite} seen/see/VERB/0/root/VerbForm=Part "
            "by//ADP/5/case cats//NOUN/3/obl:agent"
        ),
    ]
    inputs = [
        Sentence(parse_tree(f"see//VERB/0/root/{feats} dogs//NOUN/1/I cats//NOUN/1/II"))
        for feats in ("Tense=Pres|Voice=Pass", "Modal=will", "Tense=Fut")
    ]
    generator = train_generator(treebank, DeepSettings())
    assert generate_texts(generator, inputs[:2], "deep") == ["cats are seen by dogs", "dogs will see cats"]
    graphs = [Sentence(derive_semantic_graph(sentence.nodes)) for sentence in inputs]
    for layer, layer_inputs in (("deep", inputs), ("semantic", graphs)):
        assert generator.find_unknown_features(layer_inputs, layer) == ["Tense=Fut"]


@pytest.mark.parametrize("insertion", ["hypernodes", "rules"])
def test_alternatives_differ_in_function_words_too(insertion):
    treebank = [
        parse_tree(f"cats//NOUN/2/nsubj rely//VERB/0/root {marker}//ADP/4/case dogs//NOUN/2/obl:arg")
        for marker in ("on", "on", "on", "upon", "upon") * 3
    ]
    generator = train_generator(treebank, DeepSettings(insertion=insertion))
    [sentences] = generator.generate(generator.derive([Sentence(treebank[0])], "deep"), "deep", n_best=4)
    assert {"cats rely on dogs", "cats rely upon dogs"} <= {sentence.text for sentence in sentences}


def test_a_split_word_does_not_leak_its_form(spanish):
    nodes = parse_tree(".//PUNCT/0/root xyz//X/1/goeswith")
    assert evaluate_generator(spanish, [Sentence(nodes)])["Inflection"] == 50


def test_an_unseen_word_is_inflected_by_its_spelling(spanish):
    sentence = generate_parallel(1, seed=5)[1][0]
    verb = next(node for node in sentence.nodes if node.upos == "VERB")
    verb.lemma, verb.form = "visitar", "visit" + verb.form[len(verb.lemma) - 2 :]
    assert generate_texts(spanish, [sentence], "surface") == [format_text(sentence.nodes)]


@given(st.text("abcé", min_size=1, max_size=7), st.text("abcé", min_size=1, max_size=7))
def test_a_script_turns_its_lemma_into_its_form(lemma, form):
    assert apply_script(compute_edit_script(lemma, form), lemma) == form


@pytest.mark.parametrize(
    ("lemma", "form", "other", "result"),
    [
        ("stop", "stopped", "club", "clubbed"),
        ("machen", "gemacht", "lernen", "gelernt"),
        ("city", "cities", "Party", "Parties"),
        ("city", "cities", "cat", None),
    ],
)
def test_scripts_apply_to_other_lemmas(lemma, form, other, result):
    assert apply_script(compute_edit_script(lemma, form), other) == result


def test_the_transducer_learns_the_derivation(spanish):
    metrics = evaluate_generator(spanish, UNSEEN)
    assert metrics["Transducer labelled attachment"] > 97 and metrics["Inflection"] > 99
    expected = spanish.derive(UNSEEN[:1], "deep")[0].nodes
    mislabelled = spanish.derive(UNSEEN[:1], "deep")[0].nodes
    mislabelled[1].relation = "VI"
    assert compute_tree_scores([mislabelled], [expected]) == pytest.approx(
        (100, 100, 100 - 100 / len(expected))
    )


def test_an_input_of_another_layer_is_rejected(spanish):
    for given_layer in LAYERS:
        for layer in set(LAYERS) - {given_layer}:
            with pytest.raises(InputError, match="is expected"):
                spanish.generate(spanish.derive(UNSEEN[:1], given_layer), layer)


def test_a_saved_model_generates_the_same_text_and_a_corrupt_one_is_rejected(spanish, tmp_path):
    path = tmp_path / storage.GENERATOR
    storage.save_model(path, spanish)
    inputs = spanish.derive(UNSEEN, "semantic")
    assert generate_texts(Generator.open(tmp_path), inputs, "semantic") == generate_texts(
        spanish, inputs, "semantic"
    )
    with np.load(path) as stored:
        arrays = dict(stored)
    original = path.read_bytes()
    np.savez(path, **arrays | {"array0": arrays["array0"][:-1]})
    for content in (path.read_bytes(), original[: len(original) // 2], b"text", b""):
        path.write_bytes(content)
        with pytest.raises(EngineError, match="Train it again"):
            Generator.open(tmp_path)


def test_training_rejects_a_non_model_directory_and_a_file_without_sentences(spanish, tmp_path):
    treebank = write_treebank(tmp_path / "a.conllu", UNSEEN)
    with pytest.raises(EngineError, match="not a deep model"):
        train(tmp_path, [treebank])
    with pytest.raises(InputError, match="no written sentences"):
        train(tmp_path / "model", [write_treebank(tmp_path / "b.conllu", spanish.derive(UNSEEN, "surface"))])
    assert not (tmp_path / "model").exists()


def test_bleu_is_the_shared_tasks(shared_data):
    directory = shared_data / "treebanks/sr19"
    with gzip.open(
        directory / "outputs/ADAPT20-closed.T1.en_ewt-test.txt.gz", "rt", encoding="utf-8"
    ) as file:
        predicted = [line.removeprefix("# text =") for line in file if line.startswith("# text =")]
    expected = [
        format_text(sentence.nodes, True)
        for sentence in read_conllu(directory / "UD/en_ewt-ud-test.conllu.gz")
    ]
    assert compute_task_bleu(predicted, expected) == pytest.approx(80.40, abs=0.005)
