"""Raw text to surface trees, with UDPipe 1 (Straka and Straková 2017)."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from phrasewright.deep import storage
from phrasewright.errors import EngineError, InputError
from phrasewright.formats.conllu import MAX_WORDS, NO_HEAD, Sentence, format_conllu, parse_conllu

_MIN_TOKENIZER_WORDS = 3000  # with fewer, UDPipe's rules do better than a learned one


def import_udpipe() -> Any:
    """Return the `ufal.udpipe` module, or raise an EngineError that says how to install it."""
    try:
        from ufal import udpipe
    except ImportError as error:
        raise EngineError(
            f"Parsing needs ufal.udpipe, which cannot be imported ({error}). Install the parser extra: run "
            '`pip install ".[parser]"` in Phrasewright\'s clone. On Python 3.15 that needs a C++ compiler; '
            "on Python 3.14 it does not."
        ) from error
    return udpipe


class Parser:
    """A loaded UDPipe 1 model."""

    def __init__(self, model_file: Path) -> None:
        self._udpipe = import_udpipe()
        self._model = self._udpipe.Model.load(str(model_file))
        self._model_file = model_file
        if self._model is None:
            raise EngineError(f"{model_file} is missing or is not a UDPipe 1 model. Name a .udpipe file.")

    @classmethod
    def open(cls, directory: str | PathLike[str]) -> Self:
        """Return the parser of the deep model in `directory`."""
        if not (path := Path(directory) / storage.PARSER).exists():
            raise EngineError(f"{directory} has no parser. Train it with --parser, or --parser-model FILE.")
        return cls(path)

    def parse(self, text: str, name: str = "The text", *, split: bool = True) -> list[Sentence]:
        """Return the parsed sentences of the paragraph `text`, or one sentence if `split` is false.

        Error messages refer to the text as `name`.
        """
        tokenizer = self._model.newTokenizer("normalized_spaces" + ("" if split else ";presegmented"))
        if tokenizer is None:
            raise EngineError(f"{self._model_file} has no tokeniser. Use a model that was trained with one.")
        tokenizer.setText(" ".join(text.replace("\0", " ").split()))
        return self._annotate_sentences(tokenizer, name, tag=True)

    def parse_lines(self, lines: Sequence[str], name: str) -> list[Sentence]:
        """Return the sentences of the paragraphs in `lines`, each with the `sent_id` LINE.NUMBER."""
        sentences = []
        for line, text in enumerate(lines, 1):
            for number, sentence in enumerate(self.parse(text, f"{name}, line {line}"), 1):
                sentence.comments.insert(0, f"# sent_id = {line}.{number}")
                sentences.append(sentence)
        return sentences

    def predict_dependencies(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Return the already tagged `sentences` with predicted heads and relations."""
        return self._annotate_sentences(_create_reader(sentences), "The treebank", tag=False)

    def _annotate_sentences(self, source: Any, name: str, tag: bool) -> list[Sentence]:
        writer, error = self._udpipe.OutputFormat.newConlluOutputFormat(), self._udpipe.ProcessingError()
        sentence, blocks = self._udpipe.Sentence(), []
        while source.nextSentence(sentence, error):
            if len(sentence.words) > MAX_WORDS + 1:
                raise InputError(f"{name} has a sentence of over {MAX_WORDS:,} words. Split it.")
            if (tag and not self._model.tag(sentence, "", error)) or not self._model.parse(
                sentence, "", error
            ):
                raise EngineError(f"{self._model_file} cannot parse: {error.message} Use a complete model.")
            blocks.append(writer.writeSentence(sentence))
        lines = (line for line in "".join(blocks).split("\n") if not line.startswith(("# new", "# sent_id")))
        return list(parse_conllu(lines, name))


def _create_reader(sentences: Sequence[Sentence]) -> Any:
    """Return a UDPipe reader over `sentences`, with each root labelled `root` as UDPipe requires."""
    reader = import_udpipe().InputFormat.newConlluInputFormat()
    plain = (
        Sentence(
            [
                replace(node, origin=(), relation="root" if node.head == NO_HEAD else node.relation)
                for node in sentence.nodes
            ]
        )
        for sentence in sentences
    )
    reader.setText("".join(map(format_conllu, plain)))
    return reader


def train_parser(
    sentences: Sequence[Sentence], epochs: int, *, from_tags: bool = False, hidden_units: int = 200
) -> bytes:
    """Return a tokeniser, tagger and parser trained on `sentences` as bytes; only a parser if `from_tags`."""
    udpipe = import_udpipe()
    reader, error, treebank = _create_reader(sentences), udpipe.ProcessingError(), udpipe.Sentences()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        treebank.append(sentence)
    is_small = sum(len(sentence.nodes) for sentence in sentences) < _MIN_TOKENIZER_WORDS
    tokenizer = "none" if from_tags else "model=generic" if is_small else f"epochs={2 * epochs}"
    tagger = "none" if from_tags else f"iterations={epochs}"
    parser = f"iterations={epochs};hidden_layer={hidden_units};structured_interval=0"
    model = b""
    if not error.occurred():
        model = udpipe.Trainer.train(
            "morphodita_parsito", treebank, udpipe.Sentences(), tokenizer, tagger, parser, error
        )
    if error.occurred():
        raise InputError(
            f"UDPipe cannot learn from this treebank: {error.message} Correct it and train again."
        )
    return model
