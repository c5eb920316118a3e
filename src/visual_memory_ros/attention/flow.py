"""Sparse optical flow (Lucas and Kanade, 1981), for checks that need only a few sure matches."""

from functools import partial

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels

WINDOW = (11, 11)


def follow_corners(
    one: Pixels, other: Pixels, where: Mask, guess: tuple[float, float] = (0, 0)
) -> tuple[Floats, Floats]:
    """(n, 2) x and y of corners in the grey `one`, and in `other`, that lead back to themselves.

    They are looked for around the shift `guess`.
    """
    corners = cv2.goodFeaturesToTrack(one, 60, 0.01, 6, mask=where.view(np.uint8))
    if corners is None:
        return np.empty((0, 2), np.float32), np.empty((0, 2), np.float32)
    follow = partial(cv2.calcOpticalFlowPyrLK, winSize=WINDOW, flags=cv2.OPTFLOW_USE_INITIAL_FLOW)
    shift = np.array(guess, np.float32)
    there, found, _ = follow(one, other, corners, corners + shift)
    back, _, _ = follow(other, one, there, there - shift)
    corners, there, back = (
        np.asarray(p, np.float32).reshape(-1, 2) for p in (corners, there, back)
    )
    sure = (found.ravel() > 0) & (np.abs(back - corners).max(axis=1) < 0.5)
    return corners[sure], there[sure]
