"""The `default` profile's vector."""

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats
from visual_memory_ros.features.embedding import Network
from visual_memory_ros.features.view import View, resized

SIDE = 160


class DefaultExtractor:
    fingerprint = "default-0"

    def __init__(self) -> None:
        self._network = Network()

    def features(self, view: View) -> Floats:
        image = view.image.copy()
        mask = None if view.mask is None else view.mask.view(np.uint8)
        counts = cv2.calcHist([image], [0, 1, 2], mask, [6] * 3, [0, 256] * 3).ravel()
        if view.mask is not None:
            image[~view.mask] = 116
        embedding = self._network.run(resized(image, (SIDE, SIDE)))[0].ravel()
        colour = 0.5 * np.sqrt(counts / counts.sum())
        return np.concatenate([colour, embedding / np.linalg.norm(embedding)], dtype=np.float32)
