"""Grows the prototypes: each class's mean first, then nodes where iLVQ meets errors."""

from collections.abc import Generator, Mapping
from dataclasses import replace

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.memory.ilvq import IlvqParameters, Nodes, train
from visual_memory_ros.memory.objects.material import Material
from visual_memory_ros.memory.objects.metric import Metric, unit
from visual_memory_ros.memory.objects.storage import Fit, class_part, nodes_of, views_of
from visual_memory_ros.memory.snapshot import Part

ILVQ = IlvqParameters(errors_per_insertion=1, max_epochs=10)
SETTLED_AGE = 1_000
"""iLVQ no longer moves so old a node, which leaves a class's first node its exact mean."""
LEAST_MOVE = 1e-3
SAFETY_FACTOR = 1.25


def with_means(parts: Mapping[int, Part], fresh: Material) -> dict[int, Part]:
    """The parts of the fresh views' classes, with those views counted in."""
    updated = {}
    classes, means, places = fresh.means()
    for place, class_id in enumerate(classes.tolist()):
        lessons = fresh.lessons[(places == place) & fresh.is_view]
        if class_id in parts:
            nodes, earlier = nodes_of(class_id, parts[class_id]), views_of(parts[class_id])
            share = len(lessons) / (earlier + len(lessons))
            nodes.prototypes[0] += share * (means[place] - nodes.prototypes[0])
        else:
            earlier = 0
            nodes = Nodes(means[[place]], classes[[place]], np.array([SETTLED_AGE]), lessons[:1])
        updated[class_id] = class_part(nodes, earlier + len(lessons))
    return updated


def grow(
    parts: Mapping[int, Part], views: Material, fit: Fit, rng: np.random.Generator
) -> Generator[None, None, dict[int, Part]]:
    """Trains these classes' nodes on their views, and gives the parts that changed."""
    old = _joined([nodes_of(class_id, part) for class_id, part in parts.items()])
    before = replace(old, prototypes=fit.metric.points(old.prototypes))
    yield
    points = fit.metric.points(views.vectors)
    yield
    after = yield from train(before, points, views.classes, views.lessons, rng, ILVQ)
    after = _joined([after, *_for_unknown_views(after, points, views, fit.threshold)])

    moved = np.ones(len(after), bool)
    moves = np.linalg.norm(after.prototypes[: len(old)] - before.prototypes, axis=1)
    moved[: len(old)] = moves > LEAST_MOVE
    raw = np.concatenate([old.prototypes, after.prototypes[len(old) :]])
    raw[moved] = _raw(after.prototypes[moved], fit.metric, views.vectors)
    grown = replace(after, prototypes=raw)
    return {
        class_id: class_part(grown.select(grown.labels == class_id), views_of(parts[class_id]))
        for class_id in np.unique(grown.labels[moved]).tolist()
    }


def _for_unknown_views(
    nodes: Nodes, points: Floats, views: Material, threshold: float
) -> list[Nodes]:
    """Not to know a taught view is an error too, though no rival class is there to show it."""
    own = views.classes[:, None] == nodes.labels
    reach = np.where(own, points @ unit(nodes.prototypes).T, -1).max(axis=1)
    added = []
    for row in np.argsort(-reach, kind="stable").tolist():
        if reach[row] < SAFETY_FACTOR * threshold:
            seed = [row]
            ages = np.zeros(1, np.int64)
            added.append(Nodes(points[seed], views.classes[seed], ages, views.lessons[seed]))
            mates = views.classes == views.classes[row]
            reach[mates] = np.maximum(reach[mates], points[mates] @ points[row])
    return added


def _raw(points: Floats, metric: Metric, like: Floats) -> Floats:
    """Only a prototype's direction counts; its length is made that of a view."""
    return metric.vectors(points * np.linalg.norm(metric.offsets(like[0])))


def _joined(groups: list[Nodes]) -> Nodes:
    columns = zip(*(vars(nodes).values() for nodes in groups), strict=True)
    return Nodes(*(np.concatenate(column) for column in columns))
