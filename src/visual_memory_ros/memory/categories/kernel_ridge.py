"""Kernel ridge regression (Saunders, Gammerman and Vovk 1998), as extra features for cLVQ.

A group's training set goes in. For each category and channel, a regression on a view's similarities
to the taught views, the *landmarks*, predicts 1 for members and 0 for others. The kernel is local,
so a side view is compared with side views. A channel of several blocks has a regression for each,
and their weighted sum is its feature.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats, Ids, Mask
from visual_memory_ros.memory.categories.feature_space import COLOUR_CHANNEL, FeatureSpace
from visual_memory_ros.memory.categories.training_set import CategoryTrainingSet, label_lists_of
from visual_memory_ros.memory.learning.pca import randomised_pca
from visual_memory_ros.memory.learning.quantisation import quantise_directions, restore_directions
from visual_memory_ros.memory.learning.snapshot import Part
from visual_memory_ros.memory.learning.steps import Steps
from visual_memory_ros.profiles.categories import CategorySettings
from visual_memory_ros.vectors import unit_length

MIN_SUPPORT = 1e-3
MIN_RELATIVE_VARIANCE = 0.01
"""Keeps the whitening from blowing up a component that is only noise."""


@dataclass(frozen=True)
class Landmarks:
    """One block's M taught views, projected onto R axes."""

    KEYS: ClassVar = ("origin", "axes", "places", "support")
    """The fields' names in the memory file."""

    origin: Floats
    """(block width,)"""
    axes: Floats
    """(R, block width)"""
    points: Floats
    """(M, R) Of unit length."""
    support: Floats
    """(M,) The coefficients of a regression whose target is 1 for every taught view."""

    def select(self, kept: Mask) -> "Landmarks":
        return Landmarks(self.origin, self.axes, self.points[kept], self.support[kept])

    def packed(self) -> Part:
        axes, points = quantise_directions(self.axes), quantise_directions(self.points)
        return {"origin": self.origin, "axes": axes, "places": points, "support": self.support}

    @staticmethod
    def unpacked(part: Part) -> "Landmarks":
        axes, points = restore_directions(part["axes"]), restore_directions(part["places"])
        return Landmarks(part["origin"], axes, points, part["support"])


@dataclass(frozen=True)
class KernelRidgeFit:
    """For M taught views and G categories. Channels are keyed by their place in the space."""

    landmarks: Mapping[int, tuple[Landmarks, ...]]
    """For each block of the channels that are fitted."""
    coefficients: Floats
    """(blocks, M, G) The dual coefficients, alpha, in the order of `landmarks`."""
    seen: Mapping[int, Floats]
    """(M, G) The predictions for the taught views."""
    unseen: Mapping[int, Floats]
    """What those would be, had each view's whole object been left out."""

    @staticmethod
    def none(categories: int) -> "KernelRidgeFit":
        return KernelRidgeFit({}, np.zeros((0, 0, categories), np.float32), {}, {})


def predict(
    views: Floats,
    space: FeatureSpace,
    landmarks: Mapping[int, Sequence[Landmarks]],
    coefficients: Floats,
) -> Floats:
    """(channels, n, G) 0 for a channel that is not fitted."""
    predictions = np.zeros((len(space.channels), len(views), coefficients.shape[2]), np.float32)
    alphas = iter(coefficients)
    for channel, blocks in landmarks.items():
        for block, (columns, weight, sharpness) in zip(
            blocks, _blocks(space, channel), strict=True
        ):
            points = unit_length((unit_length(views[:, columns]) - block.origin) @ block.axes.T)
            kernel = _kernel(points, block.points, sharpness)
            predictions[channel] += weight * _normalised(
                kernel @ next(alphas), kernel @ block.support
            )
    return predictions


def fit_kernel_ridge(
    earlier: KernelRidgeFit,
    channels: Sequence[str],
    training: CategoryTrainingSet,
    space: FeatureSpace,
    home: Mask,
    rng: np.random.Generator,
) -> Steps[KernelRidgeFit]:
    """`earlier` with these channels too. `home` are the respects that the group's words mean."""
    landmarks, seen, unseen = {**earlier.landmarks}, {**earlier.seen}, {**earlier.unseen}
    coefficients = list(earlier.coefficients)
    # The suppression is fitted on all objects, so it flatters a channel to the held-out ones. It is
    # only for one that the lessons have already singled out.
    singled_out = space.channels_in((home & ~home[::-1]).tolist())
    for name in channels:
        channel = list(space.channels).index(name)
        suppression = space.settings.instance_suppression if name in singled_out else 0.0
        landmarks[channel] = ()
        seen[channel], unseen[channel] = np.zeros((2, *training.labels.shape), np.float32)
        for columns, weight, sharpness in _blocks(space, channel):
            views = unit_length(training.views[:, columns])
            origin = training.weights(np.ones(len(views), bool)) @ views
            views -= origin
            axes = yield from _fit_axes(views, training, space.settings, suppression, rng)
            points = _as_stored(views @ axes.T)
            kernel = _kernel(points, points, sharpness)
            solved, fitted, held_out = yield from _solve(kernel, training, space.settings.ridge)
            landmarks[channel] += (Landmarks(origin, axes, points, solved[:, -1]),)
            coefficients.append(solved[:, :-1])
            seen[channel] += weight * _normalised(fitted[:, :-1], fitted[:, -1])
            unseen[channel] += weight * _normalised(held_out[:, :-1], held_out[:, -1])
    return KernelRidgeFit(landmarks, np.array(coefficients), seen, unseen)


