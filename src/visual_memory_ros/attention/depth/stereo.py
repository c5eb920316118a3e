"""Depth from a stereo pair, whichever way round its calibration and its eyes are."""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Floats, Pixels, size_of
from visual_memory_ros.attention.depth.depth_map import DepthMap
from visual_memory_ros.attention.depth.matching import match
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.flow import follow_corners
from visual_memory_ros.attention.rectification import Rectifier, is_calibrated
from visual_memory_ros.camera.frame import Calibration, Frame
from visual_memory_ros.median import median

MAX_DISPARITIES = 80
"""Half the overview's width: the eyes share too little of anything nearer."""
MARGIN = 4
"""Pixels of the overview that are matched around a window."""
RECHECK = 4
"""Frames between tries with the eyes the other way round, until the scene has told."""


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


class _Fit(NamedTuple):
    disparity: Floats
    gain: float
    """How much brighter the left eye sees."""
    explained: float
    """The share of the left image that has its like in the right."""


class Stereo:
    """Depth of the overview. Finer matching gives no better masks: colour finds the outline."""

    def __init__(self, frame: Frame, right: Pixels, left: Rectifier, min_distance: float) -> None:
        metres = baseline(frame.calibration, frame.right_calibration)
        self._lens = left.overview_pinhole
        self._right = Rectifier(frame.right_calibration, size_of(right), like=left)
        self._at_one_metre = self._lens.fx * metres
        self._count = min(MAX_DISPARITIES, math.ceil(self._at_one_metre / min_distance) + 1)
        self._gain = 0.0
        self._swapped = False
        self._until_recheck: int | None = 0

    def depth(self, overview: Pixels, raw_right: Pixels, window: Box | None = None) -> DepthMap:
        """Matching costs by the area, so only that around the image's `window`, if one is given."""
        left = cast("Pixels", cv2.cvtColor(overview, cv2.COLOR_BGR2GRAY))
        right = self._right.overview(raw_right)
        if window and self._until_recheck is None:
            disparity, part = np.full(left.shape, np.nan, np.float32), self._around(window)
            disparity[part] = self._fit(
                left[part], right[part], self._gain, self._swapped
            ).disparity
        else:
            disparity = self._whole_disparity(left, right)
        metres = np.divide(self._at_one_metre, np.maximum(disparity, 0.1), dtype=np.float32)
        return DepthMap(metres, self._lens, 1 / self._at_one_metre)

    def _around(self, window: Box) -> tuple[slice, slice]:
        """With the columns in which the other eye sees it."""
        scale = self._right.overview_size[0] / self._right.size[0]
        x, y, width, height = (round(scale * length) for length in window)
        before, after = (MARGIN, self._count) if self._swapped else (self._count, MARGIN)
        rows = slice(max(y - MARGIN, 0), y + height + MARGIN)
        return rows, slice(max(x - before, 0), x + width + after)

    def _whole_disparity(self, left: Pixels, right: Pixels) -> Floats:
        gain = self._gain or float((left.mean() + 1) / (right.mean() + 1))
        fit = self._fit(left, right, gain, self._swapped)
        if abs(fit.gain / gain - 1) > 0.02:
            fit = self._fit(left, right, fit.gain, self._swapped)
        if self._until_recheck == 0:
            fit = self._better_way_round(left, right, fit)
        elif self._until_recheck is not None:
            self._until_recheck -= 1
        self._gain = fit.gain
        return fit.disparity

    def _fit(self, left: Pixels, right: Pixels, gain: float, swapped: bool) -> _Fit:
        # Mirrored, a swapped pair is an ordinary one.
        step = -1 if swapped else 1
        left, right = np.ascontiguousarray(left[:, ::step]), right[:, ::step]
        disparity = match(left, _brightened(right, gain), self._count)
        rows, columns = (4 * index for index in np.nonzero(disparity[::4, ::4] >= 0))
        here = left[rows, columns]
        there = right[rows, np.maximum(columns - disparity[rows, columns] + 0.5, 0).astype(np.intp)]
        usable = (np.minimum(here, there) > 15) & (np.maximum(here, there) < 250)
        if np.count_nonzero(usable) >= 30:
            gain = float(median(here[usable] / there[usable]))
        explained = np.count_nonzero(np.abs(here - gain * there) < 5) / left[::4, ::4].size
        return _Fit(disparity[:, ::step], gain, explained)

    def _better_way_round(self, left: Pixels, right: Pixels, fit: _Fit) -> _Fit:
        """Calibrations don't tell swapped eyes from a baseline of the wrong sign; images do."""
        other = self._fit(left, right, fit.gain, not self._swapped)
        if max(fit.explained, other.explained) < 0.6:
            _check_rows(left, _brightened(right, fit.gain))
        lead = other.explained - fit.explained
        sure = abs(lead) > 0.1 and max(fit.explained, other.explained) > 0.5
        self._until_recheck = None if sure else RECHECK
        if lead < 0.03:
            return fit
        self._swapped = not self._swapped
        return other


def _brightened(image: Pixels, gain: float) -> Pixels:
    return cast("Pixels", cv2.convertScaleAbs(image, alpha=gain))


def _check_rows(left: Pixels, right: Pixels) -> None:
    corners, there = follow_corners(left, right, np.ones(left.shape, np.bool_))
    if len(corners) >= 20 and np.mean(np.abs(there - corners)[:, 1] > 1.5) > 0.8:
        raise AttentionError(
            "the rows of the two eyes don't line up after rectifying; check that each image "
            "topic goes with its own CameraInfo and isn't rectified already, or calibrate again"
        )
