"""Input errors that the server maps to specific HTTP status codes."""

from phrasewright.errors import InputError


class NotFoundError(InputError):
    """The requested engine, document or segment does not exist."""


class ConflictError(InputError):
    """The request conflicts with the current state of the resource."""


class TooLargeError(InputError):
    """The input exceeds a size limit."""
