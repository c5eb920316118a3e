"""The segregation node: `crop` in, `figure` out."""

import numpy as np

from visual_memory_ros.attention.target import Target
from visual_memory_ros.ros.conversions.stage_messages import CROP, FIGURE, Cropped, observed
from visual_memory_ros.ros.declaration import follow
from visual_memory_ros.ros.frames.links import Inlet, Outlet
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.segregation.parameters import SegregationParameters
from visual_memory_ros.segregation.stage import Segregation


class SegregationNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        parameters = self.declare(SegregationParameters)
        self._stage = Segregation(parameters)
        follow(self, SegregationParameters, self._stage.retune)
        self._figures = Outlet(self, FIGURE)
        # Compiles now, beside the other nodes, and not when the first object is held up.
        Inlet(self, CROP, self._process).worker.in_background(lambda: _warm_up(parameters))

    def _process(self, given: Cropped) -> None:
        target, thing = given
        if thing is None:
            self._figures.send(observed(target))
        else:
            figure = self._stage.process(thing)
            self._figures.send(observed(target, thing.crop, figure.mask, figure.confidence))


def _warm_up(parameters: SegregationParameters, side: int = 192) -> None:
    down, right = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    crop = np.random.default_rng(0).integers(0, 60, (side, side, 3), np.uint8)
    crop[np.hypot(down, right) < 0.4] = (200, 90, 30)
    ball = (np.hypot(down, right) < 0.5) * np.uint8(255)
    for held in (True, False):
        place = (0, 0, side, side), (0.0, 0.0, 0.6), (0.0, 0.0)
        Segregation(parameters).process(Target(1, *place, crop, ball, np.zeros_like(ball), held))


def main() -> None:
    run("segregation", SegregationNode)


if __name__ == "__main__":
    main()
