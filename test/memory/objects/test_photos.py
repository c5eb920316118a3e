"""Real photos, which the priors have never seen."""

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file

from visual_memory_ros import VisualMemory
from visual_memory_ros.cli.main import main
from visual_memory_ros.memory.objects.prior import FOLDER
from visual_memory_ros.profiles import PROFILES


def coil(data, number, angle):
    return cv2.imread(str(data / "coil100" / f"obj{number}__{angle}.jpg"))


def test_one_photo_is_enough_to_tell_a_like_one_from_others(data):
    room = cv2.imread(str(min((data / "rooms").glob("*.*g"))))
    with VisualMemory() as memory:
        memory.teach(coil(data, 10, 0), name="mug")
        for _ in ("short-term", "long-term"):
            photos = coil(data, 10, 20), coil(data, 6, 0), coil(data, 4, 0), room
            assert [memory.recognize(photo).name for photo in photos] == ["mug", None, None, None]
            memory.consolidate()


def test_objects_learnt_one_by_one_are_named_from_other_sides(data):
    numbers = range(2, 22, 2)
    with VisualMemory() as memory:
        for number in numbers:
            memory.teach([coil(data, number, angle) for angle in (0, 30, 60)], name=str(number))
            memory.consolidate()
        right = [
            memory.recognize(coil(data, number, angle)).best_name == str(number)
            for number in numbers
            for angle in (130, 200, 290)
        ]
    assert np.mean(right) >= 0.9


def test_the_training_command_makes_priors_like_the_shipped_ones(tmp_path):
    result = CliRunner().invoke(main, ["train", "object-priors", str(tmp_path), "--objects", "20"])
    assert result.exit_code == 0, result.output
    for name in PROFILES:
        made, shipped = (load_file(folder / f"{name}.safetensors") for folder in (tmp_path, FOLDER))
        assert made.keys() == shipped.keys()
        assert np.corrcoef(made["centre"], shipped["centre"])[0, 1] > 0.9


@pytest.mark.parametrize(
    ("shown", "names"), [(33, ["goose", "Donald"]), (13, ["Donald", "Donald"])]
)
def test_a_denial_said_of_an_untaught_look_alike_leaves_the_real_one_its_name(data, shown, names):
    with VisualMemory() as memory:
        memory.teach([coil(data, 13, angle) for angle in range(0, 360, 30)], "goose")
        photos = [coil(data, shown, angle) for angle in range(10, 360, 90)]
        memory.teach(photos, "Donald", not_name="goose")
        assert [lesson.labels.name for lesson in memory.lessons()] == names
