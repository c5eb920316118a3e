"""Searches the frames of a camera."""

from collections.abc import Sequence

from visual_memory_ros.arrays import Pixels, size_of
from visual_memory_ros.attention.depth.source import DepthSource
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.search.finder import Finder
from visual_memory_ros.search.found import Found
from visual_memory_ros.search.geometry import located

DEPTH_PIXELS = 320 * 240
NEAREST = 0.25
"""Metres, for stereo."""


class FrameSearch:
    def __init__(self) -> None:
        self._camera: object = None

    def find(
        self, finder: Finder, frame: Frame, labels: Sequence[str] = ()
    ) -> tuple[Pixels, list[Found]]:
        """The rectified image, and what is in it."""
        camera = frame.image.shape, frame.calibration, frame.right_calibration
        if camera != self._camera:
            self._eye = Rectifier(frame.calibration, size_of(frame.image), pixels=DEPTH_PIXELS)
            self._camera, self._depth = camera, DepthSource(self._eye, NEAREST)
        image = self._eye.whole(frame.image)
        things = finder.find(image, labels)
        depth = self._depth.depth(frame, self._eye.overview(frame.image)) if things else None
        return image, located(things, depth)
