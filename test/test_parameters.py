from dataclasses import dataclass

import pytest

from visual_memory_ros.parameters import ParameterError, build, convert, declarations, parameter


@dataclass(frozen=True)
class Example:
    reach: float = parameter(0.5, "Metres.", low=0.1, high=2.0)
    count: int = parameter(3, "How many.", low=1)
    eager: bool = parameter(False, "Whether.")
    side: str = parameter("left", "Which.", choices=("left", "right"))
    words: tuple[str, ...] = parameter(("red",), "Some.")
    speeds: tuple[float, ...] = parameter((), "Others.", low=0.0)


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("reach", 1, 1.0),
        ("reach", "1e-1", 0.1),
        ("count", 4.0, 4),
        ("count", "010", 10),
        ("eager", "Yes", True),
        ("eager", "off", False),
        ("words", [], ()),
        ("words", None, ()),
        ("words", ["no", "007"], ("no", "007")),
        ("speeds", [1, 0.5], (1.0, 0.5)),
    ],
)
def test_values_are_taken_as_meant(name, given, meant):
    assert repr(getattr(build(Example, {name: given}), name)) == repr(meant)


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("reach", 3, "reach must be from 0.1 to 2, not 3.0"),
        ("reach", "nan", "reach must be a number"),
        ("reach", "0,5", "reach must be a number"),
        ("reach", True, "reach must be a number"),
        ("reach", [1.0], "reach must be a number"),
        ("count", 2.5, "count must be a whole number"),
        ("count", 0, "count must be at least 1"),
        ("eager", "maybe", "eager must be true or false"),
        ("side", "up", "side must be one of left, right"),
        ("words", [False], "words must be text, not False; put it in quotes"),
        ("words", "red, blue", "words must be a list"),
        ("speeds", [1, -1], "speeds must be at least 0"),
        ("raech", 1, "no parameter 'raech'; did you mean reach"),
    ],
)
def test_other_values_are_refused_by_name(name, given, message):
    with pytest.raises(ParameterError, match=message):
        convert(declarations(Example), {name: given})


def test_building_leaves_other_classes_values_alone():
    assert build(Example, {"count": 5, "of_another_stage": 1}) == Example(count=5)
