"""What has moved into a plain camera's view: the difference from a remembered background."""

from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.morphology import fill_holes, grow, shrink

CHANGE = 11.0
"""Grey levels by which a channel must differ."""
NEW_SCENE = 0.55
"""With more of the image changed than this, the background is of no use."""
SETTLING = 1.5
"""Seconds in which an unattended change becomes background."""


class Background:
    """Follows the light and the camera's turns, and never absorbs the attended object."""

    def __init__(self, overview: Pixels) -> None:
        self._image = self._previous = overview.astype(np.float32)
        self._changed = np.zeros(overview.shape[:2], np.bool_)
        self._still_for = np.zeros(overview.shape[:2], np.float32)

    def changed(self, overview: Pixels, seconds: float) -> Mask:
        """The foreground, `seconds` after the last call."""
        image = overview.astype(np.float32)
        moving = _difference(image, self._previous) > CHANGE
        if moving[~self._changed].sum() > 0.04 * moving.size:
            self._follow_camera(image)
        self._still_for = (self._still_for + np.float32(seconds)) * ~moving
        self._previous = image
        self._follow_light(image)
        changed = grow(shrink(_difference(image, self._image) > CHANGE, 1), 1)
        if changed.mean() > NEW_SCENE:
            self._image, changed = image, np.zeros_like(changed)
        self._changed = changed & ~self._absorb_ghosts(image, changed)
        return fill_holes(shrink(grow(self._changed, 1), 1))

    def recently_moved(self) -> Mask:
        return self._still_for < 0.3

    def learn(self, attended: Mask | None) -> None:
        """Takes the last frame into the background, but for the `attended` pixels."""
        settled = ~grow(self._changed, 1) | (self._still_for > SETTLING)
        if attended is not None:
            settled &= ~grow(attended, 2)
        self._image = self._image.copy()
        cv2.accumulateWeighted(self._previous, self._image, 0.3, settled.view(np.uint8))

    def _follow_light(self, image: Floats) -> None:
        ratios = (image[::4, ::4] + 4) / (self._image[::4, ::4] + 4)
        ground = ratios[~self._changed[::4, ::4]]
        if len(ground):
            gains = np.diag(np.median(ground, axis=0))
            self._image = cast("Floats", cv2.transform(self._image, gains))

    def _follow_camera(self, image: Floats) -> None:
        before, now = (_grey(each).astype(np.uint8) for each in (self._previous, image))
        ground = ~grow(self._changed, 3)
        corners = cv2.goodFeaturesToTrack(before, 60, 0.01, 8, mask=ground.view(np.uint8))
        if corners is None or len(corners) < 12:
            return
        moved, _, _ = cv2.calcOpticalFlowPyrLK(
            before, now, corners, corners.copy(), winSize=(11, 11)
        )
        turn, inliers = cv2.findHomography(corners, moved, cv2.RANSAC, 0.5, maxIters=60)
        if turn is None or inliers.mean() < 0.5:
            return
        if np.median(np.abs(moved - corners)[inliers.ravel() > 0].max(axis=2)) < 0.15:
            return
        size = image.shape[1], image.shape[0]
        # What comes into view at the edge is taken as background.
        turned = image.copy()
        cv2.warpPerspective(
            self._image, turn, size, turned, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT
        )
        self._image = turned

    def _absorb_ghosts(self, image: Floats, changed: Mask) -> Mask:
        """A thing that has left differs too, but its outline is in the background only."""
        ghosts = np.zeros_like(changed)
        still = changed & (self._still_for > 0.1)
        if not still.any():
            return ghosts
        count, labels = cv2.connectedComponents(still.view(np.uint8))
        outline = still & grow(~changed, 1)
        now, before = (
            np.bincount(labels[outline], _edges(each)[outline], count)
            for each in (image, self._image)
        )
        lengths = np.bincount(labels[outline], minlength=count)
        ghosts = ((before > 1.5 * now) & (lengths >= 12)).take(labels)
        if ghosts.any():
            self._image = np.where(ghosts[..., None], image, self._image)
        return ghosts


def _difference(one: Floats, other: Floats) -> Floats:
    blue, green, red = cv2.split(cv2.absdiff(one, other))
    return cast("Floats", np.maximum(np.maximum(blue, green), red))


def _grey(image: Floats) -> Floats:
    return cast("Floats", cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))


def _edges(image: Floats) -> Floats:
    square = np.ones((3, 3), np.uint8)
    return _difference(
        cast("Floats", cv2.dilate(image, square)), cast("Floats", cv2.erode(image, square))
    )
