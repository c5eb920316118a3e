"""The one way in which this package calls Numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compiles on the first call and caches on disk. NaN and infinity keep their meaning."""
    speed_ups = {"reassoc", "contract", "arcp", "nsz", "afn"}
    jit = numba.njit(cache=True, nogil=True, fastmath=speed_ups, error_model="numpy")
    return cast("Function", jit(function))
