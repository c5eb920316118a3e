"""One moment of camera input, decoded and paired."""

from dataclasses import dataclass

from visual_memory_ros.arrays import Floats, Pixels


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
    """A stereo pair (`right`), an RGB-D pair (`depth`), or a plain image (neither)."""

    stamp: int
    """Nanoseconds."""
    frame_id: str
    image: Pixels
    """The left or colour image as BGR, not yet rectified."""
    calibration: Calibration | None = None
    right: Pixels | None = None
    """The right image in grey, not yet rectified."""
    right_calibration: Calibration | None = None
    depth: Floats | None = None
    """Metres, registered to `image` but maybe of another size; NaN where unknown."""
    has_colour: bool = True
