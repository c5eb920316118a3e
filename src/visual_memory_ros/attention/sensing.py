"""Each kind of camera's way to candidate regions, and to the chosen one's hypothesis."""

from typing import Protocol, cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.attention.blobs import flat_blobs, near_blobs
from visual_memory_ros.attention.depth_map import DepthMap
from visual_memory_ros.attention.entropy import textured
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.motion import Background
from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.rectification import Box, Rectifier, same_shape, size_of
from visual_memory_ros.attention.region import Region, find_region
from visual_memory_ros.attention.stereo import Stereo
from visual_memory_ros.camera.frame import Frame

ASSUMED_DISTANCE = 0.6
"""Metres, which give sizes a meaning where there is no depth."""


class Sensor(Protocol):
    has_depth: bool

    def regions(self, frame: Frame, overview: Pixels, seconds: float) -> list[Region]:
        """The candidates in a frame that comes `seconds` after the last."""

    def detail(self, frame: Frame, region: Region, roi: Box, crop: Pixels) -> tuple[Mask, Floats]:
        """The hypothesis and the relief of the chosen one, at the size of `crop`."""


def choose_sensor(frame: Frame, eye: Rectifier, parameters: AttentionParameters) -> Sensor:
    if parameters.method == "auto" and (frame.right is not None or frame.depth is not None):
        return DepthSensor(frame, eye, parameters)
    return FlatSensor(eye, parameters)


class DepthSensor:
    """Stereo and RGB-D: the object is what is near."""

    has_depth = True

    def __init__(self, frame: Frame, eye: Rectifier, parameters: AttentionParameters) -> None:
        self._eye, self._parameters = eye, parameters
        self._stereo = None
        if frame.right is not None:
            self._stereo = Stereo(frame, frame.right, eye, parameters.min_distance)

    def regions(self, frame: Frame, overview: Pixels, seconds: float) -> list[Region]:
        lens = self._eye.overview_pinhole
        if self._stereo and frame.right is not None:
            depth = self._stereo.depth(overview, frame.right)
        else:
            depth = DepthMap(self._measured(frame, (0, 0, *self._eye.size), overview), lens)
        blobs, surfaces = near_blobs(depth, self._parameters)
        # A table that recedes from an object must not be taken for its arm.
        self._depth = np.where(surfaces, np.float32(np.nan), depth.metres)
        return [find_region(blob, depth, self._parameters.max_object_size) for blob in blobs]

    def detail(self, frame: Frame, region: Region, roi: Box, crop: Pixels) -> tuple[Mask, Floats]:
        hypothesis = _enlarge(region.figure.astype(np.float32), self._eye, roi, crop) > 0.5
        depth = _enlarge(self._depth, self._eye, roi, crop, cv2.INTER_NEAREST)
        return hypothesis, depth - np.float32(region.distance)

    def _measured(self, frame: Frame, box: Box, like: Pixels) -> Floats:
        assert frame.depth is not None
        if not same_shape(size_of(frame.depth), self._eye.size):
            raise AttentionError(
                "the depth image ({}x{}) is not registered to the colour image ({}x{}); use the "
                "driver's aligned depth (RealSense: align_depth.enable:=true "
                "enable_sync:=true)".format(*size_of(frame.depth), *self._eye.size)
            )
        depth = self._eye.depth_window(frame.depth, box, size_of(like))
        return np.where((depth > 0) & (depth < np.inf), depth, np.float32(np.nan))


class FlatSensor:
    """One plain image: the object is what moved into view, or what stands out from the dark."""

    has_depth = False

    def __init__(self, eye: Rectifier, parameters: AttentionParameters) -> None:
        self._eye, self._parameters = eye, parameters
        self._background: Background | None = None
        self._attended: Mask | None = None

    def regions(self, frame: Frame, overview: Pixels, seconds: float) -> list[Region]:
        if self._parameters.method == "entropy":
            figure = textured(overview)
        else:
            self._background = self._background or Background(overview)
            self._background.learn(self._attended)
            self._attended = None
            figure = self._background.changed(overview, seconds)
        depth = np.full(figure.shape, ASSUMED_DISTANCE, np.float32)
        lens, size = self._eye.overview_pinhole, self._parameters.max_object_size
        return [find_region(blob, DepthMap(depth, lens), size) for blob in flat_blobs(figure)]

    def detail(self, frame: Frame, region: Region, roi: Box, crop: Pixels) -> tuple[Mask, Floats]:
        self._attended = region.figure
        hypothesis = _enlarge(region.figure.astype(np.float32), self._eye, roi, crop) > 0.5
        return hypothesis, np.full(hypothesis.shape, np.nan, np.float32)


def _enlarge(
    values: Floats, eye: Rectifier, roi: Box, crop: Pixels, interpolation: int = cv2.INTER_LINEAR
) -> Floats:
    """The part of an overview-sized map that `roi` covers, at the size of `crop`."""
    to_overview = np.divide(eye.overview_size, eye.size)
    step = np.divide(roi[2:], size_of(crop)) * to_overview
    origin = np.multiply(roi[:2], to_overview) + step / 2 - 0.5
    enlarged = cv2.warpAffine(
        values,
        np.column_stack([np.diag(step), origin]),
        size_of(crop),
        flags=interpolation | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cast("Floats", enlarged)
