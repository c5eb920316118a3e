"""The segregation stage: from attention's target to the object's mask."""

import numpy as np

from visual_memory_ros.arrays import Mask
from visual_memory_ros.attention.focus import Target
from visual_memory_ros.morphology import grow, main_parts
from visual_memory_ros.segregation.figure import figure_share, fit_within, resize_share
from visual_memory_ros.segregation.glvq import Glvq, feature_maps
from visual_memory_ros.segregation.hand import find_seeds
from visual_memory_ros.segregation.parameters import SegregationParameters
from visual_memory_ros.segregation.smoothing import edge_costs, smooth

__all__ = ["Segregation", "SegregationParameters"]

SIDE = 128
DOUBT = 0.5
DEFAULTS = SegregationParameters()


class Segregation:
    """Carries what it has learnt of figure, ground and hand along each track."""

    def __init__(self, parameters: SegregationParameters = DEFAULTS) -> None:
        self._parameters = parameters
        self._track_id = 0
        self._ground, self._hand = Glvq(16), Glvq(8)

    def process(self, target: Target) -> Mask:
        """The object without the hand, at the size of the crop; never empty."""
        if target.track_id != self._track_id:
            self._track_id = target.track_id
            self._ground, self._hand = Glvq(16), Glvq(8)
        small = fit_within(target.crop, SIDE)
        maps = feature_maps(small)
        costs = edge_costs(maps)
        guess = resize_share(target.hypothesis.astype(np.float32), small) > 0.5
        steps = 2000 if self._ground.trained else 6000
        share = figure_share(self._ground, maps, costs, guess, DOUBT, steps)
        figure = share > 0.5
        entry = np.ones_like(figure)
        entry[2:-2, 2:-2] = False
        seeds = find_seeds(maps, figure, entry) if self._parameters.remove_hand else None
        if seeds:
            self._hand.fit(maps, seeds.held, seeds.hand, 1000)
            evidence = self._hand.margins(maps, figure) + seeds.prior - 3 * seeds.arm
            held = smooth(evidence.astype(np.float32), costs * figure, 1.5)
            share = np.minimum(share, np.where(grow(figure & (held < 0.5), 1), held * figure, 1))
        for mask in (resize_share(share, target.crop) > 0.5, target.hypothesis):
            if mask.any():
                return main_parts(mask, 0.15)
        return np.ones_like(target.hypothesis)
