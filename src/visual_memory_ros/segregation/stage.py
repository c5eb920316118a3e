"""The segregation stage: from attention's target to the object's mask."""

from typing import cast

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Mask
from visual_memory_ros.attention.focus import Target
from visual_memory_ros.morphology import main_parts
from visual_memory_ros.segregation.canvas import Canvas
from visual_memory_ros.segregation.figure import FigureGround
from visual_memory_ros.segregation.hand import HandRemover
from visual_memory_ros.segregation.parameters import SegregationParameters

__all__ = ["Segregation", "SegregationParameters"]

SIDE = 128
DEFAULTS = SegregationParameters()


class Segregation:
    """Carries what it has learnt of figure, ground and hand along each track."""

    def __init__(self, parameters: SegregationParameters = DEFAULTS) -> None:
        self._parameters = parameters
        self._track_id = 0
        self._ground, self._hand = FigureGround(), HandRemover()

    def process(self, target: Target) -> Mask:
        """The object without the hand, at the size of the crop; never empty."""
        if target.track_id != self._track_id:
            self._track_id = target.track_id
            self._ground, self._hand = FigureGround(), HandRemover()
        canvas = Canvas(target.crop, SIDE)
        figure = self._ground.figure(canvas, canvas.reduce(target.hypothesis))
        if self._parameters.remove_hand and figure.any():
            relief = cv2.resize(target.relief, figure.shape[::-1], interpolation=cv2.INTER_NEAREST)
            figure = self._hand.held(canvas, figure, cast("Floats", relief))
        for mask in (canvas.enlarge(main_parts(figure, 0.04)), target.hypothesis):
            if mask.any():
                return mask
        return np.ones_like(target.hypothesis)
