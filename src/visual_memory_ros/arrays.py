"""Names for the array types that stages hand to each other, and for their parts."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""(height, width, 3) in BGR order, or (height, width) where a name says grey."""
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.int64]
Box: TypeAlias = tuple[int, int, int, int]
"""x, y, width and height."""
Size: TypeAlias = tuple[int, int]
"""Width and height."""


def size_of(image: NDArray[Any]) -> Size:
    return image.shape[1], image.shape[0]
