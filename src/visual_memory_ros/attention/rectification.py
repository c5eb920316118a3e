"""Rectifies only what is looked at: a small overview, and one window at full detail."""

import math
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Box, Floats, Pixels, Size, size_of
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.camera.calibration import same_shape
from visual_memory_ros.camera.frame import Calibration

Image = TypeVar("Image", bound=NDArray[Any])

OVERVIEW_PIXELS = 160 * 120
ASSUMED_FIELD_OF_VIEW = math.radians(63)
"""Along the longer side of a camera with no calibration."""


class Pinhole(NamedTuple):
    """An ideal camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def resized(self, old: Size, new: Size) -> "Pinhole":
        x, y = new[0] / old[0], new[1] / old[1]
        return Pinhole(
            self.fx * x, self.fy * y, (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        )

    def ray(self, column: float, row: float) -> tuple[float, float]:
        """Tangents right of and below the optical axis."""
        return (column - self.cx) / self.fx, (row - self.cy) / self.fy

    def matrix(self) -> NDArray[np.float64]:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])


def is_calibrated(calibration: Calibration | None) -> bool:
    return calibration is not None and calibration.k[0] > 0 and calibration.k[4] > 0


def resample(image: Image, size: Size) -> Image:
    """Resizes with little aliasing, at a cost set by `size` rather than by the image."""
    # OpenCV averages areas quickly only when halving, so first pick a multiple of the size.
    factor = next((f for f in (4, 2) if image.shape[1] >= max(f, 2.5) * size[0]), 1)
    picked = size[0] * factor, size[1] * factor
    if factor > 1 and picked != size_of(image):
        image = cast("Image", cv2.resize(image, picked, interpolation=cv2.INTER_NEAREST))
    if factor == 4:
        image = cast("Image", cv2.resize(image, (size[0] * 2, size[1] * 2)))
    return cast("Image", cv2.resize(image, size))


class Rectifier:
    """One eye. Given `like`, it renders into that eye's rectified camera and size.

    That gives a stereo pair one principal point, so disparity is zero at infinity. `pixels` are
    those of the overview.
    """

    def __init__(
        self,
        calibration: Calibration | None,
        raw_size: Size,
        like: "Rectifier | None" = None,
        pixels: int = OVERVIEW_PIXELS,
    ) -> None:
        self._raw_size = raw_size
        self._reduced_maps: dict[Size, Floats] = {}
        self._model, self._distortion, self._rotation = "plumb_bob", np.zeros(5), np.eye(3)
        if calibration is not None and is_calibrated(calibration):
            self._raw, ideal = _pinholes(calibration, raw_size)
            self._model = calibration.distortion_model
            self._distortion = _coefficients(calibration)
            if any(calibration.r):
                self._rotation = np.reshape(calibration.r, (3, 3))
        else:
            focal = max(raw_size) / 2 / math.tan(ASSUMED_FIELD_OF_VIEW / 2)
            ideal = self._raw = Pinhole(focal, focal, (raw_size[0] - 1) / 2, (raw_size[1] - 1) / 2)
        self.size: Size = like.size if like else raw_size
        self.pinhole: Pinhole = like.pinhole if like else ideal
        self._pixels: int = like._pixels if like else pixels
        scale = min(1.0, math.sqrt(self._pixels / (self.size[0] * self.size[1])))
        self.overview_size: Size = (
            max(1, round(self.size[0] * scale)),
            max(1, round(self.size[1] * scale)),
        )
        self.overview_pinhole = self.pinhole.resized(self.size, self.overview_size)
        self._already_rectified = (
            self.size == raw_size
            and self._model != "equidistant"
            and not self._distortion.any()
            and np.allclose(self._rotation, np.eye(3), atol=1e-6)
            and np.allclose(self._raw, self.pinhole, atol=0.01)
        )

    def whole(self, image: Pixels) -> Pixels:
        return image if self._already_rectified else remap(image, self._map)

    def overview(self, image: Pixels) -> Pixels:
        return self.reduced(image, self.overview_size)

    def reduced(self, image: Pixels, size: Size) -> Pixels:
        """The whole rectified image at a smaller size."""
        small = resample(image, size)
        return small if self._already_rectified else remap(small, self._reduced_map(size))

    def window(self, image: Pixels, box: Box, size: Size) -> Pixels:
        """The pixels of `box` in the rectified image, resized."""
        x, y, width, height = box
        if self._already_rectified:
            return resample(image[y : y + height, x : x + width], size)
        sources = self._map[y : y + height, x : x + width]
        if width < 2.5 * size[0]:
            return remap(image, cv2.resize(sources, size))
        twice = cv2.resize(sources, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST)
        return resample(remap(image, twice, cv2.INTER_NEAREST), size)

    def depth_overview(self, depth: Floats) -> Floats:
        """For a registered depth image of any size. Depths are picked, never blended."""
        scale = np.divide(size_of(depth), self.overview_size)
        to_depth = np.column_stack([np.diag(scale), scale / 2 - 0.5])
        sources = cv2.transform(self._reduced_map(self.overview_size), to_depth)
        return remap(depth, sources, cv2.INTER_NEAREST)

    @cached_property
    def _map(self) -> Floats:
        return self._sources(self._raw, self.pinhole, self.size)

    def _reduced_map(self, size: Size) -> Floats:
        if size not in self._reduced_maps:
            raw = self._raw.resized(self._raw_size, size)
            ideal = self.pinhole.resized(self.size, size)
            self._reduced_maps[size] = self._sources(raw, ideal, size)
        return self._reduced_maps[size]

    def _sources(self, raw: Pinhole, ideal: Pinhole, size: Size) -> Floats:
        """(height, width, 2): where in the raw image each rectified pixel lies."""
        lens = cv2.fisheye if self._model == "equidistant" else cv2
        maps = lens.initUndistortRectifyMap(
            raw.matrix(), self._distortion, self._rotation, ideal.matrix(), size, cv2.CV_32FC1
        )
        return np.dstack(maps)


def remap(image: Image, sources: NDArray[Any], interpolation: int = cv2.INTER_LINEAR) -> Image:
    no_second_map = cast("Floats", None)
    return cast(
        "Image",
        cv2.remap(image, sources, no_second_map, interpolation, borderMode=cv2.BORDER_REPLICATE),
    )


def _pinholes(calibration: Calibration, size: Size) -> tuple[Pinhole, Pinhole]:
    """The raw and the rectified camera, for images of `size`."""
    calibrated = calibration.width, calibration.height
    if not same_shape(calibrated, size):
        raise AttentionError(
            f"the image is {size[0]}x{size[1]} but its calibration is for "
            f"{calibrated[0]}x{calibrated[1]}; calibrate the camera at the size that it sends"
        )
    k, p = calibration.k, calibration.p
    raw = Pinhole(k[0], k[4], k[2], k[5])
    ideal = Pinhole(p[0], p[5], p[2], p[6]) if p[0] > 0 and p[5] > 0 else raw
    return raw.resized(calibrated, size), ideal.resized(calibrated, size)


def _coefficients(calibration: Calibration) -> NDArray[np.float64]:
    model, given = calibration.distortion_model, calibration.d
    count = {"plumb_bob": 14, "rational_polynomial": 14, "equidistant": 4}.get(model, 0)
    if any(given[count:]):
        raise AttentionError(
            f"can't rectify the distortion model {model!r} with {len(given)} coefficients; "
            "calibrate with plumb_bob, rational_polynomial or equidistant"
        )
    return np.array([*given, *[0.0] * 14][: count or 14])
