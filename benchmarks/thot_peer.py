"""Train, tune and time Thot (Ortiz-Martínez and Casacuberta, 2014) as a peer, through SIL's machine.py.

Run it with a Python that has `sil-machine[thot]`:

    python thot_peer.py train.en.gz train.de.gz test.en output.de --pairs 1000

It reads raw text, writes cased, detokenised translations, and prints its measurements as JSON. Thot tunes on
a tenth of the pairs (at most 1,000), which it holds out by itself and learns afterwards.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

from corpora import read_lines, write_lines

# Thot's OpenMP runtime reads this when it loads; idle threads would spin and count as CPU time.
os.environ["OMP_NUM_THREADS"] = "1"

from machine.corpora import DictionaryTextCorpus, MemoryText, TextCorpus, TextRow
from machine.tokenization import LatinWordDetokenizer, LatinWordTokenizer
from machine.translation import UnigramTruecaser
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer, ThotSmtParameters

ALIGNMENT_MODEL = "hmm"
TOKENISER = LatinWordTokenizer()
PREPROCESSING = {
    "source_tokenizer": TOKENISER,
    "target_tokenizer": TOKENISER,
    "lowercase_source": True,
    "lowercase_target": True,
}


def create_model_parameters(directory: Path) -> ThotSmtParameters:
    """Return the settings that machine.py's build job gives a new model in `directory`."""
    return ThotSmtParameters(
        translation_model_filename_prefix=str(directory / "tm" / "src_trg"),
        language_model_filename_prefix=str(directory / "lm" / "trg.lm"),
        model_w=10,
        model_a=7,
        decoder_s=10,
        decoder_breadth_first=False,
    )


def create_text_corpus(lines: list[str]) -> TextCorpus:
    """Return `lines` as an in-memory corpus."""
    rows = [TextRow("train", number, [line]) for number, line in enumerate(lines, 1)]
    return DictionaryTextCorpus(MemoryText("train", rows))


def train_model(source_lines: list[str], target_lines: list[str], directory: Path) -> ThotSmtModel:
    """Train and tune a model in `directory`, and return it with a truecaser."""
    pairs = create_text_corpus(source_lines).align_rows(create_text_corpus(target_lines))
    parameters = create_model_parameters(directory)
    with ThotSmtModelTrainer(ALIGNMENT_MODEL, pairs, parameters, **PREPROCESSING) as trainer:
        trainer.train()
        trainer.save()
    truecaser = UnigramTruecaser()
    for line in target_lines:
        truecaser.train_segment(list(TOKENISER.tokenize(line)))
    return ThotSmtModel(
        ALIGNMENT_MODEL,
        trainer.parameters,
        target_detokenizer=LatinWordDetokenizer(),
        truecaser=truecaser,
        **PREPROCESSING,
    )


def capitalise_first_letter(line: str) -> str:
    """Return `line` with a capital first letter, which Thot's truecaser omits and cased BLEU counts."""
    return line[:1].upper() + line[1:]


def parse_arguments() -> argparse.Namespace:
    """Return the parsed command line."""
    parser = argparse.ArgumentParser(description="Train and time Thot.")
    for name in ("train_source", "train_target", "test_source", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pairs", type=int, required=True, help="train on this many pairs from the start")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    source_lines = read_lines(arguments.train_source)[: arguments.pairs]
    target_lines = read_lines(arguments.train_target)[: arguments.pairs]
    test_lines = read_lines(arguments.test_source)
    with tempfile.TemporaryDirectory() as directory:
        start_time = time.process_time()
        with train_model(source_lines, target_lines, Path(directory)) as model:
            training_end_time = time.process_time()
            results = model.translate_batch(test_lines)
            translation_end_time = time.process_time()
    write_lines(arguments.output, [capitalise_first_letter(result.translation) for result in results])
    report = {
        "pairs": len(source_lines),
        "training_cpu_seconds": training_end_time - start_time,
        "translating_cpu_seconds": translation_end_time - training_end_time,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
