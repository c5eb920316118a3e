import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from visual_memory_ros.cli.main import main


def evaluate(folder):
    return CliRunner().invoke(
        main, ["evaluate", "segregation", str(folder), "--out", folder / "out"]
    )


def test_the_command_scores_each_photo_beside_grabcut(tmp_path):
    ground = np.random.default_rng(0).integers(0, 120, (200, 260, 3), np.uint8)
    truth = cv2.circle(np.zeros((200, 260), np.uint8), (120, 100), 55, 255, -1)
    cv2.imwrite(
        str(tmp_path / "ball.png"), np.where(truth[..., None], np.uint8([0, 200, 250]), ground)
    )
    cv2.imwrite(str(tmp_path / "ball.mask.png"), truth)
    result = evaluate(tmp_path)
    assert result.exit_code == 0, result.output
    overlap = json.loads((tmp_path / "out" / "results.json").read_text())["photos"]["ball.png"]
    assert overlap["hypothesis"] < 0.8 < 0.95 < min(overlap["grabcut"], overlap["segregate"])
    assert cv2.imread(str(tmp_path / "out" / "segregation.png")).std() > 0


@pytest.mark.parametrize(
    "mask", [None, np.zeros((20, 20), np.uint8), np.full((9, 9), 255, np.uint8)]
)
def test_a_missing_or_useless_mask_is_named(tmp_path, mask):
    cv2.imwrite(str(tmp_path / "ball.png"), np.zeros((20, 20, 3), np.uint8))
    if mask is not None:
        cv2.imwrite(str(tmp_path / "ball.mask.png"), mask)
    result = evaluate(tmp_path)
    assert result.exit_code == 1 and "mask" in result.output
