import cv2
import numpy as np
import pytest

from visual_memory_ros.features.parts import dense_sift, part_responses

EVERYWHERE = np.ones((144, 144), bool)


def cross_at(x, y):
    grey = np.zeros((144, 144), np.uint8)
    cv2.drawMarker(grey, (x, y), 255, cv2.MARKER_CROSS, 20, 3)
    return grey.astype(np.float32) / 255


def around(x, y):
    mask = ~EVERYWHERE
    mask[y : y + 2, x : x + 2] = True
    return mask


def test_a_part_is_found_wherever_it_lies_and_however_faint():
    detector = dense_sift(cross_at(40, 40), around(40, 40))
    disc = cv2.circle(np.zeros((144, 144), np.float32), (70, 70), 40, 1, -1)
    assert detector.shape == (1, 128)
    assert part_responses(dense_sift(cross_at(101, 87) / 3, EVERYWHERE), detector) > 0.95
    assert part_responses(dense_sift(disc, EVERYWHERE), detector) < 0.7


def test_descriptors_agree_with_opencvs_sift():
    noise = np.random.default_rng(0).random((144, 144), np.float32)
    grey = cv2.normalize(cv2.GaussianBlur(noise, None, 4), None, 0, 1, cv2.NORM_MINMAX)
    # OpenCV's cells are 1.5 keypoint sizes wide, and its angles run anticlockwise.
    point = cv2.KeyPoint(70.5, 60.5, 8 / 1.5, 0)
    theirs = cv2.SIFT_create().compute(np.uint8(grey * 255), [point])[1].reshape(16, 8)
    theirs = theirs[:, -np.arange(8)].ravel()
    assert dense_sift(grey, around(70, 60))[0] @ theirs / np.linalg.norm(theirs) > 0.95


def test_descriptors_have_unit_length():
    lengths = np.linalg.norm(dense_sift(cross_at(3, 140), EVERYWHERE), axis=1)
    assert len(lengths) > 0
    assert lengths == pytest.approx(1, abs=1e-4)


def test_flat_and_background_windows_give_no_response():
    detectors = np.eye(128, dtype=np.float32)
    flat = np.full((144, 144), 0.5, np.float32)
    assert not part_responses(dense_sift(flat, EVERYWHERE), detectors).any()
    assert not part_responses(dense_sift(cross_at(40, 40), around(110, 110)), detectors).any()
