"""What can be wrong with camera input."""

from visual_memory_ros.errors import VisualMemoryError


class CameraError(VisualMemoryError):
    """An image, a calibration or a choice of topics that cannot be used."""


class BagError(VisualMemoryError):
    """A bag that cannot be read."""


class PhotoError(VisualMemoryError):
    """A photo or a folder of photos that cannot be read."""


def one_line(error: BaseException) -> str:
    """Another library's complaint, fit to be quoted in one of ours."""
    return " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
