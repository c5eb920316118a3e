"""pip's way into the CMake build that colcon also runs. The metadata is in pyproject.toml."""

import platform
import sys
from tempfile import TemporaryDirectory

import setuptools

PACKAGE = "visual_memory_ros"
# Must agree with the markers on the ROS wheels in pyproject.toml.
HAS_ROS_WHEELS = sys.platform == "linux" and platform.machine() == "x86_64"


def needed_at_run_time(installed: list[str]) -> list[str]:
    """Leaves out C sources, and the generator's empty `__init__.py`, which would replace ours."""
    return [
        name
        for name in installed
        if name.endswith((".so", ".py")) and name != f"src/{PACKAGE}/__init__.py"
    ]


# A build folder that was kept would carry deleted modules into the next wheel.
with TemporaryDirectory() as build_folder:
    packages = setuptools.find_namespace_packages(
        "src", [f"{PACKAGE}*__pycache__"], [f"{PACKAGE}*"]
    )
    settings = {
        "packages": [*packages, f"{PACKAGE}.config", f"{PACKAGE}.config.presets"],
        "package_dir": {"": "src", f"{PACKAGE}.config": "config"},
        "package_data": {"": ["*"]},
        "options": {"build": {"build_base": build_folder}},
    }
    if HAS_ROS_WHEELS:
        import skbuild

        skbuild.setup(cmake_process_manifest_hook=needed_at_run_time, **settings)
    else:
        setuptools.setup(**settings)
