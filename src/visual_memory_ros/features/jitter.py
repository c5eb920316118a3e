"""Copies of a view as it might look another time: turned, cut and under other light."""

import cv2
import numpy as np

from visual_memory_ros.features.view import View, make_view


def jitter(view: View, rng: np.random.Generator) -> View:
    height, width = view.image.shape[:2]
    gains = np.exp(rng.normal(0, 0.07, 3) + rng.normal(0, 0.2))
    lit = cv2.transform(view.image, np.diag(gains))
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 8), rng.uniform(1, 1.3))
    warp[:, 2] += rng.normal(0, 0.05, 2) * (width, height)
    image = cv2.warpAffine(lit, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
    if view.mask is None:
        return make_view(np.asarray(image, np.uint8))
    mask = cv2.warpAffine(view.mask.view(np.uint8) * np.uint8(255), warp, (width, height)) > 250
    return make_view(np.asarray(image, np.uint8), mask) if mask.any() else view
