"""Short-term views together with their jittered copies."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.examples import Examples

COPIES_PER_CLASS = 24
COPIES_PER_STRETCH = 6


@dataclass(frozen=True)
class Material:
    vectors: Floats
    """(n, F)"""
    classes: Ids
    lessons: Ids
    is_view: Mask
    """False for a jittered copy."""

    def select(self, rows: Ids | Mask) -> "Material":
        return Material(
            self.vectors[rows], self.classes[rows], self.lessons[rows], self.is_view[rows]
        )


def gather(
    examples: Examples, rows: Ids, columns: slice, most_copies: int
) -> Generator[None, None, Material]:
    """The fewer views a class has, the more copies of each. The newest views get theirs first."""
    _, place, sizes = np.unique(examples.classes, return_inverse=True, return_counts=True)
    wanted = -(-COPIES_PER_CLASS // sizes[place])
    vectors = [examples.vectors[row] for row in rows]
    origins = rows.tolist()
    for row in rows[::-1].tolist():
        count = min(int(wanted[row]), most_copies + len(rows) - len(vectors))
        if count == 0:
            break
        copies = examples.jittered(row, count)
        if (len(vectors) + len(copies)) // COPIES_PER_STRETCH > len(vectors) // COPIES_PER_STRETCH:
            yield
        vectors += copies
        origins += [row] * len(copies)
    return Material(
        np.array([vector[columns] for vector in vectors], np.float32),
        examples.classes[origins],
        examples.lessons[origins],
        np.arange(len(origins)) < len(rows),
    )


def class_means(vectors: Floats, classes: Ids) -> tuple[Floats, Ids]:
    """The means in the order of the class ids, and the row among them of each vector's class."""
    ids, place = np.unique(classes, return_inverse=True)
    return np.array([vectors[place == row].mean(axis=0) for row in range(len(ids))]), place
