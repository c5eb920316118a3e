"""The last second of key frames, aligned with the present one, so that only things move in them."""

from collections import deque
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Box, Floats, Mask, Pixels, Size, size_of
from visual_memory_ros.attention.flow import follow_corners
from visual_memory_ros.attention.key_frames.motion import CHANGE
from visual_memory_ros.attention.patch import between

LAGS = (0.15, 0.7)
"""Seconds back to the two frames that the network compares the present one with."""
_STILL = np.eye(3, dtype=np.float32)


@dataclass
class _Past:
    seconds: float
    image: Pixels
    from_present: Floats
    """The homography from the present frame's pixels to this one's."""


class FrameHistory:
    """Takes small pictures, all of one size, of the whole image."""

    def __init__(self, image_size: Size) -> None:
        self._whole: Box = (0, 0, *image_size)
        self._frames: deque[_Past] = deque()
        self._grey: Pixels | None = None
        self._turn: Floats | None = None
        self.gains: Floats = np.ones(3, np.float32)
        """Factors on blue, green and red that undo the latest steps of exposure."""

    def add(self, image: Pixels, seconds: float, foreground: Mask | None) -> None:
        """`foreground` is where people and held things were, which say nothing of the camera."""
        grey = cast("Pixels", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
        ground = np.ones(grey.shape, np.bool_) if foreground is None else ~foreground
        turn = None if self._grey is None else _camera_motion(self._grey, grey, ground)
        if turn is not None:
            self._turn = turn if self._turn is None else turn @ self._turn
            back = np.linalg.inv(turn)
            for past in self._frames:
                past.from_present = past.from_present @ back
        if self._frames:
            past = self._frames[-1]
            # They fade, or the errors of all steps would add up.
            kept = self.gains ** np.float32(0.5 ** ((seconds - past.seconds) / 2))
            self.gains = kept / _gains(past.image, image, ground)
        self._grey = grey
        self._frames.append(_Past(seconds, image, _STILL))
        # The last one stays however old it is: frames are only left out while they look like it.
        while len(self._frames) > 2 and (
            len(self._frames) > 64 or seconds - self._frames[0].seconds > LAGS[-1] + 0.2
        ):
            self._frames.popleft()

    def take_turn(self) -> Floats | None:
        """The homography from the picture of the last call to the present, if the camera moved."""
        turn, self._turn = self._turn, None
        return turn

    def within(self, box: Box, size: Size) -> tuple[Pixels, Pixels, Pixels] | None:
        """The present frame and one for each of `LAGS`; None until there is a past."""
        *earlier, present = self._frames
        if not earlier:
            return None
        to_small = between(box, size, self._whole, size_of(present.image))
        now = _warped(present.image, to_small, size, np.zeros((size[1], size[0], 3), np.uint8))
        aligned = []
        for lag in LAGS:
            past = min(earlier, key=lambda past: abs(present.seconds - past.seconds - lag))
            # What the camera has turned towards since counts as unchanged.
            image = _relit(past.image, present.image)
            aligned.append(_warped(image, past.from_present @ to_small, size, now.copy()))
        return now, aligned[0], aligned[1]


def _camera_motion(before: Pixels, now: Pixels, ground: Mask) -> Floats | None:
    changed = np.count_nonzero((cv2.absdiff(before, now) > CHANGE // 2) & ground)
    # The least turn changes every steep edge; a shadow or a stray elbow changes few of them.
    edges = (cv2.absdiff(now[1:, 1:], now[:-1, :-1]) > 2 * CHANGE) & ground[1:, 1:]
    if changed < max(0.01 * ground.size, 0.3 * np.count_nonzero(edges)):
        return None
    corners, moved = follow_corners(before, now, ground, _shift(before, now))
    if len(corners) < 12 or np.median(np.abs(moved - corners).max(axis=1)) < 0.15:
        return None
    turn, inliers = cv2.findHomography(corners, moved, cv2.RANSAC, 0.8, maxIters=60)
    return None if turn is None or inliers.mean() < 0.5 else turn.astype(np.float32)


def _shift(before: Pixels, now: Pixels) -> tuple[float, float]:
    """By phase correlation: a head turns further between key frames than corners are followed."""
    quarters = (
        cv2.resize(grey, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).astype(np.float32)
        for grey in (before, now)
    )
    (across, down), _ = cv2.phaseCorrelate(*quarters)
    return (4 * across, 4 * down) if max(abs(across), abs(down)) > 3 else (0.0, 0.0)


def _gains(past: Pixels, present: Pixels, ground: Mask | None = None) -> Floats:
    """By how much exposure and white balance have raised blue, green and red."""
    before, now = (image[::8, ::8].reshape(-1, 3).T + np.float32(4) for image in (past, present))
    usable = np.maximum(before, now, order="C").max(axis=0) < 250
    if ground is not None and (sampled := ground[::8, ::8].ravel()).mean() > 0.2:
        usable &= sampled
    if np.count_nonzero(usable) < 20:
        return np.ones(3, np.float32)
    ratios = np.sort((now / before).compress(usable, axis=1))
    return np.asarray(ratios[:, ratios.shape[1] // 2], np.float32)


def _relit(past: Pixels, present: Pixels) -> Pixels:
    gains = _gains(past, present)
    if np.abs(gains - 1).max() < 0.02:
        return past
    return cast("Pixels", cv2.transform(past, np.diag(gains)))


def _warped(image: Pixels, to_source: Floats, size: Size, beyond: Pixels) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpPerspective(image, to_source, size, beyond, flags, cv2.BORDER_TRANSPARENT)
    return beyond
