"""Finds the files of `config/`, which are installed inside the package."""

from importlib.util import find_spec
from pathlib import Path

from visual_memory_ros.graph.table import PACKAGE
from visual_memory_ros.parameters import ParameterError


def config_folder() -> Path:
    spec = find_spec(f"{PACKAGE}.config")
    if spec is None or not spec.submodule_search_locations:
        raise FileNotFoundError(f"{PACKAGE} is not installed; run `make install`")
    return Path(next(iter(spec.submodule_search_locations)))


def preset_file(name: str) -> Path:
    presets = {path.stem: path for path in sorted(config_folder().glob("presets/*.yaml"))}
    if name not in presets:
        raise ParameterError(f"there is no preset {name!r}; choose from {', '.join(presets)}")
    return presets[name]
