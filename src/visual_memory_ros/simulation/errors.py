from visual_memory_ros.errors import VisualMemoryError


class SimulationError(VisualMemoryError):
    """A scene or a recording that cannot be made from what was given."""
