"""What the object memory assumes before it has learnt anything."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from visual_memory_ros.memory.objects.metric import Metric, arrays_of, whitenings_of

FOLDER = Path(__file__).parent / "priors"


@dataclass(frozen=True)
class Prior:
    metric: Metric
    threshold: float
    """The similarity to its own object that nearly every new view reaches."""

    def save(self, path: Path) -> None:
        arrays = {"centre": self.metric.centre, "threshold": np.array(self.threshold)}
        path.write_bytes(save({**arrays, **arrays_of(self.metric.whitenings)}))


@cache
def shipped_prior(profile_name: str) -> Prior:
    arrays = load_file(FOLDER / f"{profile_name}.safetensors")
    return Prior(Metric(arrays["centre"], whitenings_of(arrays)), arrays["threshold"].item())
