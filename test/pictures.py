"""Seeded views of simulated objects, for tests of the memory."""

import numpy as np

from visual_memory_ros.simulation.light import Light
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.things import Pose, coloured_solid, solid


def thing(what, seed=0):
    """A printed object by its number, or a plain one such as "red cup"."""
    return solid(what) if isinstance(what, int) else coloured_solid(*what.split(), seed)


def view(what, turn=0.0, seed=0):
    """The image and mask of an object turned by some radians."""
    rng = np.random.default_rng(0)
    return portrait(thing(what, seed), rng, pose=Pose(turn, 0.3, 0.0), light=Light())


def turning(what, count=6, seed=0):
    return [view(what, turn, seed) for turn in np.linspace(0, 2 * np.pi, count, endpoint=False)]


def teach(memory, what, name=None, categories=(), count=6, seed=0):
    images, masks = zip(*turning(what, count, seed), strict=True)
    return memory.teach(list(images), name=name, categories=categories, mask=list(masks))


def ask(memory, what, turn=0.1, seed=0):
    return memory.recognize(*view(what, turn, seed))
