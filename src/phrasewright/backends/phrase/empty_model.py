"""The model of an engine that has a memory and no finished training."""

import numpy as np

from phrasewright.backends.phrase.decoder.features import CLASSIC_WEIGHTS
from phrasewright.backends.phrase.decoder.model import create_classic_models
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.table.build import build_table
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.corpus.vocabulary import FIRST_WORD, NUMBER, Vocabulary
from phrasewright.lm.estimate import estimate_language_model
from phrasewright.segments.language import Language
from phrasewright.segments.style import DEFAULT_STYLE
from phrasewright.settings.search import SearchSettings
from phrasewright.storage.manifest import Manifest
from phrasewright.text.casing import SENTENCE_ENDS


def create_empty_model(manifest: Manifest) -> Model:
    """Return a model that knows no word: matches, terms and corrections apply, and the rest is copied."""
    text, first_token = Sentences.from_lists([[NUMBER]]), np.zeros(1, np.int32)
    table = build_table(
        AlignedText(text, text, Links(first_token, first_token)), FIRST_WORD, PhraseSettings()
    )
    source, target = (
        Language(code, "phrasewright", Vocabulary([]), frozenset(SENTENCE_ENDS))
        for code in (manifest.source, manifest.target)
    )
    arrays, search = (
        create_classic_models(table, estimate_language_model(text, FIRST_WORD, 1)),
        SearchSettings(**manifest.search),
    )
    return Model(source, target, DEFAULT_STYLE, arrays, dict(CLASSIC_WEIGHTS), search)
