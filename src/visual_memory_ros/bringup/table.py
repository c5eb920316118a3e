"""The one table of nodes. It drives the launch files, `visual-memory run`, CMake and the docs."""

from dataclasses import dataclass
from pkgutil import resolve_name

from visual_memory_ros.parameters import Declaration, declarations

PACKAGE = "visual_memory_ros"
NAMESPACE = "/visual_memory"
SINGLE_PROCESS = "single_process"
"""The executable that runs several nodes."""
REFUSED = 2
"""A node's exit status after an error that only the user can mend: respawning would not help."""

_USE_SIM_TIME = Declaration("use_sim_time", bool, False, False, "Takes the time from `/clock`.")


@dataclass(frozen=True)
class NodeKind:
    job: str
    parameter_classes: tuple[str, ...] = ()
    """As text, so that reading the table imports no stage."""
    by_default: bool = True
    essential: bool = True
    """Recognition needs it. When any other node fails for good, the rest go on."""
    niceness: int = 0
    """By how much its work yields the CPU to the frames."""

    @property
    def own_parameters(self) -> dict[str, Declaration]:
        return declarations(*(resolve_name(f"{PACKAGE}.{name}") for name in self.parameter_classes))

    @property
    def parameters(self) -> dict[str, Declaration]:
        return {**self.own_parameters, _USE_SIM_TIME.name: _USE_SIM_TIME}


NODES = {
    "attention": NodeKind(
        "Rectifies, finds depth, and picks and tracks the near object.",
        ("bringup.node_parameters:CameraParameters", "attention.parameters:AttentionParameters"),
    ),
    "segregation": NodeKind(
        "Parts the object from the background and the hand.",
        ("segregation.parameters:SegregationParameters",),
    ),
    "features": NodeKind("Turns a masked view into a feature vector."),
    "short_term_memory": NodeKind(
        "Answers, takes labels, and writes the memory file.",
        (
            "bringup.node_parameters:MemoryNodeParameters",
            "memory.parameters:MemoryParameters",
            "tutor.parameters:TutorParameters",
        ),
    ),
    "long_term_memory": NodeKind(
        "Consolidates lessons in the background, on any host.", niceness=10
    ),
    "search": NodeKind(
        "Finds taught things in the whole image, on request or while someone listens.",
        ("search.parameters:SearchParameters",),
        essential=False,
        niceness=5,
    ),
    "pan_tilt": NodeKind(
        "Keeps the tracked object centred.",
        ("gaze.parameters:HeadParameters", "gaze.parameters:GazeParameters"),
        essential=False,
    ),
    "dashboard": NodeKind(
        "Serves the web page.",
        ("dashboard.parameters:DashboardParameters",),
        by_default=False,
        essential=False,
        niceness=5,
    ),
    "simulator": NodeKind(
        "Stands in for a stereo head and a tutor's hand.",
        ("bringup.node_parameters:SimulatorParameters",),
        by_default=False,
    ),
}
DEFAULT_NODES = tuple(name for name, kind in NODES.items() if kind.by_default)
