"""What the long-term memory knows, as named parts that are stored and sent one by one."""

from collections.abc import Generator, Mapping
from typing import Any, TypeAlias

from numpy.typing import NDArray

Part: TypeAlias = Mapping[str, NDArray[Any]]
"""Numeric arrays, never changed in place: a part is the same object until it is replaced."""
Snapshot: TypeAlias = Mapping[str, Part]
Changes: TypeAlias = dict[str, Part | None]
"""Parts to replace, or with `None` to delete; they take effect together."""
Learning: TypeAlias = Generator[None, None, Changes]
"""A round of learning, which yields after each short stretch of work."""


def changed(snapshot: Snapshot, changes: Changes) -> Snapshot:
    """In the order of the keys, as the file gives them, so that a reopened memory answers alike."""
    parts = {**snapshot, **changes}
    return {key: part for key in sorted(parts) if (part := parts[key]) is not None}
