from dataclasses import replace

import cv2
import numpy as np
import pytest

from visual_memory_ros.attention.errors import AttentionError
from visual_memory_ros.attention.rectification import Rectifier
from visual_memory_ros.camera.frame import Calibration

K = (400.0, 0, 325, 0, 405, 236, 0, 0, 1)
P = (380.0, 0, 319.5, 0, 0, 380, 239.5, 0, 0, 0, 1, 0)
TURN = np.array([0.01, -0.02, 0.015])
LENSES = {
    "plumb_bob": (-0.3, 0.1, 0.001, -0.002, 0.0),
    "rational_polynomial": (0.4, -0.1, 0.001, 0.0, 0.01, 0.7, -0.05, 0.02),
    "equidistant": (-0.03, 0.02, -0.01, 0.002),
}


def lens(model):
    return Calibration(640, 480, model, LENSES[model], K, tuple(cv2.Rodrigues(TURN)[0].flat), P)


def raw_spot(model, column, row):
    """A blurred spot where the lens shows the rectified pixel."""
    ray = np.array([[[(column - P[2]) / P[0], (row - P[6]) / P[5], 1]]])
    project = (cv2.fisheye if model == "equidistant" else cv2).projectPoints
    x, y = project(ray, -TURN, np.zeros(3), np.reshape(K, (3, 3)), np.array(LENSES[model]))[0].flat
    rows, columns = np.ogrid[:480, :640]
    return (255 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 72)).astype(np.uint8)


def centre(image):
    moments = cv2.moments(image)
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


@pytest.mark.parametrize("model", LENSES)
def test_every_way_of_looking_puts_a_ray_at_its_rectified_pixel(model):
    eye, raw = Rectifier(lens(model), (640, 480)), raw_spot(model, 520, 110)
    window = eye.window(raw, (440, 30, 160, 160), (80, 80))
    depth = eye.depth_overview(cv2.resize(raw, (320, 240)).astype(np.float32))
    assert centre(eye.whole(raw)) == pytest.approx((520, 110), abs=0.3)
    assert 2 * centre(window) + 0.5 == pytest.approx((80, 80), abs=0.3)
    assert 4 * centre(eye.overview(raw)) + 1.5 == pytest.approx((520, 110), abs=0.5)
    assert 4 * centre(depth) + 1.5 == pytest.approx((520, 110), abs=1)


def test_a_rectified_image_is_not_rectified_again():
    ideal = replace(lens("plumb_bob"), d=(), r=tuple(np.eye(3).flat), k=P[:3] + P[4:7] + P[8:11])
    image = np.zeros((480, 640, 3), np.uint8)
    assert Rectifier(ideal, (640, 480)).whole(image) is image


def test_a_calibration_serves_a_scaled_image_but_not_another_shape():
    half = cv2.resize(raw_spot("plumb_bob", 520, 110), (320, 240))
    rectified = Rectifier(lens("plumb_bob"), (320, 240)).whole(half)
    assert 2 * centre(rectified) + 0.5 == pytest.approx((520, 110), abs=0.5)
    with pytest.raises(AttentionError, match="calibration is for 640x480"):
        Rectifier(lens("plumb_bob"), (1280, 720))


def test_an_unknown_lens_model_is_refused_by_name():
    with pytest.raises(AttentionError, match="double_sphere"):
        Rectifier(replace(lens("plumb_bob"), distortion_model="double_sphere"), (640, 480))
