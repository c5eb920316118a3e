"""What attention refuses."""

from visual_memory_ros.errors import VisualMemoryError


class AttentionError(VisualMemoryError):
    """The camera, its calibration or the settings leave no way to find an object."""
