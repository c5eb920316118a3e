"""Labelled short-term views, as the learners and recognisers see them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Ids, Mask


@dataclass(frozen=True)
class Examples:
    """n views, in the order of their ids, and the memory's C categories."""

    ids: Ids
    """(n,) A view's id never repeats, and its vector never changes."""
    vectors: Sequence[Floats]
    """n whole feature vectors."""
    lessons: Ids
    """(n,)"""
    objects: Ids
    """(n,) Equal for views of one thing: the name's id, or else the negative of the lesson's id."""
    classes: Ids
    """(n,) What the object memory learns: the value in `objects`, or 0 to leave a view out."""
    fresh: Mask
    """(n,) Not yet learnt by the long-term memory with these labels."""
    counted: Mask
    """(n,) Already in its class's prototypes: a view that is fresh for a new category only."""
    category_ids: Ids
    """(C,)"""
    category_hints: Sequence[str]
    """(C,) The group that the tutor gave or implied, or the empty string."""
    memberships: NDArray[np.int8]
    """(n, C) +1 is, -1 is not, 0 not said. `Vocabulary` adds what follows for rivals."""
    phrases: Mask
    """(P, C) Each list of categories that some lesson gave, also one whose views are not here."""
    jittered: Callable[[int, int], Sequence[Floats]]
    """(row, count) gives that many vectors of jittered copies, or none if the pixels are gone."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def together(self) -> Floats:
        """(C, C) How many phrases hold both."""
        phrases = self.phrases.astype(np.float32)
        return phrases.T @ phrases

    @cached_property
    def companions(self) -> Mask:
        """(C, C) Given together in some lesson."""
        return (self.together > 0) & ~np.eye(len(self.together), dtype=bool)

    @cached_property
    def shuffle(self) -> NDArray[np.float64]:
        """(n,) From 0 to 1, and the same for a view in every round. Both learners jitter the views
        with the least first, so that one copy serves both, and later rounds too."""
        # Multiples of the golden ratio, modulo 1, spread any run of ids evenly.
        return np.asarray(self.ids * (np.sqrt(5) - 1) / 2 % 1)

    def matrix(self, columns: slice, rows: Iterable[int] | None = None) -> Floats:
        """A copy of the given columns of the vectors, one row a view."""
        chosen = range(len(self)) if rows is None else rows
        picked = [self.vectors[row][columns] for row in chosen]
        return np.array(picked, np.float32).reshape(-1, columns.stop - columns.start)
