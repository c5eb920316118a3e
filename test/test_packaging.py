"""pip, apt and the lock files each have their own list of dependencies; they must agree."""

import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
MANIFEST = ElementTree.parse(ROOT / "package.xml").getroot()
DEPENDENCIES = {Requirement(line).name: Requirement(line) for line in PROJECT["dependencies"]}
ROSDEP_NAMES = {"opencv-python-headless": "opencv", "pillow": "pil", "pyyaml": "yaml"}


def requirements(name):
    lines = (ROOT / "requirements" / name).read_text().splitlines()
    return [Requirement(text) for line in lines if (text := line.partition("#")[0].strip())]


def test_both_manifests_give_one_version_and_licence():
    assert MANIFEST.findtext("version") == PROJECT["version"]
    assert MANIFEST.findtext("license") == PROJECT["license"]


def test_apt_or_the_jazzy_requirements_supply_every_dependency():
    keys = {item.text for item in MANIFEST if item.tag in ("depend", "exec_depend")}
    from_pip = {item.name: item for item in requirements("jazzy.txt")}
    assert not from_pip.pop("numpy").specifier.contains("2.0")
    for name, dependency in DEPENDENCIES.items():
        if name.startswith("ros-"):
            assert name.removeprefix("ros-").replace("-", "_") in keys
        elif name in from_pip:
            assert from_pip.pop(name).specifier == dependency.specifier
        else:
            assert f"python3-{ROSDEP_NAMES.get(name, name)}" in keys
    assert not from_pip


@pytest.mark.parametrize("lock", ["dev.txt", "oldest.txt"])
def test_locked_versions_lie_in_the_declared_ranges(lock):
    assert "://" not in (ROOT / "requirements" / lock).read_text()
    pins = [pin for pin in requirements(lock) if pin.name in DEPENDENCIES]
    for pin in pins:
        (exactly,) = pin.specifier
        assert DEPENDENCIES[pin.name].specifier.contains(exactly.version), "run `make lock`"
    unlocked = set(DEPENDENCIES) - {pin.name for pin in pins}
    assert all(lock == "oldest.txt" and name.startswith("ros-") for name in unlocked)


def test_no_ros_wheel_is_asked_for_on_arm():
    arm = {"sys_platform": "linux", "platform_machine": "aarch64"}
    wheels = [it for it in (*DEPENDENCIES.values(), *requirements("dev.txt")) if "ros-" in it.name]
    assert wheels
    assert not any(wheel.marker.evaluate(arm) for wheel in wheels)
