"""The median for per-frame code, where `np.median` costs far more than the sort it does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def median(values: NDArray[Any]) -> Any:
    """Along the last axis; of an even number of values, the upper of the middle two."""
    return np.sort(values)[..., values.shape[-1] // 2]
