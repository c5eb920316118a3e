"""Which stretch of an arm is the hand: not the sleeve before it, nor the object after it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_memory_ros.arrays import Floats, Ids

SLICE = 2.5
"""Pixels of arm in each step along it."""
ALIKE = np.array([0.3, 0.09, 0.09], np.float32)
"""Differences of tone within one material."""
SKIN = (0.33, 0.24)
SKIN_SPREAD = 0.22
"""Log red/green and green/blue of any skin in any light. It only ranks the arm's materials."""
BLACK = 3.7
"""A log brightness below which there is no hue to judge by."""
LATE = 0.28
"""The share of the figure's length within which the hand begins, in attention's crops."""


class Material(NamedTuple):
    """A run of slices across the arm that have one tone."""

    first: int
    stop: int
    tone: Floats


def skin_likeness(tone: Floats) -> float:
    """From 0 to 1."""
    return float(tone[0] > BLACK) / (1 + (math.dist(tone[1:], SKIN) / SKIN_SPREAD) ** 4)


def find_materials(tones: Floats, slices: Ids, count: int) -> list[Material]:
    """Those of the first `count` slices, from some pixels' tones (3, n) and slice numbers."""
    pixels = np.maximum(np.bincount(slices, minlength=count)[:count], 1)
    sums = np.array([np.bincount(slices, tone, count)[:count] for tone in tones])
    means = (sums / pixels).T.astype(np.float32)
    scaled = (means / ALIKE).tolist()
    materials: list[Material] = []
    first = 0
    for index in range(1, count + 1):
        if index == count or math.dist(scaled[index], scaled[max(first, index - 3)]) > 1:
            if index - first >= 2 or (index == count and not materials):
                materials.append(Material(first, index, means[(first + index) // 2]))
            first = index
    return materials


def hand_among(materials: list[Material], tones: Floats, slices: Ids, width: float) -> Material:
    """A hand looks like skin, begins early and holds something; or it is a glove after a wrist.

    `width` is the arm's, in slices.
    """
    if len(materials) == 1:
        return materials[0]
    areas = np.bincount(slices)
    merits, profiles, holding = [], [], []
    for first, stop, tone in materials:
        offsets = (tones - tone[:, None]) / ALIKE[:, None]
        alike = np.einsum("ij,ij->j", offsets, offsets) < 1.5**2
        profiles.append(np.bincount(slices[alike], minlength=len(areas)))
        holding.append((areas - profiles[-1])[stop:].sum() / (width * SLICE) ** 2)
        # A stub of skin at the crop's edge is a wrist at most.
        size = profiles[-1][first:].sum() / (0.6 * (width * SLICE) ** 2)
        skin = skin_likeness(tone) * min(size, 1)
        length = 2 * (stop - first) / width
        late = max(0.0, first / len(areas) - LATE)
        merits.append(4 * skin + 1.5 * min(holding[-1], 1) + min(length, 1) - 20 * late)
    best = int(np.argmax(merits))
    next_holds = best + 1 < len(materials) and holding[best + 1] > 1.6
    gloved = next_holds and _is_wrist(materials[best], profiles[best], areas)
    return materials[best + 1 if gloved else best]


def most_chosen(materials: list[Material], choices: Sequence[Floats]) -> Material:
    """The material that most of the tones chosen in a track's last frames match, or the newest."""

    def support(material: Material) -> float:
        gaps = np.linalg.norm((np.array(choices) - material.tone) / ALIKE, axis=1)
        return float(np.sum(np.maximum(1.2 - gaps, 0)) + 0.6 * (gaps[-1] == 0))

    return max(materials, key=support)


def _is_wrist(material: Material, own: Ids, areas: Ids) -> bool:
    """Strict, since a wrong yes cuts the object. `own` and `areas` count pixels in each slice."""
    first, stop, _ = material
    start = max(first, stop - 8, 3)
    if start >= stop or stop >= len(areas) / 2 or stop + 7 > len(areas):
        return False
    before, after = areas[start:stop], areas[stop : stop + 4]
    wrist = np.median(before)
    no_palm = before.max() < 1.35 * before.min()
    narrowest = wrist < 1.2 * areas[min(max(first, 5), start) : stop].min()
    no_fingers = own[stop + 2 : stop + 6].mean() < 0.13 * wrist
    goes_on = after.min() > 0.8 * wrist and after.max() < 1.7 * wrist
    widens = areas[stop : stop + 8].max() > 1.2 * wrist
    return bool(no_palm and narrowest and no_fingers and goes_on and widens)
