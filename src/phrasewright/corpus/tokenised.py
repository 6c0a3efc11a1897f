"""Corpus tokenisation that processes each distinct chunk only once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.kernels.arrays import Array, Longs, compute_offsets
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import kernel
from phrasewright.kernels.rows import index_unique_rows
from phrasewright.text.tokens import Tokenizer, TokenKind, may_have_spaced_token, split_chunks

_INNER_SPACE = b"\xff"  # never a byte of UTF-8


class TokenisedCorpus(NamedTuple):
    """Sentences of ids into `forms`, the distinct tokens as written, with the `Kind` of each."""

    text: Sentences
    forms: list[str]
    kinds: Array  # [forms]


def tokenise_corpus(lines: Iterable[str], tokenizer: Tokenizer) -> TokenisedCorpus:
    """Return the tokens that `tokenizer` finds in `lines`, in their original case and without tags."""
    line_chunks, chunks = _intern_chunks(lines)
    kinds: dict[str, TokenKind] = {}

    def tokenise_chunk(chunk: str) -> list[str]:
        forms = []
        for form, _, _, kind in tokenizer.tokenize_chunk(chunk):
            if kind is not TokenKind.TAG:
                forms.append(form)
                kinds[form] = kind
        return forms

    chunk_tokens, forms = intern_strings(map(tokenise_chunk, chunks))
    tokens = chunk_tokens.select_sentences(line_chunks.words)
    text = Sentences(tokens.words, tokens.offsets[line_chunks.offsets])
    return TokenisedCorpus(text, forms, np.array([kinds[form] for form in forms], np.int8))


def _intern_chunks(lines: Iterable[str]) -> tuple[Sentences, list[str]]:
    """Return `intern_strings(map(split_chunks, lines))`, computed mostly in kernels without the GIL."""
    encoded = [
        b" ".join(chunk.encode().replace(b" ", _INNER_SPACE) for chunk in split_chunks(line))
        if may_have_spaced_token(line)
        else line.encode()
        for line in lines
    ]
    data = b" ".join([*encoded, b""])
    utf8_bytes = np.frombuffer(data, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(utf8_bytes == ord(" ")) + 1])
    keys = np.empty((len(starts) - 1, 1), np.int64)
    _hash_chunks(utf8_bytes, starts, keys)
    chunk_ids, first_indices = index_unique_rows(keys)
    line_starts = compute_offsets(np.fromiter(map(len, encoded), np.int64) + 1)
    spans = zip(starts[first_indices].tolist(), starts[first_indices + 1].tolist(), strict=True)
    chunks = [data[start : end - 1].replace(_INNER_SPACE, b" ").decode() for start, end in spans]
    return Sentences(chunk_ids, np.searchsorted(starts, line_starts)), chunks


@kernel
def _hash_chunks(utf8_bytes: Array, starts: Longs, keys: Longs) -> None:
    for chunk in range(len(keys)):
        key = 0
        for byte in utf8_bytes[starts[chunk] : starts[chunk + 1]]:
            key = mix_hash(key + 1, byte)
        keys[chunk, 0] = key
