"""Depth from a stereo pair, whichever way round its calibration and its eyes are."""

import math
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.matching import match
from visual_memory_ros.attention.rectification import Rectifier, is_calibrated, size_of
from visual_memory_ros.camera.frame import Calibration, Frame

MAX_DISPARITIES = 80
"""Half the overview's width: the eyes share too little of anything nearer."""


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
    """Depth of the overview. Finer matching gave no better masks: colour finds the outline."""

    def __init__(self, frame: Frame, right: Pixels, left: Rectifier, min_distance: float) -> None:
        metres = baseline(frame.calibration, frame.right_calibration)
        self._right = Rectifier(frame.right_calibration, size_of(right), like=left)
        self._swapped: bool | None = None
        self._gain = 0.0
        self._at_one_metre = left.overview_pinhole.fx * metres
        self._lens = left.overview_pinhole
        self._count = min(MAX_DISPARITIES, math.ceil(self._at_one_metre / min_distance) + 1)

    def depth(self, overview: Pixels, raw_right: Pixels) -> DepthMap:
        left, right = _grey(overview), self._right.overview(raw_right)
        self._gain = self._gain or float((left.mean() + 1) / (right.mean() + 1))
        if self._swapped is None:
            self._swapped = _eyes_swapped(left, self._exposed(right))
        for _ in range(2):
            disparity = self._match(left, right)
            used, self._gain = self._gain, self._measured_gain(left, right, disparity)
            if abs(self._gain / used - 1) < 0.02:
                break
        metres = np.float32(self._at_one_metre) / np.maximum(disparity, np.float32(0.1))
        return DepthMap(metres, self._lens, 1 / self._at_one_metre, bool(self._swapped))

    def _match(self, left: Pixels, right: Pixels) -> Floats:
        if self._swapped:  # Mirrored, a swapped pair is an ordinary one.
            return match(np.fliplr(left).copy(), self._exposed(np.fliplr(right)), self._count)[
                :, ::-1
            ]
        return match(left, self._exposed(right), self._count)

    def _exposed(self, right: Pixels) -> Pixels:
        """The right image as bright as the left."""
        return cast("Pixels", cv2.convertScaleAbs(right, alpha=self._gain))

    def _measured_gain(self, left: Pixels, right: Pixels, disparity: Floats) -> float:
        rows, columns = (4 * index for index in np.nonzero(disparity[::4, ::4] >= 0))
        shifts = np.rint(disparity[rows, columns]).astype(np.intp) * (1 if self._swapped else -1)
        there = right[rows, np.clip(columns + shifts, 0, left.shape[1] - 1)]
        here = left[rows, columns]
        usable = (np.minimum(here, there) > 15) & (np.maximum(here, there) < 250)
        if np.count_nonzero(usable) < 30:
            return self._gain
        return float(np.median(here[usable] / there[usable]))


def _grey(image: Pixels) -> Pixels:
    return cast("Pixels", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))


def _eyes_swapped(left: Pixels, right: Pixels) -> bool | None:
    """Tells from the way in which corners shift between the eyes; None if they don't tell."""
    corners = cv2.goodFeaturesToTrack(left, 80, 0.02, 5)
    if corners is None:
        return None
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
