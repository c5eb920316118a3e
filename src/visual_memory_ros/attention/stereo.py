"""Depth from a stereo pair, whichever way round its calibration and its eyes are."""

import math
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.rectification import Rectifier, is_calibrated, size_of
from visual_memory_ros.camera.frame import Calibration, Frame

MAX_DISPARITIES = 80
"""Half the overview's width: the eyes share too little of anything nearer."""


def match(left: Pixels, right: Pixels, disparities: int) -> Floats:
    """Disparity in pixels of each pixel of the grey `left`; NaN where there is no sure match."""
    count = 16 * math.ceil(disparities / 16)
    matcher = cv2.StereoSGBM.create(
        numDisparities=count,
        blockSize=3,
        P1=72,
        P2=400,
        disp12MaxDiff=1,
        preFilterCap=31,
        uniquenessRatio=10,
        speckleWindowSize=20,
        speckleRange=1,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # The matcher leaves out the first `count` columns.
    padded = [
        cv2.copyMakeBorder(eye, 0, 0, count, 0, cv2.BORDER_REPLICATE) for eye in (left, right)
    ]
    disparity = matcher.compute(padded[0], padded[1])[:, count:].astype(np.float32) / 16
    disparity[(disparity < 0) | (disparity > np.arange(left.shape[1]))] = np.nan
    return disparity


def baseline(left: Calibration | None, right: Calibration | None) -> float:
    """Metres between the eyes. Drivers put it on either camera, with either sign."""
    if left is None or right is None or not (is_calibrated(left) and is_calibrated(right)):
        raise AttentionError(
            "camera not calibrated: stereo needs the CameraInfo of both eyes; run "
            "camera_calibration, or use the left eye alone as a webcam"
        )
    offsets = [eye.p[3] / eye.p[0] if eye.p[0] > 0 else 0.0 for eye in (left, right)]
    metres = abs(offsets[0] - offsets[1]) or abs(offsets[1])
    if not metres > 1e-4:
        raise AttentionError(
            "the stereo baseline is zero: calibrate the two eyes as a pair, so that P[3] of the "
            "right CameraInfo is -fx * baseline"
        )
    if metres > 2:
        raise AttentionError(
            f"the stereo baseline is {metres:.1f} m: P[3] of the right CameraInfo must be "
            "-fx * baseline with the baseline in metres, not millimetres"
        )
    return metres


class Stereo:
    """Depth of the overview."""

    def __init__(self, frame: Frame, right: Pixels, left: Rectifier, min_distance: float) -> None:
        metres = baseline(frame.calibration, frame.right_calibration)
        self._right = Rectifier(frame.right_calibration, size_of(right), like=left)
        self._disparity_at_one_metre = left.overview_pinhole.fx * metres
        self._disparities = min(
            MAX_DISPARITIES, math.ceil(self._disparity_at_one_metre / min_distance)
        )
        self._swapped: bool | None = None

    def depth(self, overview: Pixels, raw_right: Pixels) -> Floats:
        """Metres; NaN where unknown."""
        left = cast("Pixels", cv2.cvtColor(overview, cv2.COLOR_BGR2GRAY))
        right = self._right.overview(raw_right)
        if self._swapped is None:
            self._swapped = _eyes_swapped(left, right)
        # Mirrored, a swapped pair is an ordinary one.
        step = -1 if self._swapped else 1
        disparity = match(left[:, ::step], right[:, ::step], self._disparities)[:, ::step]
        return self._disparity_at_one_metre / np.maximum(disparity, np.float32(0.1))


def _eyes_swapped(left: Pixels, right: Pixels) -> bool | None:
    """Tells from the way in which corners shift between the eyes; None if they don't tell."""
    corners = cv2.goodFeaturesToTrack(left, 80, 0.02, 5)
    if corners is None:
        return None
    right = cast("Pixels", cv2.convertScaleAbs(right, alpha=left.mean() / max(right.mean(), 1)))
    there, found, _ = cv2.calcOpticalFlowPyrLK(
        left, right, corners, corners.copy(), winSize=(11, 11)
    )
    back, _, _ = cv2.calcOpticalFlowPyrLK(right, left, there, there.copy(), winSize=(11, 11))
    sure = (found.ravel() > 0) & (np.abs(back - corners).max(axis=(1, 2)) < 0.5)
    across, down = (there - corners)[sure, 0].T
    if len(down) >= 25 and np.mean(np.abs(down) > 1.5) > 0.8:
        raise AttentionError(
            "the rows of the two eyes don't line up after rectifying; check that each image "
            "topic goes with its own CameraInfo and isn't rectified already, or calibrate again"
        )
    level = across[np.abs(down) < 1]
    usual, swapped = int(np.sum(level < -0.5)), int(np.sum(level > 0.5))
    if max(usual, swapped) < 8 + 4 * min(usual, swapped):
        return None
    return swapped > usual
