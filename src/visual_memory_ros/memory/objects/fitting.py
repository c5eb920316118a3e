"""Fits the metric and the threshold to the short-term memory."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.objects.material import Material, class_means
from visual_memory_ros.memory.objects.metric import Metric, Whitening, fit_whitening
from visual_memory_ros.memory.objects.prior import Prior

MAX_RANK = 256
RANK_PER_CLASS = 8
"""Keeps the metric's share of the memory file in step with the number of objects."""
SHRINKAGE = 0.001
"""The variance that every direction is taken to have, as a share of the total."""
PRIOR_CLASSES = 10
"""How many objects the prior counts as."""


def fit_metric(
    material: Material, prior: Prior, learns: bool, rng: np.random.Generator
) -> Generator[None, None, Metric]:
    means, place = class_means(material.vectors, material.classes)
    total = means.sum(axis=0) + PRIOR_CLASSES * prior.metric.centre
    centre: Floats = total / (len(means) + PRIOR_CLASSES)
    whitening = Whitening.identity(len(centre))
    if learns:
        residuals = prior.metric.offsets(material.vectors) - prior.metric.offsets(means)[place]
        yield
        floor = SHRINKAGE * float(np.square(residuals).sum(axis=1).mean())
        rank = min(MAX_RANK, RANK_PER_CLASS * len(means))
        whitening = yield from fit_whitening(residuals, rank, floor, rng)
    return replace(prior.metric, centre=centre, whitenings=(*prior.metric.whitenings, whitening))
