"""The Numba decorators with which all kernels are compiled.

Kernels run without Numba's reference counting, which otherwise costs more than the loops themselves when
arrays are passed in named tuples. So a kernel cannot allocate: its caller owns every buffer.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache, NullCache

# Casts that fix a variable's machine type. The type checker sees plain numbers.
i64 = cast(Callable[[Any], int], np.int64)
f32 = cast(Callable[[Any], float], np.float32)

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` compiled for calls from Python, with its machine code cached on disk."""
    dispatcher = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # raised if the package directory and the user cache are read-only
        dispatcher._cache = _FaultTolerantCache(function)
    return cast(Function, dispatcher)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` compiled for calls from kernels only. Use it for large functions."""
    return cast(Function, njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` compiled for inlining into kernels by LLVM. Use it for small or hot functions."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class _FaultTolerantCache(FunctionCache):  # type: ignore[misc]
    """A Numba cache in which a corrupt file or a full disk causes only a recompilation."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The base method first imports all of Numba's implementations, which only compiling needs.
            # Kernels call nothing that those register, as they run without Numba's runtime.
            return self._load_overload(signature, context)
        except Exception:  # unpickling a corrupt file can raise any exception
            self._delete_index()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            self._delete_index()  # The index is written first, and may now refer to stale code.

    def _delete_index(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def inlined_in_ir[Function: Callable[..., Any]](function: Function) -> Function:
    """Return `function` compiled for inlining into its callers' Numba IR.

    Use it for a function that returns an array slice, which a real call cannot do without reference counting.
    """
    return cast(Function, njit(inline="always")(function))


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """A listener that logs one warning when the first uncached kernel is compiled."""

    is_logged = False

    def on_start(self, start_event: Any) -> None:
        dispatcher = start_event.data["dispatcher"]
        if not self.is_logged and dispatcher.py_func.__module__.startswith("phrasewright."):
            self.is_logged = True
            hint = (
                "Every run will, until NUMBA_CACHE_DIR names a writable directory."
                if isinstance(dispatcher._cache, NullCache)
                else "Each part is compiled only once."
            )
            logging.getLogger("phrasewright").warning(
                "Compiling what this needs for your processor, which may take a minute. %s", hint
            )

    def on_end(self, end_event: Any) -> None:
        """Ignore `end_event`."""


event.register("numba:compile", _CompilationNotice())
