"""An engine's three methods from English to Spanish, their combination, and transfer's parsers."""

import shutil
import time
from collections import Counter
from pathlib import Path

from bench import Bench
from deep_generation import TRAINING_SPLITS, get_treebank_path, train_model

import phrasewright
from phrasewright.deep import storage
from phrasewright.deep.generator import Generator
from phrasewright.deep.parsing.udpipe import Parser, train_parser
from phrasewright.deep.tree import format_text
from phrasewright.engine.gloss import GlossEngine
from phrasewright.engine.transfer import TransferEngine
from phrasewright.engine.transfer_training import train_transfer
from phrasewright.evaluate.combination import combine
from phrasewright.formats.conllu import NO_HEAD, Sentence, read_conllu

PARSER_EPOCHS, PAIR_COUNT, TEST_SIZE = 3, 20_000, 500
SAMPLING_STRIDES = {"en_ewt": 4, "es_ancora": 1}  # so that each parser learns from about 50,000 words


def prepare_model(bench: Bench, name: str) -> Path:
    """Return the directory of the deep model `name`, training its generator and parser if missing."""
    model, parser = bench.work_directory / f"deep-{name}", bench.work_directory / f"{name}.udpipe"
    if not model.exists():
        train_model(bench, name)
    if not parser.exists():
        sentences = read_conllu(get_treebank_path(bench, name, TRAINING_SPLITS[name]))[
            :: SAMPLING_STRIDES[name]
        ]
        parser.write_bytes(train_parser(sentences, PARSER_EPOCHS))
    shutil.copyfile(parser, model / storage.PARSER)
    return model


def measure(bench: Bench) -> dict:
    """Return scores and speeds by corpus for each method. Combination is tuned on the development set."""
    models, table = [prepare_model(bench, name) for name in SAMPLING_STRIDES], {}
    for corpus in bench.corpora:
        if (corpus.source, corpus.target) != ("en", "es"):
            continue
        directory, started = bench.get_engine_directory(corpus), time.process_time()
        train_transfer(directory, *models, pairs=PAIR_COUNT)
        table[corpus.name] = row = {"Transfer training CPU seconds": time.process_time() - started}
        tuning, test = corpus.read_target_lines("dev"), corpus.read_target_lines("test")
        sources, outputs = corpus.read_source_lines("dev") + corpus.read_source_lines("test"), {}
        for method, engine_class in (
            ("phrases", phrasewright.Engine),
            ("transfer", TransferEngine),
            ("gloss", GlossEngine),
        ):
            engine, started = engine_class.open(directory), time.process_time()
            outputs[method] = [translation.text for translation in engine.translate_all(sources, threads=1)]
            row[f"Segments a CPU second, {method}"] = len(sources) / (time.process_time() - started)
        for methods in (("phrases", "transfer"), ("phrases", "transfer", "gloss")):
            systems = [outputs[method] for method in methods]
            outputs[" + ".join(methods)] = combine(
                systems, tuning + [""] * len(test), language="es", threads=1
            )
        for method, lines in outputs.items():
            for score in phrasewright.score(lines[len(tuning) :], [test], ("bleu", "chrf")):
                row[f"{score.name}, {method}"] = score.value
    return table


def measure_parsing(bench: Bench) -> dict:
    """Return arc F1 by treebank for parsing raw test sentences. Tokens may differ, so arcs match by lemma."""
    table = {}
    for name in SAMPLING_STRIDES:
        model = prepare_model(bench, name)
        parser, generator = Parser.open(model), Generator.open(model)
        test = read_conllu(get_treebank_path(bench, name, "test"))[:TEST_SIZE]
        parsed = [parser.parse(format_text(sentence.nodes), split=False)[0] for sentence in test]
        table[name] = {
            "Surface arcs, F1": _compute_arc_f1(parsed, test),
            "Deep arcs, F1": _compute_arc_f1(
                generator.derive(parsed, "deep", learned=True), generator.derive(test, "deep")
            ),
        }
    return table


def _compute_arc_f1(predicted: list[Sentence], expected: list[Sentence]) -> float:
    predicted_counts, reference_counts = (
        Counter(
            (
                number,
                node.lemma.lower(),
                node.relation,
                node.head != NO_HEAD and sentence.nodes[node.head].lemma.lower(),
            )
            for number, sentence in enumerate(sentences)
            for node in sentence.nodes
        )
        for sentences in (predicted, expected)
    )
    return (
        200
        * (predicted_counts & reference_counts).total()
        / (predicted_counts.total() + reference_counts.total())
    )
