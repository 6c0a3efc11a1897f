"""The documented entry point of the gloss method."""

from phrasewright.engine.engine import Engine


class GlossEngine(Engine):
    """An engine that translates word for word."""

    method = "gloss"
