"""Sharpens a hypothesis with the last view in which there was no object.

That helps only while the camera stands still, so every use is checked against the present view.
"""

import cv2
import numpy as np

from visual_memory_ros.arrays import Mask, Pixels
from visual_memory_ros.morphology import connected_to, grow, overlap, shrink

CHANGE = 13
"""Grey levels by which a channel must differ."""


def sharpen(hypothesis: Mask, crop: Pixels, empty: Pixels) -> Mask:
    """What covers the `empty` scene in `crop` if that agrees with `hypothesis`, else that."""
    ground = ~grow(hypothesis, 3)
    area = np.count_nonzero(ground)
    if area < 0.1 * ground.size:
        return hypothesis
    now, before = (cv2.mean(each, ground.view(np.uint8))[:3] for each in (crop, empty))
    relit = cv2.transform(empty, np.diag(np.add(now, 1) / np.add(before, 1)))
    blue, green, red = cv2.split(cv2.absdiff(cv2.blur(crop, (3, 3)), cv2.blur(relit, (3, 3))))
    difference = cv2.max(cv2.max(blue, green), red)
    # A strong edge is blurred into its surroundings; its foot is not a change.
    strongest = cv2.dilate(difference, np.ones((5, 5), np.uint8))
    foot = difference < cv2.convertScaleAbs(strongest, alpha=0.4)
    changed = (difference > CHANGE) & ~foot
    if np.count_nonzero(changed & ground) > 0.12 * area:
        return hypothesis
    changed = connected_to(changed, hypothesis)
    if overlap(changed, hypothesis) < 0.55:
        return hypothesis
    # Part of an object may have nearly the colour of what it covers.
    faint = shrink(hypothesis, 4) & (difference > CHANGE // 3) & ~foot
    return shrink(grow(changed | faint, 1), 1)
