"""What one round learns objects from: short-term views and their jittered copies."""

from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.steps import Steps
from visual_memory_ros.profiles.objects import ObjectSettings

COPIES_PER_STEP = 6


@dataclass(frozen=True)
class ObjectTrainingSet:
    vectors: Floats
    """(n, F)"""
    classes: Ids
    lessons: Ids
    weights: Floats
    """A view and its copies weigh 1 together."""
    is_view: Mask
    """False for a jittered copy."""

    def select(self, rows: Ids | Mask) -> "ObjectTrainingSet":
        return ObjectTrainingSet(*(column[rows] for column in vars(self).values()))

    def means(self) -> tuple[Ids, Floats, Ids]:
        """The class ids, their mean vectors, and the place among these of each vector's class."""
        ids, places = np.unique(self.classes, return_inverse=True)
        members = (np.flatnonzero(places == place) for place in range(len(ids)))
        means = [self.weights[own] @ self.vectors[own] / self.weights[own].sum() for own in members]
        return ids, np.array(means), places


def gather_training_set(
    examples: Examples, rows: Ids, columns: slice, copies_per_class: int, settings: ObjectSettings
) -> Steps[ObjectTrainingSet]:
    """The given rows of `examples`, then their jittered copies.

    A class's views share its copies. The newest get theirs first, until the round's are spent.
    """
    _, places, sizes = np.unique(examples.classes, return_inverse=True, return_counts=True)
    lacking = np.maximum(settings.enough_samples - sizes, settings.copied_share * sizes)
    each = (np.minimum(lacking, copies_per_class) / sizes)[places]
    wanted = np.ceil(each - examples.shuffle)  # Up for as many views as the fraction says.
    vectors = [examples.vectors[row] for row in rows]
    origins = rows.tolist()
    for row in rows[::-1].tolist():
        count = min(int(wanted[row]), settings.max_copies + len(rows) - len(vectors))
        copies = examples.jittered(row, count) if count else ()
        if (len(vectors) + len(copies)) // COPIES_PER_STEP > len(vectors) // COPIES_PER_STEP:
            yield
        vectors += copies
        origins += [row] * len(copies)
    return ObjectTrainingSet(
        np.array([vector[columns] for vector in vectors], np.float32),
        examples.classes[origins],
        examples.lessons[origins],
        (1 / np.bincount(origins)[origins]).astype(np.float32),
        np.arange(len(origins)) < len(rows),
    )
