import cv2
import numpy as np
import pytest

from visual_memory_ros.attention.matching import match


def texture(seed):
    noise = np.random.default_rng(seed).integers(0, 256, (90, 150), np.uint8)
    return cv2.GaussianBlur(noise, (0, 0), 1)


def test_disparity_is_found_to_a_fraction_of_a_pixel():
    left = texture(0)
    right = cv2.warpAffine(left, np.array([[1, 0, -7.4], [0, 1, 0]]), (150, 90))
    assert np.nanmedian(match(left, right, 20)) == pytest.approx(7.4, abs=0.15)


def test_an_object_does_not_spread_over_a_plain_wall():
    left, right = np.full((2, 90, 150), 220, np.uint8)
    for row in (5, 80):  # Some marks, without which the wall has no depth at all.
        left[row : row + 5], right[row : row + 5] = texture(row)[:5], texture(row)[:5]
    left[25:65, 70:110] = right[25:65, 55:95] = texture(1)[:40, :40]
    near = match(left, right, 24) > 12
    assert near[27:63, 72:108].mean() > 0.95
    assert near.sum() < 1.15 * 40 * 40


@pytest.mark.parametrize(
    ("scene", "names", "scale"),
    [
        ("Cones", ("im2", "im6", "disp2"), 4),
        ("Teddy", ("im2", "im6", "disp2"), 4),
        ("Art", ("view1", "view5", "disp1"), 3),
        ("Dolls", ("view1", "view5", "disp1"), 3),
    ],
)
def test_middlebury_is_matched_as_well_as_by_opencv(data, scene, names, scale):
    left, right, truth = (
        cv2.imread(str(data / "middlebury" / scene / f"{n}.png"), 0) for n in names
    )
    known = truth > 0
    known[:, :80] = False  # OpenCV gives nothing there.
    sgbm = cv2.StereoSGBM.create(
        0, 80, 5, 200, 800, 1, 0, 10, 100, 2, cv2.STEREO_SGBM_MODE_SGBM_3WAY
    )
    theirs = sgbm.compute(left, right) / 16
    ours, theirs = (
        np.abs(disparity - truth / scale)[known]
        for disparity in (match(left, right, 80), np.where(theirs < 0, np.nan, theirs))
    )
    assert np.mean(ours > 1) < np.mean(theirs > 1) + 0.005
    assert np.mean(ours <= 1) > np.mean(theirs <= 1) - 0.025
