from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from showings import calibration_with, film, frames_the_object, showing, targets

from visual_memory_ros.attention.depth.source import DepthSource
from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.simulator import true_mask


@cache
def pair():
    return next(film([showing().at(0)]))


def target_of(**changes):
    return targets([replace(pair(), **changes)])[0]


def shifted(image, right, down=0):
    move = np.array([[1.0, 0, right], [0, 1, down]])
    return cv2.warpAffine(image, move, (640, 480), borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("seed", range(3))
def test_a_head_with_real_lenses_finds_the_objects_place(seed):
    scene = showing(distance=0.5 + 0.1 * seed).at(0)
    [target] = targets(film([scene], head=Head.random(np.random.default_rng(seed))))
    assert frames_the_object(target, true_mask(scene))
    # What is seen is the surface, some centimetres before the centre.
    assert target.position == pytest.approx(scene.position - (0, 0, 0.03), abs=0.035)


@pytest.mark.parametrize(("left", "right"), [(0, -1), (1, 0), (-1, 0), (1, 1)])
def test_the_baseline_may_be_on_either_camera_with_either_sign(left, right):
    offset = pair().right_calibration.p[3]
    target = target_of(
        calibration=calibration_with(pair().calibration, p3=left * offset),
        right_calibration=calibration_with(pair().right_calibration, p3=right * offset),
    )
    assert target.position == target_of().position


def test_swapped_eyes_give_the_right_depth():
    target = target_of(
        image=cv2.cvtColor(pair().right, cv2.COLOR_GRAY2BGR),
        right=cv2.cvtColor(pair().image, cv2.COLOR_BGR2GRAY),
    )
    assert target.position[2] == pytest.approx(target_of().position[2], abs=0.02)


def test_principal_points_that_differ_give_the_right_depth():
    cx = pair().right_calibration.k[2] - 24
    moved = calibration_with(pair().right_calibration, k2=cx, p2=cx)
    target = target_of(right=shifted(pair().right, -24), right_calibration=moved)
    assert target.position == pytest.approx(target_of().position, abs=0.01)


def test_eyes_of_unequal_exposure_give_the_same_place():
    target = target_of(right=cv2.convertScaleAbs(pair().right, alpha=0.7))
    assert target.position == pytest.approx(target_of().position, abs=0.01)


def test_a_wide_baseline_gives_the_same_depth():
    rng = np.random.default_rng(0)
    wall, thing = (
        cv2.resize(rng.integers(0, 256, (n, n), np.uint8), (8 * n, 8 * n)) for n in (90, 16)
    )
    left, right = wall[:480, :640].copy(), wall[:480, 40:680].copy()
    left[170:298, 300:428] = right[170:298, 80:208] = thing
    wide = calibration_with(pair().right_calibration, p3=-220 * 0.6)
    frame = replace(pair(), image=cv2.merge([left] * 3), right=right, right_calibration=wide)
    eye = Rectifier(frame.calibration, (640, 480))
    metres = DepthSource(eye, 0.25).depth(frame, eye.overview(frame.image)).metres
    assert np.nanmedian(metres[46:70, 79:103]) == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize(
    ("entries", "cure"),
    [
        ({"p3": 0.0}, "baseline is zero"),
        ({"p3": -39375.0}, "not millimetres"),
        ({"k0": 0.0, "k4": 0.0}, "camera not calibrated"),
    ],
)
def test_a_calibration_that_gives_no_depth_is_named(entries, cure):
    with pytest.raises(AttentionError, match=cure):
        target_of(right_calibration=calibration_with(pair().right_calibration, **entries))


def test_rows_that_do_not_line_up_are_named():
    with pytest.raises(AttentionError, match="don't line up"):
        target_of(right=shifted(pair().right, 0, down=14))


@pytest.mark.parametrize("swapped", [False, True])
def test_matching_around_a_window_gives_the_depth_that_the_whole_has_there(swapped):
    frame = pair()
    if swapped:
        left, right = cv2.cvtColor(frame.right, cv2.COLOR_GRAY2BGR), frame.image[..., 1].copy()
        frame = replace(frame, image=left, right=right)
    eye = Rectifier(frame.calibration, (640, 480))
    source, overview = DepthSource(eye, 0.25), eye.overview(frame.image)
    whole = source.depth(frame, overview).metres
    part = source.depth(frame, overview, (200, 140, 240, 200)).metres
    inside = np.s_[35:85, 50:110]
    assert np.isclose(part[inside], whole[inside], rtol=0.05, equal_nan=True).mean() > 0.9
    assert np.isnan(part[:25]).all()
