"""Makes the shipped prior of "I don't know" from the simulator's objects."""

from dataclasses import asdict
from typing import Any

import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.profiles import Profile
from visual_memory_ros.memory.categories.familiarity import Expectation, Spread, held_out_likeness
from visual_memory_ros.memory.categories.material import Material
from visual_memory_ros.memory.categories.scope import COLOUR_CHANNEL
from visual_memory_ros.simulation.light import Light
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.textures import COLOURS
from visual_memory_ros.simulation.things import KINDS, coloured_solid

CATEGORIES = 3
OBJECTS = 2
VIEWS = 10


def train_prior(profile: Profile, memories: int, rng: np.random.Generator) -> dict[str, Any]:
    """For each channel, the likeness seen in many young memories, as JSON's types."""
    extractor = Extractor(profile)
    found: dict[str, list[tuple[Floats, Floats]]] = {name: [] for name in profile.channels}
    for _ in range(memories):
        colours = rng.permutation(np.arange(CATEGORIES).repeat(OBJECTS))
        kinds = np.arange(CATEGORIES).repeat(OBJECTS)
        views = _views(
            extractor,
            rng.permutation(list(COLOURS))[colours].tolist(),
            rng.permutation(list(KINDS))[kinds].tolist(),
            rng,
        )
        objects = np.arange(len(kinds)).repeat(VIEWS)
        for name, columns in profile.channels.items():
            truth = (colours if name == COLOUR_CHANNEL else kinds)[objects]
            labels = np.where(truth[:, None] == np.arange(CATEGORIES), 1, -1).astype(np.int8)
            material = Material(views[:, columns], labels, objects, objects, objects)
            found[name].append(held_out_likeness(material, slice(None)))
    return {name: asdict(_expectation(np.hstack(pairs))) for name, pairs in found.items()}


def _views(
    extractor: Extractor, colours: list[str], kinds: list[str], rng: np.random.Generator
) -> Floats:
    vectors = []
    for colour, kind in zip(colours, kinds, strict=True):
        thing, light = coloured_solid(colour, kind, int(rng.integers(2**31))), Light.random(rng)
        vectors += [extractor.extract(*portrait(thing, rng, light=light)) for _ in range(VIEWS)]
    return np.array(vectors)


def _expectation(likeness: Floats) -> Expectation:
    members, strangers = (
        Spread(round(float(row.mean()), 4), round(float(row.std()), 4)) for row in likeness
    )
    return Expectation(members, strangers)
