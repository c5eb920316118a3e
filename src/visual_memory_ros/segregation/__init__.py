"""Tells the object from the ground behind it and from the hand that holds it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from visual_memory_ros.segregation.figure import segregate

__all__ = ["segregate"]


def __getattr__(name: str) -> Any:
    # Lazy, so that reading the parameters doesn't load Numba.
    if name != "segregate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from visual_memory_ros.segregation.figure import segregate

    return segregate
