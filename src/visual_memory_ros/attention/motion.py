"""What has moved into a plain camera's view: the difference from a remembered background."""

from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.attention.blobs import flat_blobs
from visual_memory_ros.attention.flow import follow_corners
from visual_memory_ros.morphology import fill_holes, grow, label_parts, shrink

CHANGE = 11.0
"""Grey levels by which a channel must differ."""
NEW_SCENE = 0.55
"""With more of the image changed than this, the background is of no use."""
SETTLING = 1.5
"""Seconds in which an unattended change becomes background."""
HOLDING = 120.0
"""Seconds after which even an attended change does, if it never stirs."""
LATELY = 0.2
"""Seconds."""
BODY = 0.1
"""The share of the image from which a thing that leaves it widely at the bottom is a body."""


class Background:
    """Follows the light and the camera's turns, and spares the attended object."""

    def __init__(self, overview: Pixels) -> None:
        self._previous = overview.astype(np.float32)
        self._start(self._previous)

    def _start(self, image: Floats) -> None:
        self._image: Floats = image.copy()
        self._changed: Mask = np.zeros(image.shape[:2], np.bool_)
        self._still_for: Floats = np.zeros(image.shape[:2], np.float32)
        self._unrest: Floats = np.zeros(image.shape[:2], np.float32)
        self._behind_body: Mask = np.zeros(image.shape[:2], np.bool_)

    def foreground(self, overview: Pixels, seconds: float, attended: Mask | None) -> Mask:
        """`seconds` after the last call, of whose result `attended` was chosen."""
        self._learn(attended)
        image = overview.astype(np.float32)
        motion = _difference(image, self._previous)
        self._unrest += 0.3 * (np.minimum(motion, 4 * CHANGE) - self._unrest)
        moving = motion > CHANGE
        if np.count_nonzero(moving & ~self._changed) > 0.02 * moving.size:
            self._follow_camera(image)
        self._still_for = (self._still_for + np.float32(seconds)) * ~moving
        self._previous = image
        relit = self._follow_light(image)
        changed = grow(shrink(_difference(image, self._image) > CHANGE, 1), 1)
        if changed.mean() > NEW_SCENE:
            self._start(image)
            return self._changed
        if relit:  # Light seldom changes evenly.
            changed &= ~self._absorb(changed & ~grow(self._changed, 4))
        changed &= ~self._absorb(self._ghosts(changed))
        self._changed = changed = changed & ~self._absorb(self._resting_body(changed))
        return self._without_body(fill_holes(shrink(grow(changed, 1), 1)))

    def _learn(self, attended: Mask | None) -> None:
        settled = ~grow(self._changed, 1) | (self._still_for > SETTLING)
        if attended is not None:
            settled &= ~grow(attended, 2) | (self._still_for[attended].min() > HOLDING)
        cv2.accumulateWeighted(self._previous, self._image, 0.3, settled.view(np.uint8))

    def _absorb(self, pixels: Mask) -> Mask:
        cv2.copyTo(self._previous, pixels.view(np.uint8), self._image)
        return pixels

    def _follow_light(self, image: Floats) -> bool:
        """Scales the background's channels to the image's; says whether by much."""
        ground = ~self._changed[::6, ::6]
        if not ground.any():
            return False
        ratios = (image[::6, ::6][ground] + 4) / (self._image[::6, ::6][ground] + 4)
        gains = np.median(ratios, axis=0)
        relit = np.minimum(cv2.transform(self._image, np.diag(gains)), np.float32(255))
        much = bool(np.abs(gains - 1).max() > 0.05)
        # What was too bright to see may stay so in dimmer light.
        self._image = (
            np.where(self._image > 245, np.maximum(relit, image), relit) if much else relit
        )
        return much

    def _follow_camera(self, image: Floats) -> None:
        before, now = (
            cv2.cvtColor(each, cv2.COLOR_BGR2GRAY).astype(np.uint8)
            for each in (self._previous, image)
        )
        corners, moved = follow_corners(before, now, ~grow(self._changed, 3))
        if len(corners) < 12 or np.median(np.abs(moved - corners).max(axis=1)) < 0.1:
            return
        turn, inliers = cv2.findHomography(corners, moved, cv2.RANSAC, 0.5, maxIters=60)
        if turn is None or inliers.mean() < 0.5:
            return
        # What comes into view at the edge is taken as background.
        turned, size = image.copy(), (image.shape[1], image.shape[0])
        cv2.warpPerspective(
            self._image, turn, size, turned, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT
        )
        self._image = turned

    def _ghosts(self, changed: Mask) -> Mask:
        """A thing that has left differs too, but its outline is in the background only."""
        still = changed & (self._still_for > 0.1)
        if not still.any():
            return still
        count, labels = label_parts(still)
        outline = still & grow(~changed, 1)
        gone = _edges(self._image) > 1.3 * _edges(self._previous)
        lengths = np.bincount(labels[outline], minlength=count)
        votes = np.bincount(labels[outline & gone], minlength=count)
        return ((votes > 0.65 * lengths) & (lengths >= 12)).take(labels)

    def _resting_body(self, changed: Mask) -> Mask:
        """A tutor who has come into view is background, but for what moves before the body."""
        for blob in flat_blobs(changed) if changed.mean() > BODY else []:
            if blob.mean() > BODY and blob[-4].mean() > 0.19:
                self._behind_body |= blob
        doubtful = changed & self._behind_body
        if not doubtful.any():
            return doubtful
        # A swaying body moves only its outline; the object is a solid patch of motion.
        moved = shrink(grow(self._still_for < LATELY, 3), 3)
        active = grow(shrink(fill_holes(moved), 3), 4)
        if not active.any() and doubtful.mean() < BODY:
            return active  # The object is being kept still.
        resting = doubtful & ~active & (self._still_for > LATELY)
        self._behind_body &= ~resting
        return resting

    def _without_body(self, figure: Mask) -> Mask:
        """Of a body that keeps moving, takes the liveliest patch near the image's centre."""
        if (figure & self._behind_body).mean() < 0.6 * BODY:
            return figure
        height, width = figure.shape
        rows, columns = np.ogrid[:height, :width]
        central = np.exp(
            -((rows - height / 2) ** 2 + (columns - width / 2) ** 2) / (0.25 * width) ** 2
        )
        liveliness = cv2.blur(self._unrest * shrink(figure, 3), (21, 21)) + 1
        row, column = np.unravel_index(np.argmax(liveliness * central), figure.shape)
        return cast("Mask", figure & (np.hypot(rows - row, columns - column) < 0.12 * width))


def _difference(one: Floats, other: Floats) -> Floats:
    blue, green, red = cv2.split(cv2.absdiff(one, other))
    return cast("Floats", np.maximum(np.maximum(blue, green), red))


def _edges(image: Floats) -> Floats:
    square = np.ones((3, 3), np.uint8)
    return _difference(
        cast("Floats", cv2.dilate(image, square)), cast("Floats", cv2.erode(image, square))
    )
