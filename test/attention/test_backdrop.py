import cv2
import numpy as np
import pytest

from visual_memory_ros.attention.backdrop import sharpen
from visual_memory_ros.morphology import grow, overlap


@pytest.fixture
def scene():
    noise = np.random.default_rng(0).integers(0, 200, (24, 24, 3), np.uint8)
    empty, truth = cv2.resize(noise, (192, 192)), np.zeros((192, 192), np.bool_)
    truth[60:130, 50:140] = True
    return empty, np.where(truth[..., None], np.uint8([0, 0, 250]), empty), truth


def test_the_empty_view_trims_a_fat_hypothesis_even_in_other_light(scene):
    empty, crop, truth = scene
    assert (
        overlap(sharpen(grow(truth, 7), crop, cv2.convertScaleAbs(empty, alpha=0.8)), truth) > 0.93
    )


def test_it_is_not_used_once_the_camera_has_turned(scene):
    empty, crop, truth = scene
    assert np.array_equal(sharpen(grow(truth, 7), crop, np.roll(empty, 6, axis=1)), grow(truth, 7))


def test_it_is_not_used_if_the_object_was_already_in_it(scene):
    _, crop, truth = scene
    assert np.array_equal(sharpen(grow(truth, 7), crop, crop), grow(truth, 7))
