"""Translation of the plain texts or HTML of one request."""

from collections.abc import Sequence
from dataclasses import dataclass

from phrasewright.engine.document_translation import translated_bytes
from phrasewright.engine.translation import Translation
from phrasewright.formats.context import SourceText
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.errors import TooLargeError
from phrasewright.workbench.files import create_temporary_directory
from phrasewright.workbench.limits import MAX_BATCH_TEXTS


@dataclass(frozen=True)
class TextTranslation:
    """The translation of one text, as the API returns it."""

    text: str
    unknown_words: tuple[str, ...] = ()
    match: float | None = None  # percentage of the exact or fuzzy match that was used
    alternatives: tuple[str, ...] = ()
    is_from_memory: bool = False


def translate_texts(
    handle: EngineHandle, texts: Sequence[SourceText], alternatives: int = 0
) -> list[TextTranslation]:
    """Return a translation of each of `texts`, each with up to `alternatives` other candidates."""
    if len(texts) * (alternatives + 1) > MAX_BATCH_TEXTS:
        raise TooLargeError(
            f"One request gives at most {MAX_BATCH_TEXTS:,} translations, alternatives included. Send fewer."
        )
    threads = handle.threads if len(texts) > 1 else 1
    translations = handle.engine.translate_all(
        texts, n_best=alternatives + 1, threads=threads, processes=False
    )
    return list(map(_summarize_translation, translations))


def translate_html(handle: EngineHandle, html: str) -> TextTranslation:
    """Return the translation of the page or fragment `html`, or its exact match in the memory."""
    engine = handle.engine
    if not html.strip() or engine.memory.exact(html):
        return _summarize_translation(engine.translate(html))
    with create_temporary_directory() as directory:
        (directory / "q.html").write_bytes(html.encode())
        content, summary = translated_bytes(engine, directory / "q.html", encoding="utf-8", threads=1)
    return TextTranslation(content.decode(), summary.unknown_words)


def _summarize_translation(translation: Translation) -> TextTranslation:
    return TextTranslation(
        translation.text,
        translation.unknown_words,
        translation.match.percent if translation.match else None,
        tuple(alternative.text for alternative in translation.alternatives),
        translation.is_from_memory,
    )
