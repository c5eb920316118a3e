"""Draws what `run_experiments` returns."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from visual_memory_ros.evaluation.coil100.table import FEATURES, MEMORIES

_NAMES = {
    "ilvq": "iLVQ",
    "slp": "perceptron",
    "snow": "SNoW",
    "shape": "shape",
    "colour": "shape and colour",
    "pixels": "plain pixels",
    "all": "all views",
    "stm": "short-term memory",
    "limited": "last 10 objects",
}


def figures(results: dict[str, Any]) -> dict[str, Figure]:
    return {
        "table1": _table(results),
        "learning_curves": _learning_curves(results),
        "error_against_vectors": _error_against_vectors(results),
    }


def _table(results: dict[str, Any]) -> Figure:
    figure = Figure((12, 4), layout="constrained")
    places = np.arange(len(MEMORIES))
    for column, features in enumerate(FEATURES):
        axes = figure.add_subplot(1, len(FEATURES), column + 1)
        for index, (learner, cells) in enumerate(results["table1"].items()):
            heights = [cells[features][memory] for memory in MEMORIES]
            bars = axes.bar(places + 0.3 * (index - 1), heights, 0.3, label=_NAMES[learner])
            axes.bar_label(bars, fmt="%.1f", fontsize=8)
        axes.set_xticks(places, [_NAMES[memory] for memory in MEMORIES])
        axes.set(title=_NAMES[features], ylabel="test views right (%)", ylim=(0, 107))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _learning_curves(results: dict[str, Any]) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.add_subplot()
    for place, curve in results["learning_curves"].items():
        axes.plot(np.arange(len(curve) + 1), [0, *curve], label=f"{place}th object")
        axes.legend(loc="lower right")
    axes.set(xlabel="views shown, 10° apart", ylabel="its test views right (%)", ylim=(0, 102))
    axes.grid(alpha=0.3)
    return figure


def _error_against_vectors(results: dict[str, Any]) -> Figure:
    figure = Figure((8, 5), layout="constrained")
    axes = figure.add_subplot()
    for sweep, style, title in (
        ("threshold_sweep", "o-", "nearest view as $S_T$ varies"),
        ("gmax_sweep", "s--", "iLVQ with colour as $G_{max}$ varies"),
    ):
        for key, points in results[sweep].items():
            vectors, errors = ([point[name] for point in points] for name in ("vectors", "error"))
            axes.plot(vectors, errors, style, markersize=4, label=f"{title}: {_NAMES[key]}")
    axes.set(xlabel="stored vectors", ylabel="test views wrong (%)", xscale="log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FormatStrFormatter("%d"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
