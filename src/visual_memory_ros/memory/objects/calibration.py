"""Sets the similarity from which a view is known, by holding out objects and lessons."""

from collections.abc import Callable, Generator

import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.memory.objects.material import Material
from visual_memory_ros.memory.objects.metric import Metric

FOLDS = 5
ENOUGH_STRANGERS = 16
HALF_TRUSTED = 4
"""So many held-out objects, or lessons, count as much as the prior."""
DEVIATIONS = 1.3
"""Nine in ten of a normal distribution lie on one side of this."""
LEAST_GAP = 0.08

Fitter = Callable[[Material], Generator[None, None, Metric]]


def fit_threshold(
    material: Material, fit: Fitter, prior: float, rng: np.random.Generator
) -> Generator[None, None, float]:
    """Halfway between what strangers seldom reach and what known objects seldom miss."""
    classes = rng.permutation(np.unique(material.classes))
    strangers: list[float] = []
    known: list[float] = []
    objects = lessons = 0
    for fold in range(min(FOLDS, len(classes)) if len(classes) > 1 else 0):
        is_stranger = np.isin(material.classes, classes[fold::FOLDS])
        is_retest = _one_lesson_each(material, rng) & ~is_stranger
        taught = material.select(~is_stranger & ~is_retest)
        metric = yield from fit(taught)
        ids, means, _ = taught.means()
        prototypes = metric.points(means)
        yield
        strange = material.select(is_stranger & material.is_view)
        strangers += (metric.points(strange.vectors) @ prototypes.T).max(axis=1).tolist()
        retest = material.select(is_retest & material.is_view)
        own = prototypes[np.searchsorted(ids, retest.classes)]
        known += (metric.points(retest.vectors) * own).sum(axis=1).tolist()
        objects += len(classes[fold::FOLDS])
        lessons += len(np.unique(retest.lessons))
        if objects >= ENOUGH_STRANGERS:
            break

    high = _blend(prior, _tail(strangers, +1), objects)
    # Lessons are often given in one sitting, so they flatter: they may only lower the bar.
    expected = max(prior, high + LEAST_GAP * objects / (objects + HALF_TRUSTED))
    low = min(expected, _blend(expected, _tail(known, -1), lessons))
    return (high + low) / 2


def _one_lesson_each(material: Material, rng: np.random.Generator) -> Mask:
    """The rows of one lesson of every class that has several."""
    lessons, firsts = np.unique(material.lessons, return_index=True)
    order = rng.permutation(len(lessons))
    _, picks, sizes = np.unique(
        material.classes[firsts[order]], return_index=True, return_counts=True
    )
    return np.isin(material.lessons, lessons[order][picks[sizes > 1]])


def _tail(similarities: list[float], side: int) -> float:
    values: Floats = np.array(similarities or [0], np.float32)
    return float(values.mean() + side * DEVIATIONS * values.std())


def _blend(prior: float, measured: float, count: int) -> float:
    return (HALF_TRUSTED * prior + count * measured) / (HALF_TRUSTED + count)
