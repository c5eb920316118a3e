"""What one round learns a group from: its labelled views, and jittered copies of some."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.categories.feature_space import FeatureSpace
from visual_memory_ros.memory.categories.similarity import MIDWAY, Points
from visual_memory_ros.memory.learning.examples import Examples
from visual_memory_ros.memory.learning.steps import Steps
from visual_memory_ros.profiles.categories import CategorySettings

SAME_COLOURS = 0.97
"""The similarity in colour of two photos of one object in one light."""
NEIGHBOURS = 5


@dataclass(frozen=True)
class CategoryTrainingSet:
    """n rows, and the group's G categories."""

    views: Floats
    """(n, space.width)"""
    labels: NDArray[np.int8]
    """(n, G) +1 is, -1 is not, 0 not said."""
    objects: Ids
    """(n,) Numbered from 0."""
    lessons: Ids
    """(n,) 0 for a row that stands in for views which have left the short-term memory."""
    ids: Ids
    """(n,) Of the view that a row is, or is a copy of."""

    @property
    def originals(self) -> Mask:
        """The rows that are real views, and neither copies nor stand-ins."""
        first = np.zeros(len(self.ids), bool)
        first[np.unique(self.ids, return_index=True)[1]] = True
        return first & (self.lessons > 0)

    def weights(self, rows: Mask) -> Floats:
        """For the chosen rows; they sum to 1, and every object among them counts the same."""
        objects = self.objects[rows]
        shares = 1 / np.bincount(objects)[objects]
        return np.asarray(shares / shares.sum(), np.float32)


def training_set_of(
    examples: Examples,
    rows: Ids,
    members: Ids,
    space: FeatureSpace,
    copies: Sequence[tuple[int, Floats]] = (),
) -> CategoryTrainingSet:
    """Of the given rows, which ascend, then of copies, each with the row that it was made from."""
    origins = np.array([*rows, *(row for row, _ in copies)], np.int64)
    views = space.take([examples.vectors[row] for row in rows] + [copy for _, copy in copies])
    return CategoryTrainingSet(
        views,
        examples.memberships[np.ix_(origins, members)],
        _objects_of(examples, rows, views, space)[np.searchsorted(rows, origins)],
        examples.lessons[origins],
        examples.ids[origins],
    )


def training_rows(examples: Examples, members: Ids, settings: CategorySettings) -> Ids:
    """An even sample of the views that are labelled for `members`."""
    labels = examples.memberships[:, members]
    rows = np.flatnonzero(labels.any(axis=1))
    return rows[stratified_sample(rows, examples, labels, settings.max_rows)]


def gather_training_set(
    examples: Examples,
    companions: Mask,
    members: Ids,
    space: FeatureSpace,
    centres: Mapping[int, Floats],
) -> Steps[CategoryTrainingSet]:
    """The `training_rows`, with jittered copies.

    A category with no view left in the short-term memory is rehearsed through its `centres`, which
    are keyed by its index in `members`, and count against all but its `companions`.
    """
    labels, settings = examples.memberships[:, members], space.settings
    rows = training_rows(examples, members, settings)
    object_count = len(np.unique(examples.objects[rows]))
    wanted_rows = max(settings.least_rows, settings.rows_per_object * object_count)
    room = max(
        min(
            settings.max_copies,
            settings.copies_per_object * object_count,
            max(settings.least_copies, wanted_rows - len(rows)),
            settings.max_rows - len(rows),
        ),
        0,
    )
    copied = rows[stratified_sample(rows, examples, labels, room)[:room]]
    copies: list[tuple[int, Floats]] = []
    for row in copied.tolist():
        copies += [(row, copy) for copy in examples.jittered(row, room // len(copied))]
        yield
    training = training_set_of(examples, rows, members, space, copies)
    companions = companions[np.ix_(members, members)]
    for index, stand_ins in centres.items():
        if not (labels[:, index] > 0).any():
            label = np.where(companions[index], 0, -1).astype(np.int8)
            label[index] = 1
            training = _extended(training, stand_ins, label)
    return training


def stratified_sample(rows: Ids, examples: Examples, labels: NDArray[np.int8], count: int) -> Ids:
    """`count` indices into `rows`, shared evenly among label lists and then among objects.

    Every label list gets at least one. Fresh views go first; the rest are in a fixed shuffle, so
    that the same ones come up in every round and their cached copies can be reused.
    """
    scattered = np.argsort(examples.shuffle[rows])
    learnt, in_object = (
        ~examples.fresh[rows[scattered]],
        _occurrence_numbers(examples.objects[rows[scattered]]),
    )
    order = scattered[np.lexsort((learnt, in_object))]
    label_lists = label_lists_of(labels[rows[order]])
    occurrences = _occurrence_numbers(label_lists)
    return np.sort(
        order[np.argsort(occurrences, kind="stable")[: max(count, np.sum(occurrences == 0))]]
    )


def label_lists_of(labels: NDArray[np.int8]) -> Ids:
    """Numbers the rows from 0, equally where they are equal."""
    return np.unique(labels, axis=0, return_inverse=True)[1].ravel()


def _objects_of(examples: Examples, rows: Ids, views: Floats, space: FeatureSpace) -> Ids:
    """Numbered from 0. Single photos with the same words and no name may show one object.

    Each is linked with the next and its nearest ones, if they have its colours, so that holding an
    object out holds out all of it.
    """
    objects = np.unique(examples.objects[rows], return_inverse=True)[1]
    _, places, sizes = np.unique(examples.objects, return_inverse=True, return_counts=True)
    lone = np.flatnonzero((sizes[places] == 1)[rows] & (examples.objects[rows] < 0))
    label_lists = label_lists_of(examples.memberships[rows[lone]])
    for number in np.flatnonzero(np.bincount(label_lists) > 1):
        # Imported here, since it is slow to load and only such photos need it.
        from scipy.sparse.csgraph import connected_components

        photos = lone[label_lists == number]
        points = Points(space, views[photos])
        colour, shape = (points.similarity_in(respect, points) for respect in (0, 1))
        ranks = np.argsort(np.argsort(-colour - shape / 4, axis=1), axis=1)
        successive = np.eye(len(photos), k=1, dtype=bool)
        linked = (successive | (ranks <= NEIGHBOURS)) & (colour > SAME_COLOURS) & (shape > MIDWAY)
        _, chains = connected_components(linked, directed=False)
        objects[photos] = objects[photos][np.unique(chains, return_index=True)[1]][chains]
    return np.unique(objects, return_inverse=True)[1]


def _occurrence_numbers(keys: Ids) -> Ids:
    """How often each key has occurred before."""
    order = np.argsort(keys, kind="stable")
    occurrences = np.empty(len(keys), np.int64)
    occurrences[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return occurrences


def _extended(
    training: CategoryTrainingSet, views: Floats, label: NDArray[np.int8]
) -> CategoryTrainingSet:
    nothing = np.zeros(len(views), np.int64)
    return CategoryTrainingSet(
        np.concatenate([training.views, views]),
        np.concatenate([training.labels, np.tile(label, (len(views), 1))]),
        np.concatenate([training.objects, nothing + training.objects.max(initial=-1) + 1]),
        np.concatenate([training.lessons, nothing]),
        np.concatenate([training.ids, nothing]),
    )
