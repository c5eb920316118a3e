"""The overview's depth, from whichever kind of camera gives it."""

import numpy as np

from visual_memory_ros.arrays import Box, Pixels, size_of
from visual_memory_ros.attention.depth.depth_map import DepthMap
from visual_memory_ros.attention.depth.stereo import Stereo
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.camera.calibration import same_shape
from visual_memory_ros.camera.frame import Frame


class DepthSource:
    def __init__(self, eye: Rectifier, min_distance: float) -> None:
        self._eye, self._min_distance = eye, min_distance
        self._stereo: Stereo | None = None

    def depth(self, frame: Frame, overview: Pixels, window: Box | None = None) -> DepthMap | None:
        """None for a plain camera. It may be unknown away from the `window` of the image."""
        eye = self._eye
        if frame.depth is None:
            if frame.right is None:
                return None
            self._stereo = self._stereo or Stereo(frame, frame.right, eye, self._min_distance)
            return self._stereo.depth(overview, frame.right, window)
        if not same_shape(size_of(frame.depth), eye.size):
            raise AttentionError(
                "the depth image ({}x{}) is not registered to the colour image ({}x{}); use the "
                "driver's aligned depth (RealSense: align_depth.enable:=true "
                "enable_sync:=true)".format(*size_of(frame.depth), *eye.size)
            )
        metres = eye.depth_overview(frame.depth)
        known = (metres > 0) & (metres < np.inf)
        return DepthMap(np.where(known, metres, np.float32(np.nan)), eye.overview_pinhole)
