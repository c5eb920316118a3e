"""What an experiment leaves in its `--out` folder."""

import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def report(
    out: Path, results: Mapping[str, Any], summary: Sequence[str], figures: Mapping[str, Figure]
) -> str:
    """Writes `results.json` and the plots, and returns the text for the terminal."""
    (out / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    with warnings.catch_warnings():
        # A label may be in any script; the plot then shows boxes, and the JSON has the text.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for name, figure in figures.items():
            figure.savefig(out / f"{name}.png", dpi=120)
    return "\n".join([*summary, f"results and plots are in {out}"])
