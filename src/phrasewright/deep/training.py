"""Training of every generator stage from a treebank."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path

from phrasewright.deep import storage
from phrasewright.deep.generation.inflection import Inflector
from phrasewright.deep.generation.joining import Joiner
from phrasewright.deep.generation.lineariser import Lineariser
from phrasewright.deep.generation.realiser import Realiser
from phrasewright.deep.generation.structuring import Structurer
from phrasewright.deep.generator import Generator, list_features
from phrasewright.deep.layers import syntax
from phrasewright.deep.layers.checks import check_layer
from phrasewright.deep.layers.content_heads import convert_to_content_heads
from phrasewright.deep.layers.government import Government
from phrasewright.deep.layers.semantics import derive_semantic_graph, extract_concepts
from phrasewright.deep.layers.surface import add_order_hints
from phrasewright.deep.layers.task import derive_task_tree
from phrasewright.deep.parsing.transducer import Transducer
from phrasewright.deep.parsing.udpipe import Parser, import_udpipe, train_parser
from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.tree import canonicalise_tree
from phrasewright.errors import InputError
from phrasewright.formats.conllu import Sentence, Tree, read_conllu
from phrasewright.formats.writing import write_atomically

MAX_TRAINING_WORDS = 5_000_000
_HINT_PROBABILITY = 0.7


def train(
    directory: str | PathLike[str],
    treebanks: Iterable[str | PathLike[str]],
    settings: DeepSettings = DeepSettings(),  # noqa: B008
    *,
    parser_model: str | PathLike[str] | None = None,
    encoding: str | None = None,
    progress: Callable[[str, float], None] = lambda stage, fraction: None,
) -> Generator:
    """Train a generator on `treebanks`, save it in `directory`, and return it.

    An existing parser is kept unless `settings.parser` is set or `parser_model` is given.
    """
    directory = Path(directory)
    storage.check_output_directory(directory)
    if parser_model and settings.parser:
        raise InputError("A parser is either trained or supplied. Give --parser or --parser-model, not both.")
    if parser_model:
        Parser(Path(parser_model))
    elif settings.parser:
        import_udpipe()  # fail before the generator is trained and replaced
    sentences = _read_treebanks(
        [treebanks] if isinstance(treebanks, str | PathLike) else list(treebanks), encoding
    )
    generator = train_generator([sentence.nodes for sentence in sentences], settings, progress)
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    storage.save_model(directory / storage.GENERATOR, generator)
    if settings.parser or parser_model:
        progress("Parser", 0.0)
        model = (
            Path(parser_model).read_bytes()
            if parser_model
            else train_parser(sentences, settings.parser_epochs)
        )
        with write_atomically(directory / storage.PARSER) as file:
            file.write(model)
        progress("Parser", 1.0)
    return generator


def _read_treebanks(treebanks: Sequence[str | PathLike[str]], encoding: str | None) -> list[Sentence]:
    sentences: list[Sentence] = []
    for path in treebanks:
        file_sentences = read_conllu(Path(path), encoding)
        for sentence in file_sentences:
            check_layer(sentence, "surface")
        if not file_sentences or all(
            node.form == "_" for sentence in file_sentences for node in sentence.nodes
        ):
            raise InputError(f"{path} has no written sentences. Train on a treebank with forms and lemmas.")
        if any(node.hint for sentence in file_sentences for node in sentence.nodes):
            raise InputError(
                f"{path} is an input of the shared task, whose words are shuffled. Train on its UD file."
            )
        sentences += file_sentences
        if sum(len(sentence.nodes) for sentence in sentences) > MAX_TRAINING_WORDS:
            raise InputError(
                f"With {path}, the treebanks have over {MAX_TRAINING_WORDS:,} words. Train on a part."
            )
    if not sentences:
        raise InputError("There are no training sentences. Name a treebank in CoNLL-U.")
    return sentences


def train_generator(
    treebank: Sequence[Tree],
    settings: DeepSettings,
    progress: Callable[[str, float], None] = lambda stage, fraction: None,
) -> Generator:
    """Return a generator trained on `treebank`, calling `progress` with the completed fraction."""
    epochs, steps = settings.classifier_epochs, iter(range(7))

    def report_progress() -> None:
        progress("Generator", next(steps) / 6)

    report_progress()
    government = Government.from_treebank(treebank)
    labels = [syntax.label_words(tree, government) for tree in treebank]
    deep = [
        syntax.build_deep_tree(tree, tree_labels, government)
        for tree, tree_labels in zip(treebank, labels, strict=True)
    ]
    transducer = Transducer.train(treebank, labels, epochs)
    report_progress()
    graphs = [extract_concepts(Sentence(derive_semantic_graph(tree))) for tree in deep]
    structurer = Structurer.train(graphs, deep, epochs)
    report_progress()
    from_deep = Realiser.train([convert_to_content_heads(tree) for tree in deep], treebank, settings)
    report_progress()
    from_task = Realiser.train([derive_task_tree(tree) for tree in treebank], treebank, settings)
    report_progress()
    from_surface = Lineariser.train(
        [canonicalise_tree(add_order_hints(tree)) for tree in treebank], settings.epochs, _HINT_PROBABILITY
    )
    report_progress()
    inflector, joiner = Inflector.train(treebank, epochs), Joiner.train(treebank, epochs)
    report_progress()
    features = list_features([*deep, *(graph.nodes for graph in graphs)])
    return Generator(
        government, transducer, structurer, from_deep, from_task, from_surface, inflector, joiner, features
    )
