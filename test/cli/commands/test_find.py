import csv
import json

import cv2
import numpy as np
import pictures
import pytest
from click.testing import CliRunner
from tables import INTRINSICS, table

from visual_memory_ros import VisualMemory
from visual_memory_ros.cli.main import main


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    file = tmp_path_factory.mktemp("find") / "memory.db"
    with VisualMemory(file) as memory:
        pictures.teach(memory, 0, '杯子 "box"', count=8)
        pictures.teach(memory, 1, "racer", count=8)
    return file


@pytest.fixture
def find(memory, tmp_path):
    laid = table(0, 3)
    cv2.imwrite(str(tmp_path / "table.png"), laid.image)
    cv2.imwrite(str(tmp_path / "table.depth.png"), np.nan_to_num(1000 * laid.depth).astype("u2"))

    def find(*options, status=0):
        words = ["find", tmp_path, "--memory", memory, *options]
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return find


def test_lines_json_and_a_picture(find, tmp_path):
    lines = find("--intrinsics", *INTRINSICS, "--out", tmp_path).stdout.splitlines()
    [(_, name, _, _, *numbers)] = csv.reader(lines, csv.excel_tab)
    box, centre = numbers[:4], numbers[4:]
    assert name == '杯子 "box"'
    assert np.allclose(np.array(centre, float), table(0, 3).centres[0], atol=0.02)
    picture = cv2.imread(str(tmp_path / "table.found.jpg"))
    assert np.count_nonzero(cv2.absdiff(picture, table(0, 3).image).max(axis=2) > 60) > 1000

    (tmp_path / "table.json").write_text(json.dumps({"k": INTRINSICS}))
    [found] = json.loads(find("--json").stdout)["found"]
    assert found["box"] == list(map(int, box)) and len(found["position"]) == 3


def test_not_here_is_an_answer_and_an_unknown_label_is_not(find):
    assert find("--label", "racer").stdout.endswith("\tnot here\n")
    assert "no label 'racr'" in find("--label", "racr", status=1).output


def test_a_link_that_leads_in_a_circle_is_named(memory, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((48, 64, 3), 99, np.uint8))
    (tmp_path / "again").symlink_to(tmp_path)
    result = CliRunner().invoke(main, ["find", str(tmp_path), "--memory", str(memory)])
    assert result.exit_code == 0 and result.output.count("not here") == 1
    assert f"Warning: {tmp_path / 'again'}" in result.output


def test_depth_that_cannot_be_used_is_named(find, tmp_path):
    assert "table.depth.png is not used; give --intrinsics" in find().output
    (tmp_path / "table.json").write_text("{}")
    assert 'needs "k"' in find(status=1).output
    cv2.imwrite(str(tmp_path / "table.depth.png"), np.ones((480, 640), np.uint8))
    assert "16-bit" in find(status=1).output
