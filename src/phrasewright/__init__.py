"""Machine translation that learns from your own translations.

The names below are imported on first use, so that commands which need no kernel do not wait for Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from phrasewright.backends.phrase.moses.export import export_moses as export_moses
    from phrasewright.engine.document_translation import translate_document as translate_document
    from phrasewright.engine.engine import Engine as Engine
    from phrasewright.engine.exchange import delete_segments as delete_segments
    from phrasewright.engine.exchange import export_memory as export_memory
    from phrasewright.engine.exchange import export_terms as export_terms
    from phrasewright.engine.exchange import import_memory as import_memory
    from phrasewright.engine.exchange import import_terms as import_terms
    from phrasewright.engine.exchange import learn_corpora as learn_corpora
    from phrasewright.engine.explanation import Explanation as Explanation
    from phrasewright.engine.moses_import import import_moses as import_moses
    from phrasewright.engine.training import train as train
    from phrasewright.engine.translation import Phrase as Phrase
    from phrasewright.engine.translation import Translation as Translation
    from phrasewright.engine.word_links import link_words as link_words
    from phrasewright.errors import ClusterError as ClusterError
    from phrasewright.errors import EngineError as EngineError
    from phrasewright.errors import InputError as InputError
    from phrasewright.errors import PhrasewrightError as PhrasewrightError
    from phrasewright.formats.context import Context as Context
    from phrasewright.metrics.scores import score as score
    from phrasewright.settings.search import SearchSettings as SearchSettings
    from phrasewright.settings.training import TrainingSettings as TrainingSettings

_EXPORT_MODULES = {
    "ClusterError": "errors",
    "Context": "formats.context",
    "Engine": "engine.engine",
    "EngineError": "errors",
    "Explanation": "engine.explanation",
    "InputError": "errors",
    "Phrase": "engine.translation",
    "PhrasewrightError": "errors",
    "SearchSettings": "settings.search",
    "TrainingSettings": "settings.training",
    "Translation": "engine.translation",
    "delete_segments": "engine.exchange",
    "export_memory": "engine.exchange",
    "export_terms": "engine.exchange",
    "import_memory": "engine.exchange",
    "import_terms": "engine.exchange",
    "learn_corpora": "engine.exchange",
    "translate_document": "engine.document_translation",
    "export_moses": "backends.phrase.moses.export",
    "import_moses": "engine.moses_import",
    "link_words": "engine.word_links",
    "score": "metrics.scores",
    "train": "engine.training",
}
__all__ = list(_EXPORT_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _EXPORT_MODULES:
            raise AttributeError(f"module 'phrasewright' has no attribute {name!r}")
        return getattr(import_module(f"phrasewright.{_EXPORT_MODULES[name]}"), name)
