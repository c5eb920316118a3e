"""RVL, Andrew Wilson's lossless depth codec, as `compressed_depth_image_transport` sends it."""

import numpy as np
from numpy.typing import NDArray

from visual_memory_ros.compiled import compiled


@compiled
def _number(words: NDArray[np.uint32], nibble: int) -> tuple[int, int]:
    """A number in groups of three bits, lowest first, and the next nibble; -1 past the end."""
    value = 0
    for shift in range(0, 33, 3):
        if nibble >= 8 * len(words):
            break
        group = (int(words[nibble >> 3]) >> (28 - 4 * (nibble & 7))) & 15
        nibble += 1
        value |= (group & 7) << shift
        if group < 8:
            return value, nibble
    return -1, nibble


@compiled
def unpack_rvl(words: NDArray[np.uint32], pixels: NDArray[np.uint16]) -> bool:
    """Fills the flat, zeroed `pixels`; False if the stream does not fit them."""
    nibble = filled = previous = 0
    while filled < len(pixels):
        zeros, nibble = _number(words, nibble)
        others, nibble = _number(words, nibble)
        if zeros < 0 or others < 0 or filled + zeros + others > len(pixels):
            return False
        filled += zeros
        for _ in range(others):
            zigzag, nibble = _number(words, nibble)
            if zigzag < 0:
                return False
            previous = (previous + ((zigzag >> 1) ^ -(zigzag & 1))) & 0xFFFF
            pixels[filled] = previous
            filled += 1
    return True
