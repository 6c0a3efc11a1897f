"""Evaluation of a generator on a held-out treebank."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from phrasewright.deep.generator import Generator
from phrasewright.deep.scores import compute_task_bleu, compute_tree_scores
from phrasewright.deep.settings import LANGUAGE_MODEL_WEIGHT, Layer
from phrasewright.deep.tree import copy_with_origins, format_text
from phrasewright.errors import InputError
from phrasewright.formats.conllu import Sentence, Tree


def compute_generation_bleu(
    generator: Generator,
    inputs: Sequence[Sentence],
    layer: Layer,
    treebank: Sequence[Sentence],
    lm_weight: float = LANGUAGE_MODEL_WEIGHT,
) -> float:
    """Return the BLEU against `treebank` of the sentences generated from `inputs` in `layer`."""
    predicted = [
        sentences[0].tokenized for sentences in generator.generate(inputs, layer, lm_weight=lm_weight)
    ]
    return compute_task_bleu(
        predicted, [format_text(sentence.nodes, tokenized=True) for sentence in treebank]
    )


def compute_inflection_accuracy(generator: Generator, trees: Sequence[Tree]) -> dict[str, float]:
    """Return the percentage of correct forms in `trees`, given word order, lemmas and features."""
    forms = [
        (predicted, node.form)
        for tree, tree_forms in zip(
            trees, generator.inflector.predict_forms(list(map(copy_with_origins, trees))), strict=True
        )
        for predicted, node in zip(tree_forms, tree, strict=True)
    ]
    return {
        "Inflection": 100
        * sum(predicted.lower() == expected.lower() for predicted, expected in forms)
        / len(forms),
        "Inflection with capitals": 100
        * sum(predicted == expected for predicted, expected in forms)
        / len(forms),
    }


def mask_copied_lemmas(sentence: Sentence) -> Sentence:
    """Return `sentence` without the lemmas that the reader copied from `goeswith` forms.

    UD gives the rest of a wrongly split word no lemma, and the copy would leak the expected form.
    """
    nodes = [
        replace(node, lemma="_") if node.relation == "goeswith" and node.lemma == node.form else node
        for node in sentence.nodes
    ]
    return replace(sentence, nodes=nodes)


def evaluate_generator(generator: Generator, treebank: Sequence[Sentence]) -> dict[str, float]:
    """Return percentages by metric name, deriving each layer from `treebank` and generating from it."""
    if not treebank:
        raise InputError("The treebank has no sentences to score on. Name another.")
    treebank = list(map(mask_copied_lemmas, treebank))
    layers = {layer: generator.derive(treebank, layer) for layer in get_args(Layer.__value__)}
    trees, deep = [sentence.nodes for sentence in treebank], [sentence.nodes for sentence in layers["deep"]]
    parsed = compute_tree_scores(
        [sentence.nodes for sentence in generator.derive(treebank, "deep", learned=True)], deep
    )
    return {
        **{
            f"BLEU from {layer}": compute_generation_bleu(generator, inputs, layer, treebank)
            for layer, inputs in layers.items()
        },
        "Deep nodes per word": 100 * sum(map(len, deep)) / sum(map(len, trees)),
        **compute_inflection_accuracy(generator, trees),
        "Transducer node F1": parsed.nodes,
        "Transducer labelled attachment": parsed.labelled_attachment,
    }
