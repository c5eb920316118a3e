"""The features stage: from each frame's masked crop to its vector."""

from visual_memory_ros.arrays import Floats, Mask, Pixels
from visual_memory_ros.features.extractor import Extractor


class TrackFeatures:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor

    def process(self, track_id: int, crop: Pixels, mask: Mask | None) -> Floats:
        return self.extractor.extract(crop, mask)
