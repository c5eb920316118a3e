"""The one way in which this package calls Numba."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    """Meanwhile, importing the module fails as if it were not installed."""
    loaded = sys.modules.get(module)
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
        if loaded:
            sys.modules[module] = loaded


# Numba hooks into any `coverage` that it finds, and fails with the 7.4 that colcon brings from apt.
with _hidden("coverage"):
    import numba
# Its first call would load SciPy's BLAS, which takes longer than Numba itself, only to look at it.
with _hidden("scipy.linalg.cython_blas"):
    import numba.np.arraymath


def compiled(function: Function) -> Function:
    """Compiles on the first call and caches on disk. NaN and infinity keep their meaning."""
    speed_ups = {"reassoc", "contract", "arcp", "nsz", "afn"}
    jit = partial(numba.njit, function, nogil=True, fastmath=speed_ups, error_model="numpy")
    try:
        return cast("Function", jit(cache=True))
    except RuntimeError:  # No folder can be written, so each start compiles.
        return cast("Function", jit())
