"""Teach a robot objects and categories by showing them."""

from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from visual_memory_ros.errors import VisualMemoryError
    from visual_memory_ros.memory.answer import Answer
    from visual_memory_ros.visual_memory import VisualMemory

# In a checkout, `make install` keeps the generated `msg`, `srv` and `action` apart, in `.venv`.
__path__ = extend_path(__path__, __name__)

__all__ = ["Answer", "VisualMemory", "VisualMemoryError"]

_HOMES = {"Answer": "memory.answer", "VisualMemory": "visual_memory", "VisualMemoryError": "errors"}


def __getattr__(name: str) -> Any:
    # Lazy, so that a node or `--help` loads only what it needs.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
