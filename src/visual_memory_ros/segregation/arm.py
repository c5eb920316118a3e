"""Follows the arm in from where it enters the crop, past any sleeve, to the hand."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.median import median
from visual_memory_ros.morphology import coordinates, grow, inner_radii, label_parts
from visual_memory_ros.segregation.materials import (
    SLICE,
    find_materials,
    hand_among,
    most_chosen,
    skin_likeness,
)

PALM = 2.1
"""Times the arm's width that a hand can have; anything wider is the object."""
LIMB = 0.6
"""The share of the figure's length that can be arm and hand alone."""
NARROWEST = 0.18
"""Of the crop: a wrist that seems narrower is foreshortened or partly hidden."""
WIDEST = 0.38
"""Of the crop: what is wider where it leaves, and is no skin, is the object itself."""
RIM = 9
RECEDED = 0.07
"""Metres behind the object from which the figure is an arm on its way to a body."""


@dataclass(frozen=True)
class Arm:
    """Arrays have one entry for each pixel of the figure."""

    sleeve: Mask
    """Before the hand's skin or glove begins, or far up the arm."""
    limb: Mask
    """On the arm's course, before it meets the object."""
    sample: Mask
    """Pixels that show the hand's skin or glove."""
    like_skin: bool
    past_limb: Floats
    """In widths of the arm, from where the hand meets the object."""
    aside: Floats
    """In widths of the arm, from its axis."""
    thickness: Floats
    """In widths of the arm, from the figure's outline."""


def entries(figure: Mask, relief: Floats) -> Mask:
    """Where the figure runs on: out of the crop, or else away in depth towards a body."""
    for width in (3, RIM):  # A dark arm may fade into the ground just short of the edge.
        rim = figure.copy()
        rim[width:-width, width:-width] = False
        if np.count_nonzero(rim) >= 20:
            return rim
    behind = relief[figure & (relief > RECEDED / 2)]
    runs_on = grow(figure, 4) & (relief > 0.115) & (relief < 0.25)
    if np.count_nonzero(behind > RECEDED) < 10 or np.count_nonzero(runs_on) < 10:
        return rim
    return figure & (relief >= max(RECEDED, float(np.percentile(behind, 75))))


def follow_arm(figure: Mask, entry: Mask, tones: Floats, choices: deque[Floats]) -> Arm | None:
    """None if nothing like an arm comes in. `tones` is (3, pixels of the figure).

    This frame's choice of the hand's tone joins the track's `choices`, which then vote.
    """
    if not entry.any():
        return None
    points = np.array(coordinates(figure), np.float32)
    radii = inner_radii(figure)[figure]
    root = _root(entry, figure, points, radii)
    if root is None:
        return None
    along, aside = _axes(points - root[:, None])
    slices = (along / SLICE).astype(np.intp)
    thickest = np.zeros(slices.max() + 1, np.float32)
    np.maximum.at(thickest, slices, radii)
    entering = thickest[2:7] if len(thickest) > 6 else thickest
    width = max(2 * float(median(entering)), NARROWEST * max(figure.shape))
    corridor = aside < 0.5 * width + 0.35 * along + 4
    wide = np.flatnonzero(np.bincount(slices[corridor]) > PALM * width * SLICE)
    limb = max(min(wide[0] if len(wide) else len(thickest), int(LIMB * len(thickest))), 2)
    depth = radii / np.maximum(thickest[slices], 1)
    core = (depth > 0.5) & corridor
    materials = find_materials(tones[:, core], slices[core], limb)
    choices.append(hand_among(materials, tones, slices, width / SLICE).tone)
    hand = most_chosen(materials, choices)
    sample = (slices >= hand.first) & (slices < hand.stop) & (depth > 0.3) & corridor
    like_skin = skin_likeness(hand.tone) > 0.2
    if np.count_nonzero(sample) < 8 or (width > WIDEST * max(figure.shape) and not like_skin):
        return None
    # Without skin, what only recedes is more likely the far end of a deep object.
    recedes = min(*root, *(figure.shape - root)) > RIM
    if recedes and max(skin_likeness(material.tone) for material in materials) < 0.3:
        return None
    towards = points[:, sample].mean(axis=1) - root
    if (length := math.hypot(*towards)) > 0.7 * width:
        aside = np.abs(np.array([towards[1], -towards[0]]) / length @ (points - root[:, None]))
    past_cuff, past_limb = ((along - edge * SLICE) / width for edge in (hand.first, hand.stop))
    aside = aside / width
    return Arm(
        sleeve=((past_cuff < 0.2) & (aside < 1.3)) | (past_cuff < -0.5) | (past_limb < -1.5),
        limb=(past_limb < 0) & (aside < 0.9),
        sample=sample,
        like_skin=like_skin,
        past_limb=past_limb,
        aside=aside,
        thickness=radii / width,
    )


def _root(entry: Mask, figure: Mask, points: Floats, radii: Floats) -> Floats | None:
    """The middle of the entry farthest from the figure's bulk: the object, too, may have one."""
    count, labels = label_parts(grow(entry, 2))
    members, inside = labels[entry], points[:, entry[figure]]
    bulk = points @ radii / radii.sum()
    parts = [inside[:, members == label] for label in range(1, count)]
    least = max(10, max(part.shape[1] for part in parts) / 3)
    roots = [part.mean(axis=1) for part in parts if part.shape[1] >= least]
    return max(roots, key=lambda root: math.dist(root, bulk), default=None)


def _axes(offsets: Floats) -> tuple[Floats, Floats]:
    """Pixels along and aside the arm. Along is from well behind the root, so slices are flat."""
    squares = offsets[0] ** 2 + offsets[1] ** 2
    near = squares < squares.min() + 36**2
    direction = offsets @ near.astype(np.float32)
    direction /= max(math.hypot(*direction), 1e-3)
    ahead, aside = np.array([direction, [direction[1], -direction[0]]]) @ offsets
    along = np.sqrt((ahead + 60) ** 2 + aside**2)
    return along - along.min(), np.abs(aside)
