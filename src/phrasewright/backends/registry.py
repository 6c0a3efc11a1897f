"""The translation methods by name. A method's module is imported only when it is used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from phrasewright.errors import InputError

if TYPE_CHECKING:
    from phrasewright.backends.protocol import Backend, BackendSettings, EngineResources

PHRASE_METHOD = "phrases"
# Each class takes the engine's resources and the settings of one run.
BACKENDS = {
    PHRASE_METHOD: "phrasewright.backends.phrase.backend:PhraseBackend",
    "transfer": "phrasewright.backends.transfer.backend:TransferBackend",
    "gloss": "phrasewright.backends.gloss:GlossBackend",
}


def create_backend(method: str, resources: EngineResources, settings: BackendSettings) -> Backend:
    """Return the backend that is registered as `method`, or raise InputError if there is none."""
    if method not in BACKENDS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(BACKENDS)}.")
    return resolve_name(BACKENDS[method])(resources, settings)
