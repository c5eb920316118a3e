"""Each kind of camera's way to the candidates for attention."""

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.attention.blobs import flat_blobs, near_blobs
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.attention.entropy import textured
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.motion import Background
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Rectifier, size_of
from visual_memory_ros.attention.region import Region, held_region, whole_region
from visual_memory_ros.attention.stereo import Stereo
from visual_memory_ros.camera.calibration import same_shape
from visual_memory_ros.camera.frame import Frame

ASSUMED_DISTANCE = 0.6
"""Metres, which give sizes a meaning where there is no depth."""


CENTRAL = 0.38
"""Of the image, from its centre: motion further out is someone passing by."""


class Moment(NamedTuple):
    frame: Frame
    overview: Pixels
    seconds: float
    """Since the last frame."""
    attended: Mask | None
    """The figure that was chosen in the last frame."""


class Candidates(NamedTuple):
    regions: list[Region]
    depth: Floats | None = None
    """Of the overview, in metres; NaN on tables and walls."""


class Sensor(Protocol):
    def __call__(self, moment: Moment) -> Candidates: ...


def choose_sensor(frame: Frame, eye: Rectifier, parameters: AttentionParameters) -> Sensor:
    if parameters.method == "entropy":
        return lambda moment: _textured(moment.overview, eye)
    if parameters.method == "motion" or (frame.right is None and frame.depth is None):
        return _Moved(eye, parameters)
    return _Near(eye, parameters)


class _Near:
    """Stereo and RGB-D: the object is what is near."""

    def __init__(self, eye: Rectifier, parameters: AttentionParameters) -> None:
        self._eye, self._parameters = eye, parameters
        self._stereo: Stereo | None = None

    def __call__(self, moment: Moment) -> Candidates:
        depth = self._depth(moment.frame, moment.overview)
        blobs, surfaces = near_blobs(depth, self._parameters)
        # A table that recedes from an object must not be taken for its arm.
        depth = replace(depth, metres=np.where(surfaces, np.float32(np.nan), depth.metres))
        size = self._parameters.max_object_size
        return Candidates([held_region(blob, depth, size) for blob in blobs], depth.metres)

    def _depth(self, frame: Frame, overview: Pixels) -> DepthMap:
        eye = self._eye
        if frame.depth is None:
            assert frame.right is not None
            nearest = self._parameters.min_distance
            self._stereo = self._stereo or Stereo(frame, frame.right, eye, nearest)
            return self._stereo.depth(overview, frame.right)
        if not same_shape(size_of(frame.depth), eye.size):
            raise AttentionError(
                "the depth image ({}x{}) is not registered to the colour image ({}x{}); use the "
                "driver's aligned depth (RealSense: align_depth.enable:=true "
                "enable_sync:=true)".format(*size_of(frame.depth), *eye.size)
            )
        metres = eye.depth_overview(frame.depth)
        known = (metres > 0) & (metres < np.inf)
        return DepthMap(np.where(known, metres, np.float32(np.nan)), eye.overview_pinhole)


class _Moved:
    """A plain camera: the object is what has moved into view."""

    def __init__(self, eye: Rectifier, parameters: AttentionParameters) -> None:
        self._depth, self._size = _assumed_depth(eye), parameters.max_object_size
        self._background: Background | None = None

    def __call__(self, moment: Moment) -> Candidates:
        self._background = self._background or Background(moment.overview)
        figure = self._background.foreground(moment.overview, moment.seconds, moment.attended)
        regions = [held_region(blob, self._depth, self._size) for blob in flat_blobs(figure)]
        size = np.array(size_of(figure))
        return Candidates([r for r in regions if np.abs(r.middle / size - 0.5).max() < CENTRAL])


def _textured(overview: Pixels, eye: Rectifier) -> Candidates:
    """Before a dark cloth, held in a dark glove, the object is all that shows."""
    blobs = flat_blobs(textured(overview))
    return Candidates([whole_region(blob, _assumed_depth(eye)) for blob in blobs])


def _assumed_depth(eye: Rectifier) -> DepthMap:
    metres = np.full(eye.overview_size[::-1], ASSUMED_DISTANCE, np.float32)
    return DepthMap(metres, eye.overview_pinhole)
