"""The running feature scores, from counts that outlive the short-term memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.categories.material import Material
from visual_memory_ros.memory.categories.scope import Scope

RARE = 0.05
"""Added to both sides, so that a feature seen once does not look specific."""


def activations(views: Floats, scope: Scope) -> Mask:
    """A feature is active above its channel's mean in that view, which suits dense ones too."""
    active = np.empty(views.shape, bool)
    for columns in scope.channels.values():
        active[:, columns] = views[:, columns] > views[:, columns].mean(axis=1, keepdims=True)
    return active


@dataclass(frozen=True)
class Tally:
    """How often each feature was active in all the views that a category has ever had."""

    frequencies: Floats
    """(scope.width,)"""
    count: int
    newest: int
    """The highest view id counted."""
    lessons: Ids

    @staticmethod
    def empty(width: int) -> "Tally":
        return Tally(np.zeros(width, np.float32), 0, 0, np.zeros(0, np.int64))

    def updated(self, material: Material, positive: Mask, active: Mask) -> "Tally":
        """Counts each view once, however many rounds it stays for."""
        unseen = (material.ids > self.newest) | ~np.isin(material.lessons, self.lessons)
        rows = positive & unseen & (material.lessons > 0)
        if not rows.any():
            return self
        count = self.count + int(rows.sum())
        total = self.frequencies * self.count + active[rows].sum(axis=0)
        return Tally(
            (total / count).astype(np.float32),
            count,
            max(self.newest, int(material.ids[rows].max())),
            np.union1d(self.lessons, material.lessons[rows]),
        )


def feature_scores(
    tallies: Sequence[Tally], place: int, material: Material, active: Mask
) -> Floats:
    """The paper's r: the share of a feature's activations that fall in the category.

    Its rivals' counts make the other side. Both sides are frequencies, so a category with few
    views is not outvoted.
    """
    negative, positives = material.labels[:, place] < 0, material.labels > 0
    rivals = np.flatnonzero(positives[negative].any(axis=0)).tolist()
    others = [tallies[rival].frequencies for rival in rivals]
    # A lesson that only says what a thing is not is in no category's counts.
    if (denied := negative & ~positives.any(axis=1)).any():
        others.append(active[denied].mean(axis=0, dtype=np.float32))
    inside, outside = tallies[place].frequencies, np.mean(others, axis=0)
    return np.asarray((inside + RARE) / (inside + outside + 2 * RARE), np.float32)
