"""Log odds and chances. SciPy has these, but importing it adds 0.2 s and 20 MB to every start."""

from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.arrays import Floats

Values = TypeVar("Values", float, NDArray[np.float32], NDArray[np.float64])

_LEAST_ODDS = -80
"""Below it the exponential overflows a `float32`."""


def sigmoid(log_odds: Values) -> Values:
    return cast("Values", 1 / (1 + np.exp(-np.maximum(log_odds, _LEAST_ODDS))))


def softmax(log_odds: Floats) -> Floats:
    """Chances that sum to 1 along the last axis."""
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
