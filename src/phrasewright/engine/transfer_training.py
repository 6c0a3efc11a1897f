"""Train an engine's transfer model from its memory.

Its files are inside the current model directory, so a retraining removes them along with any data from
deleted segments.
"""

import shutil
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from phrasewright.backends.transfer.model import (
    MAPPINGS_NAME,
    SOURCE_DIRECTORY,
    TARGET_DIRECTORY,
    TRANSFER_DIRECTORY,
)
from phrasewright.backends.transfer.parsing import MAX_PARSED_TOKENS, DeepParser, Parse
from phrasewright.deep import storage
from phrasewright.deep.layers.content_heads import convert_to_content_heads
from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.transfer import AlignedTrees, Mappings, align_trees, annotate_source_tree
from phrasewright.engine.engine import Engine
from phrasewright.errors import InputError, check_range
from phrasewright.formats.writing import write_atomically
from phrasewright.runtime.progress import Progress
from phrasewright.segments.preprocessing import list_gaps
from phrasewright.storage.directory import lock_directory
from phrasewright.storage.manifest import read_manifest
from phrasewright.storage.paths import get_model_directory
from phrasewright.text.tokens import Token, Tokenizer, TokenKind

MAX_PAIRS = 500_000
_BATCH_SIZE = 200


class TransferSummary(NamedTuple):
    """The numbers of pairs and source lemmas that a transfer model was trained on."""

    pairs: int
    lemmas: int


def get_transfer_directory(engine: Path) -> Path:
    """Return the directory of the transfer model in the `engine` directory."""
    return get_model_directory(engine, read_manifest(engine).model) / TRANSFER_DIRECTORY


def train_transfer(
    engine: str | PathLike[str],
    source_model: str | PathLike[str],
    target_model: str | PathLike[str],
    *,
    pairs: int = 50_000,
    progress: Progress = lambda stage, fraction: None,
) -> TransferSummary:
    """Train and save the transfer model of `engine` on at most `pairs` evenly sampled pairs.

    `source_model` and `target_model` are deep models with parsers. Return the summary.
    """
    check_range("pairs", pairs, 1, MAX_PAIRS)
    directory, models = (
        Path(engine),
        {SOURCE_DIRECTORY: Path(source_model), TARGET_DIRECTORY: Path(target_model)},
    )
    read_manifest(directory)
    parsers = DeepParser(models[SOURCE_DIRECTORY]), DeepParser(models[TARGET_DIRECTORY])
    with lock_directory(directory):
        opened_engine = Engine.open(directory)
        segments = opened_engine.memory.segments()
        pair_count = min(pairs, len(segments))
        texts = [
            (
                segments[index * len(segments) // pair_count].source,
                segments[index * len(segments) // pair_count].target,
            )
            for index in range(pair_count)
        ]
        aligned: list[AlignedTrees] = []
        for start in range(0, pair_count, _BATCH_SIZE):
            progress("Parsing", start / pair_count)
            aligned += _iter_aligned_trees(opened_engine, texts[start : start + _BATCH_SIZE], *parsers)
        progress("Parsing", 1.0)
        if not any(len(pair.alignment) > 1 for pair in aligned):
            raise InputError(
                f"{directory} has no pairs in its memory to learn transfer from. Import some first."
            )
        mappings = Mappings.train(aligned, DeepSettings().classifier_epochs)
        destination = get_transfer_directory(directory)
        # The mappings are written last, so that they are never combined with the models of another run.
        (destination / MAPPINGS_NAME).unlink(missing_ok=True)
        for side, model in models.items():
            for name in (storage.GENERATOR, storage.PARSER):
                with (
                    write_atomically(destination / side / name) as copy,
                    (model / name).open("rb") as original,
                ):
                    shutil.copyfileobj(original, copy)
        storage.save_model(destination / MAPPINGS_NAME, mappings)
    return TransferSummary(len(aligned), len(mappings.lemma_candidates))


def _iter_aligned_trees(
    engine: Engine, texts: Sequence[tuple[str, str]], source_parser: DeepParser, target_parser: DeepParser
) -> Iterator[AlignedTrees]:
    """Yield the aligned deep trees of each pair in `texts` that is short enough to parse."""
    tokenizers = Tokenizer(engine.source), Tokenizer(engine.target)
    usable = []
    for pair in texts:
        sides = [
            [token for token in tokenizer.tokenize(text) if token.kind is not TokenKind.TAG]
            for tokenizer, text in zip(tokenizers, pair, strict=True)
        ]
        if all(0 < len(tokens) <= MAX_PARSED_TOKENS for tokens in sides):
            usable.append((pair, sides))
    sources, targets = (
        parser.parse_sentences([(sides[side], list_gaps(pair[side], sides[side])) for pair, sides in usable])
        for side, parser in enumerate((source_parser, target_parser))
    )
    for (pair, sides), source, target in zip(usable, sources, targets, strict=True):
        source_words, target_words = (
            _group_words_by_offset(source, sides[0]),
            _group_words_by_offset(target, sides[1]),
        )
        linked = {
            (i, j)
            for (source_start, _), (target_start, _) in engine.link(*pair)
            for i in source_words.get(source_start, ())
            for j in target_words.get(target_start, ())
        }
        yield align_trees(
            annotate_source_tree(source.deep_tree, source.words),
            convert_to_content_heads(target.deep_tree),
            linked,
        )


def _group_words_by_offset(parse: Parse, tokens: Sequence[Token]) -> dict[int, list[int]]:
    """Return the indices of the words of `parse`, by the start offset of their token in `tokens`."""
    words: dict[int, list[int]] = {}
    for word, token in enumerate(parse.token_indices):
        words.setdefault(tokens[token].start, []).append(word)
    return words
