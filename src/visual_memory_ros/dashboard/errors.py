from visual_memory_ros.errors import VisualMemoryError


class DashboardError(VisualMemoryError):
    """Settings with which the page cannot be served safely, or a malformed request."""
