"""Notices frames that decode well but cannot be what a working camera sees."""

from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.camera.frame import Frame

LASTING = 15
"""Frames in a row. Fewer may be a hand over the lens, or an exposure that settles."""
PERIOD = 10
"""Frames between looks at the pixels while those seem sound."""
UNITS = (
    "16UC1 must be in millimetres and 32FC1 in metres, so check the driver's depth unit, "
    "or use the image alone with --camera webcam"
)
_BLANK = 4
"""Grey levels from the darkest pixel to the brightest."""
_SAMPLES = 32
"""Rows and columns that are looked at, at least."""


class Doubts:
    """Keeps count of what is implausible in one camera's frames. Other threads may read it."""

    def __init__(self) -> None:
        self._frames = 0
        self._totals: Counter[str] = Counter()
        self._streaks: dict[str, int] = {}
        self._seen: list[str] = []

    @property
    def is_due(self) -> bool:
        """Whether the next frame's pixels are looked at."""
        return self._frames % PERIOD == 0 or bool(self._seen)

    def add(self, frame: Frame, *others: str) -> None:
        """`others` are doubts that only the messages show."""
        if self.is_due:
            self._seen = list(_doubts(frame))
        found = [*others, *self._seen]
        self._frames += 1
        self._totals.update(found)
        self._streaks = {doubt: self._streaks.get(doubt, 0) + 1 for doubt in found}

    def lasting(self) -> list[str]:
        """Those that hold now."""
        return [doubt for doubt, frames in self._streaks.items() if frames >= LASTING]

    def prevailing(self) -> list[str]:
        """Those that held in most frames."""
        return [doubt for doubt, frames in self._totals.items() if 2 * frames > self._frames]


def is_grey(bgr: Pixels) -> bool:
    """A grey camera's images often come in three equal channels. A blank one tells nothing."""
    stride = _stride(bgr.shape)
    sample = bgr[::stride, ::stride]
    blue, green, red = (sample[..., channel] for channel in range(3))
    return (
        np.array_equal(blue, green) and np.array_equal(blue, red) and bool(np.ptp(blue) >= _BLANK)
    )


def _doubts(frame: Frame) -> Iterator[str]:
    rows = frame.image[:: _stride(frame.image.shape)]
    left = np.asarray(cv2.cvtColor(rows, cv2.COLOR_BGR2GRAY), np.uint8)
    if flaw := _flaw(left):
        yield f"the images are {flaw}"
    if frame.right is not None:
        right = frame.right[:: _stride(frame.right.shape)]
        if flaw := _flaw(right):
            yield f"the right images are {flaw}"
        elif _are_copies(left, right):
            yield "both eyes send the same picture, which has no depth; check the right topic"
    if frame.depth is not None and (flaw := _depth_flaw(frame.depth)):
        yield flaw


def _stride(shape: tuple[int, ...]) -> int:
    return max(min(shape[:2]) // _SAMPLES, 1)


def _flaw(rows: Pixels) -> str:
    darkest, brightest = cv2.minMaxLoc(rows)[:2]
    if brightest < 16:
        return "black; check the lens cap, the light and the exposure"
    if brightest - darkest < _BLANK:
        return "blank; check the lens, the exposure and the driver"
    spread = cv2.meanStdDev(rows)[1].item()
    # Neighbours in noise differ by 1.13 times its deviation, and in a picture by far less.
    if spread > 10 and _difference(rows[:, 1:], rows[:, :-1]) > 0.9 * spread:
        return "noise; check the driver's encoding and byte order"
    return ""


def _difference(one: Pixels, other: Pixels) -> float:
    return cv2.norm(one, other, cv2.NORM_L1) / one.size


def _are_copies(left: Pixels, right: Pixels) -> bool:
    """Even far things look different to two sensors, if they have any texture."""
    if left.shape != right.shape or _difference(left, right) > 0.6:
        return False
    return bool(np.abs(np.diff(left[:, ::4].astype(np.int16), 2)).mean() > 2)


def _depth_flaw(metres: Floats) -> str:
    stride = _stride(metres.shape)
    sample = metres[::stride, ::stride]
    known = np.sort(sample[sample > 0])
    if len(known) < 0.01 * sample.size:
        return "the depth images hold no distances; check the depth sensor and its range"
    near, middle, far = known[[len(known) // 50, len(known) // 2, -1 - len(known) // 50]]
    if near > 100:
        return f"the depths are hundreds of metres, as if in millimetres; {UNITS}"
    if near > 2 and middle > 10:
        return f"most depths are over 10 m, as if in tenths of a millimetre; {UNITS}"
    if far < 0.2:
        return f"all depths are under 0.2 m, as if in centimetres or metres; {UNITS}"
    return ""
