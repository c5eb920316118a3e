"""One moment of camera input, decoded and paired."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from visual_memory_ros.arrays import Floats, Pixels

T = TypeVar("T")


class _Deferred(Generic[T]):
    """A field that may be given a function instead, which is called when it is first read."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, frame: object, _: type) -> T | None:
        given: T | Callable[[], T] | None = vars(frame)[self._name] if frame else None
        if callable(given):
            given = vars(frame)[self._name] = given()
        return given

    def __set__(self, frame: object, given: T | Callable[[], T] | None) -> None:
        vars(frame)[self._name] = given


@dataclass(frozen=True)
class Calibration:
    """`CameraInfo` for the image as it arrives: binning and ROI are already applied.

    Matrices are row-major tuples, so that calibrations compare and hash by value.
    """

    width: int
    height: int
    distortion_model: str
    d: tuple[float, ...]
    k: tuple[float, ...]
    r: tuple[float, ...]
    p: tuple[float, ...]


@dataclass(frozen=True)
class Frame:
    """A stereo pair (`right`), an RGB-D pair (`depth`), or a plain image (neither).

    Most frames need no depth, so those two may be decoded, or raise `CameraError`, on first use.
    """

    stamp: int
    """Nanoseconds."""
    frame_id: str
    image: Pixels
    """The left or colour image as BGR, not yet rectified."""
    calibration: Calibration | None = None
    right: _Deferred[Pixels] = _Deferred()
    """The right image in grey, not yet rectified."""
    right_calibration: Calibration | None = None
    depth: _Deferred[Floats] = _Deferred()
    """Metres, registered to `image` but maybe of another size; NaN where unknown."""
    has_colour: bool = True

    @property
    def kind(self) -> str:
        """Told without decoding anything."""
        given = vars(self)
        if given["depth"] is not None:
            return "rgbd"
        return "webcam" if given["right"] is None else "stereo"
