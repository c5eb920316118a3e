"""Declares a parameter once, as a field of a frozen dataclass."""

from dataclasses import field
from typing import TypeVar

T = TypeVar("T")


def parameter(
    default: T,
    doc: str,
    *,
    low: float | None = None,
    high: float | None = None,
    choices: tuple[str, ...] = (),
) -> T:
    """A field whose metadata gives the ROS descriptor, the line in `config/` and the docs' row."""
    return field(
        default=default, metadata={"doc": doc, "low": low, "high": high, "choices": choices}
    )
