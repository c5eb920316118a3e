"""What the object memory assumes before it has learnt anything."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from visual_memory_ros.memory.objects.metric import Metric, Whitening

FOLDER = Path(__file__).parent / "priors"


@dataclass(frozen=True)
class Prior:
    metric: Metric
    threshold: float
    """The similarity that best parts known objects from strangers, with few objects taught."""

    def save(self, path: Path) -> None:
        (whitening,) = self.metric.whitenings
        np.savez(
            path,
            centre=self.metric.centre,
            scales=self.metric.scales,
            directions=whitening.directions.astype(np.float16),
            gains=whitening.gains,
            threshold=self.threshold,
        )


@cache
def shipped_prior(profile_name: str) -> Prior:
    with np.load(FOLDER / f"{profile_name}.npz") as arrays:
        whitening = Whitening(arrays["directions"].astype(np.float32), arrays["gains"])
        metric = Metric(arrays["centre"], arrays["scales"], (whitening,))
        return Prior(metric, float(arrays["threshold"]))
