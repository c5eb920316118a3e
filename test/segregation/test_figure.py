import cv2
import numpy as np
import pytest

from visual_memory_ros import VisualMemoryError
from visual_memory_ros.evaluation.segregation import read_crops, spoil
from visual_memory_ros.morphology import overlap
from visual_memory_ros.segregation import segregate


def cross(size=(144, 144)):
    """A two-coloured figure with thin limbs, on clutter."""
    rng = np.random.default_rng(0)
    ground = cv2.resize(rng.integers(60, 150, (12, 12, 3), np.uint8), (144, 144))
    truth = np.zeros((144, 144), np.uint8)
    cv2.circle(truth, (72, 72), 36, 1, -1)
    truth[66:78, 20:124] = 1
    paint = np.where(
        np.indices((144, 144, 3))[0] < 70, np.uint8([20, 30, 220]), np.uint8([230] * 3)
    )
    image, rough = np.where(truth[..., None], paint, ground), spoil(truth > 0, rng)
    return cv2.resize(image, size), *(
        cv2.resize(m * np.uint8(255), size) > 127 for m in (truth, rough)
    )


@pytest.mark.parametrize("size", [(144, 144), (64, 48), (700, 300), (3000, 2000)])
def test_a_spoilt_hypothesis_is_mended_at_any_size(size):
    image, truth, rough = cross(size)
    mask = segregate(image, rough)
    assert mask.dtype == np.bool_
    assert overlap(rough, truth) < 0.7 < 0.92 < overlap(mask, truth)


def test_a_small_figure_in_a_large_image_keeps_its_detail():
    image, truth, rough = cross()
    image = np.pad(image, ((900, 40), (500, 700), (0, 0)), "edge")
    truth, rough = (np.pad(mask, ((900, 40), (500, 700))) for mask in (truth, rough))
    assert overlap(segregate(image, rough), truth) > 0.92


def test_a_true_hypothesis_is_not_made_worse():
    image, truth, _ = cross()
    assert overlap(segregate(image, truth), truth) > 0.98


def test_the_result_repeats_and_the_input_is_untouched():
    image, _, rough = cross()
    flipped = segregate(image[::-1], rough[::-1].astype(np.uint8) * 255)
    assert np.array_equal(flipped, segregate(image[::-1].copy(), rough[::-1].copy()))
    assert np.array_equal(image, cross()[0]) and np.array_equal(rough, cross()[2])


@pytest.mark.parametrize("value", [False, True])
def test_nothing_and_everything_come_back_as_they_are(value):
    assert (segregate(cross()[0], np.full((144, 144), value)) == value).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (1, 900), (900, 3), (9, 9), (300, 200)])
@pytest.mark.parametrize("share", [0.0, 0.02, 0.5, 0.98, 1.0])
@pytest.mark.parametrize("contrast", [1, 256])
def test_specks_and_slivers_give_a_mask(shape, share, contrast):
    rng = np.random.default_rng(0)
    hypothesis = rng.random(shape) < share
    hypothesis.flat[0], hypothesis.flat[-1] = True, False
    mask = segregate(rng.integers(0, contrast, (*shape, 3), np.uint8), hypothesis)
    assert mask.shape == shape and mask.any()


@pytest.mark.parametrize(
    ("image", "hypothesis"),
    [
        (np.zeros((8, 8, 3), np.uint8), np.zeros((8, 9), np.bool_)),
        (np.zeros((8, 8, 3), np.uint8), np.zeros((8, 8))),
        (np.zeros((8, 8, 3)), np.zeros((8, 8), np.bool_)),
        (np.zeros((0, 8, 3), np.uint8), np.zeros((0, 8), np.bool_)),
        (None, np.zeros((8, 8), np.bool_)),
    ],
)
def test_wrong_arrays_are_refused_with_the_cure(image, hypothesis):
    with pytest.raises(VisualMemoryError, match="; give"):
        segregate(image, hypothesis)


def test_real_photos(data):
    rng = np.random.default_rng(0)
    crops = list(read_crops(data / "figure_ground")) * 3
    assert np.mean([overlap(segregate(i, spoil(t, rng)), t) for _, i, t in crops]) > 0.92
