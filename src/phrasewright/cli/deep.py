"""The `phrasewright deep` commands."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from phrasewright.cli.display import print_json, print_table, show_progress
from phrasewright.cli.options import Encoding, EngineDirectory, Json
from phrasewright.cli.streams import get_standard_input
from phrasewright.deep.settings import LANGUAGE_MODEL_WEIGHT, DeepSettings, Layer
from phrasewright.errors import check_range
from phrasewright.formats.conllu import Sentence, format_conllu, parse_conllu
from phrasewright.formats.lines import read_lines, stream_lines

if TYPE_CHECKING:
    from phrasewright.deep.generator import Generator

app = App(name="deep", help="Derive deep trees, and generate sentences from them.")

type ModelDirectory = Annotated[Path, Parameter(help="The deep model's directory.")]
type InputFile = Annotated[Path | None, Parameter(help="The file to read. Default: standard input.")]


def _open_generator(model: Path) -> Generator:
    from phrasewright.deep.generator import Generator

    return Generator.open(model)


def _read_input_lines(file: Path | None, encoding: str | None) -> tuple[list[str], str]:
    if file:
        return read_lines(file, encoding=encoding), str(file)
    name = "standard input"
    return [
        line for lines in stream_lines(get_standard_input(), name, None, encoding) for line in lines
    ], name


def _read_sentences(file: Path | None, encoding: str | None) -> list[Sentence]:
    return list(parse_conllu(*_read_input_lines(file, encoding)))


@app.command(sort_key=0)
def train(
    model: ModelDirectory,
    /,
    *treebank: Path,
    settings: Annotated[DeepSettings | None, Parameter(name="*")] = None,
    parser_model: Path | None = None,
    encoding: Encoding = None,
) -> None:
    """Learn every stage of the generator from a Universal Dependencies treebank.

    Parameters
    ----------
    treebank
        CoNLL-U files of one language.
    parser_model
        A UDPipe 1 model to copy into the model directory, instead of training a parser.
    """
    from phrasewright.deep import training
    from phrasewright.storage.paths import check_not_reserved

    check_not_reserved(model)
    with show_progress() as progress:
        training.train(
            model,
            treebank,
            settings or DeepSettings(),
            parser_model=parser_model,
            encoding=encoding,
            progress=progress,
        )


@app.command(sort_key=1)
def generate(
    model: ModelDirectory,
    file: InputFile = None,
    /,
    *,
    layer: Annotated[Layer, Parameter(name="--from")],
    tokenized: bool = False,
    n_best: int | None = None,
    conllu: bool = False,
    lm_weight: float = LANGUAGE_MODEL_WEIGHT,
    encoding: Encoding = None,
) -> None:
    """Write a sentence, on a line of its own, for each tree or graph.

    Parameters
    ----------
    layer
        The input's layer. surface also reads the shared task's T1 files, and deep its T2 files.
    tokenized
        Write UD tokens between spaces, a multiword token whole.
    n_best
        Write up to this many sentences for each input, each after the input's number and a score, with tabs.
    conllu
        Write each sentence as an ordered tree.
    lm_weight
        The language model's weight in word ordering; 0 turns reranking off.
    """
    inputs, generator = _read_sentences(file, encoding), _open_generator(model)
    n_best_lists = generator.generate(
        inputs, layer, n_best=1 if n_best is None else n_best, lm_weight=lm_weight
    )
    if unknown := generator.find_unknown_features(inputs, layer):
        print(
            f"The model's treebank never had {', '.join(unknown)}, so the sentences may not express it. "
            "`deep derive` shows its own features, such as Modal=will for a future made with an auxiliary.",
            file=sys.stderr,
        )
    for number, sentences in enumerate(n_best_lists, 1):
        for sentence in sentences:
            text = sentence.tokenized if tokenized else sentence.text
            if conllu:
                sys.stdout.write(
                    format_conllu(Sentence(sentence.words, [f"# input = {number}", f"# text = {text}"]))
                )
            else:
                print(f"{number}\t{sentence.score:.3f}\t{text}" if n_best else text)


@app.command(sort_key=2)
def derive(
    model: ModelDirectory,
    file: InputFile = None,
    /,
    *,
    to: Layer = "deep",
    learned: bool = False,
    encoding: Encoding = None,
) -> None:
    """Write a layer of each sentence of a treebank.

    Parameters
    ----------
    to
        The layer to write.
    learned
        Use the learned transducer, instead of the rules that it learned from.
    """
    sentences = _read_sentences(file, encoding)
    sys.stdout.writelines(map(format_conllu, _open_generator(model).derive(sentences, to, learned=learned)))


@app.command(sort_key=3)
def parse(
    model: ModelDirectory,
    file: InputFile = None,
    /,
    *,
    to: Layer = "deep",
    ud: bool = False,
    encoding: Encoding = None,
) -> None:
    """Parse plain text, with a sentence or a paragraph on each line.

    Parameters
    ----------
    to
        The layer to write.
    ud
        Write the parser's own trees instead, with their forms and order.
    """
    from phrasewright.deep.parsing.udpipe import Parser

    parser, (lines, name) = Parser.open(model), _read_input_lines(file, encoding)
    sentences = parser.parse_lines(lines, name)
    sys.stdout.writelines(
        map(format_conllu, sentences if ud else _open_generator(model).derive(sentences, to, learned=True))
    )


@app.command(sort_key=4)
def draw(file: InputFile = None, /, *, sentence: int | None = None, encoding: Encoding = None) -> None:
    """Write the trees or graphs of any layer as one SVG picture.

    Parameters
    ----------
    sentence
        Draw only this one, counting from 1.
    """
    from phrasewright.deep.layers import drawing

    sentences = _read_sentences(file, encoding)
    if sentence is not None:
        check_range("--sentence", sentence, 1, len(sentences))
        sentences = [sentences[sentence - 1]]
    sys.stdout.write(drawing.draw(sentences))


@app.command(sort_key=5)
def score(
    model: ModelDirectory, file: InputFile = None, /, *, encoding: Encoding = None, as_json: Json = False
) -> None:
    """Measure each stage on a treebank that the model was not trained on."""
    from phrasewright.deep.evaluation import evaluate_generator

    metrics = evaluate_generator(_open_generator(model), _read_sentences(file, encoding))
    if as_json:
        print_json(metrics)
    else:
        print_table(("Measure", "%"), metrics.items())


@app.command(sort_key=6)
def transfer(
    engine: EngineDirectory,
    source_model: Path,
    target_model: Path,
    /,
    *,
    pairs: int = 50_000,
    as_json: Json = False,
) -> None:
    """Train an engine to translate through deep trees, for `translate --method transfer`.

    Parameters
    ----------
    source_model
        A deep model of the source language, with a parser.
    target_model
        Likewise for the target language.
    pairs
        The maximum number of memory pairs to parse and learn from.
    """
    from phrasewright.engine.transfer_training import train_transfer

    with show_progress() as progress:
        summary = train_transfer(engine, source_model, target_model, pairs=pairs, progress=progress)
    if as_json:
        print_json(summary._asdict())
    else:
        print(f"Learned {summary.lemmas:,} lemmas from {summary.pairs:,} pairs.")
