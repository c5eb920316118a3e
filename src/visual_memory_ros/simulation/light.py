"""The light in a room, as the camera's exposure and white balance leave it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Light:
    gains: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """Colour and strength: factors on blue, green and red."""
    towards: tuple[float, float, float] = (-0.4, -0.6, -0.7)
    """The direction from any surface to the lamp."""
    ambient: float = 0.55
    """The share of the light that comes from all sides."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Light":
        warmth = rng.uniform(-0.08, 0.1) * np.array([-1, 0, 1])
        blue, green, red = rng.uniform(0.75, 1.15) * (1 + warmth + rng.uniform(-0.06, 0.06, 3))
        towards = (rng.uniform(-0.9, 0.9), rng.uniform(-0.9, -0.1), -0.7)
        return cls((blue, green, red), towards, rng.uniform(0.42, 0.68))
