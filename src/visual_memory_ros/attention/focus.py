"""What attention sends on: whole images stop there."""

from dataclasses import dataclass

from visual_memory_ros.arrays import Floats, Mask, Pixels


@dataclass(frozen=True)
class Target:
    """The tracked object in one frame."""

    track_id: int
    roi: tuple[int, int, int, int]
    """x, y, width and height in the rectified left image, always inside it."""
    position: tuple[float, float, float]
    """Metres in the camera's optical frame; NaN without depth."""
    bearing: tuple[float, float]
    """Radians right of and below the optical axis; known for every kind of camera."""
    crop: Pixels
    """Exactly the pixels of `roi`, resized."""
    hypothesis: Mask
    """The noisy guess at the figure, hand included, at the size of `crop`."""
    relief: Floats
    """Metres behind the object at the size of `crop`; NaN where unknown."""


@dataclass(frozen=True)
class Focus:
    """Attention's result for one frame."""

    stamp: int
    frame_id: str
    image_size: tuple[int, int]
    """Width and height of the rectified left image."""
    has_colour: bool
    target: Target | None