def _blocks(space: FeatureSpace, channel: int) -> list[tuple[slice, float, float]]:
    """Each block's columns and weight, and the sharpness of its kernel."""
    (name, blocks), settings = list(space.blocks.items())[channel], space.settings
    sharpness = settings.colour_sharpness if name == COLOUR_CHANNEL else settings.sharpness
    return [(columns, weight, sharpness) for columns, weight in blocks]


def _fit_axes(
    views: Floats,
    training: CategoryTrainingSet,
    settings: CategorySettings,
    suppression: float,
    rng: np.random.Generator,
) -> Steps[Floats]:
    """(R, width) The leading principal components of the centred views, partly whitened.

    Directions that tell apart objects with the same labels are suppressed.
    """
    objects, firsts = np.unique(training.objects, return_index=True)
    rank = min(settings.rank_per_object * (len(objects) + 1), settings.max_rank, *views.shape)
    components, _ = yield from randomised_pca(views, rank, rng)
    if not len(components):  # All views are the same, so any axis will do.
        components = np.eye(1, views.shape[1], dtype=np.float32)
    points = (views @ components.T).astype(np.float64)
    variances = np.square(points).mean(axis=0)
    typical = max(variances.mean(), 1e-12)
    points /= np.sqrt(typical)

    label_lists = label_lists_of(training.labels[firsts])
    object_means = _means(points, training.objects)
    residuals = object_means - _means(object_means, label_lists)[label_lists]
    # The residual of a single photo is mostly its pose, which the kernel must keep.
    residuals[np.bincount(training.objects, training.originals) < 2] = 0
    nuisance = np.diag(np.maximum(variances / typical, MIN_RELATIVE_VARIANCE) ** settings.whitening)
    nuisance += suppression * residuals.T @ residuals / len(objects)
    eigenvalues, eigenvectors = np.linalg.eigh(nuisance)
    # A random rotation makes the axes about equally long, so that only directions need be stored.
    rotation = np.linalg.qr(rng.standard_normal(nuisance.shape))[0]
    transform = (eigenvectors / np.sqrt(eigenvalues)) @ rotation
    return _as_stored(transform.T.astype(np.float32) @ components)


def _means(rows: NDArray[np.float64], groups: Ids) -> NDArray[np.float64]:
    sums = np.zeros((groups.max() + 1, rows.shape[1]))
    np.add.at(sums, groups, rows)
    return sums / np.bincount(groups)[:, None]


def _solve(
    kernel: Floats, training: CategoryTrainingSet, ridge: float
) -> Steps[tuple[Floats, Floats, Floats]]:
    """(M, G + 1) each: the coefficients, their predictions, and those without each view's object.

    The last column is the support's.
    """
    yield
    inverse = np.asarray(np.linalg.inv(kernel + ridge * np.eye(len(kernel))), np.float32)
    yield

    def held_out_residuals(rows: Ids, solved: Floats) -> Floats:
        """The rows' targets less what all other rows predict for them, in closed form."""
        among = inverse[rows[..., :, None], rows[..., None, :]]
        return np.asarray(np.linalg.solve(among, solved), np.float32)

    targets = np.column_stack([training.labels > 0, np.ones(len(kernel))]).astype(np.float32)
    for index, labels in enumerate(training.labels.T):
        # An unlabelled view gets the target that the others predict, and so a coefficient of 0.
        if len(rows := np.flatnonzero(labels == 0)):
            targets[rows, index] -= held_out_residuals(rows, inverse[rows] @ targets[:, index])
            yield
    solved = inverse @ targets
    by_object = np.argsort(training.objects, kind="stable")
    sizes = np.bincount(training.objects)[training.objects[by_object]]
    for size in np.unique(sizes):  # Objects with as many views are solved in one call.
        rows = by_object[sizes == size].reshape(-1, size)
        targets[rows] -= held_out_residuals(rows, solved[rows])
    return solved, kernel @ solved, targets


def _as_stored(rows: Floats) -> Floats:
    """As they will come back from the file, so that the fit allows for the rounding."""
    return restore_directions(quantise_directions(rows))


def _kernel(points: Floats, landmarks: Floats, sharpness: float) -> Floats:
    """A Gaussian kernel, for rows of unit length."""
    return np.asarray(np.exp(sharpness * (points @ landmarks.T - 1)), np.float32)


def _normalised(predictions: Floats, support: Floats) -> Floats:
    """Far from all taught views every prediction fades to 0; divided by the support it does not."""
    shares = predictions / np.maximum(support, MIN_SUPPORT)[:, None]
    return np.asarray(np.clip(shares, -0.5, 1.5), np.float32)
