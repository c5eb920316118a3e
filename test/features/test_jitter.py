import numpy as np
import pytest
from pictures import view

from visual_memory_ros.features.jitter import RELIT_COPIES, jitter
from visual_memory_ros.features.view import make_view


def copy(original, seed, number=0):
    return jitter(original, np.random.default_rng(seed), number)


@pytest.mark.parametrize("is_masked", [True, False])
def test_copies_follow_the_seed(is_masked):
    image, mask = view(1)
    original = make_view(image, mask if is_masked else None)
    assert np.array_equal(copy(original, 0).image, copy(original, 0).image)
    assert not np.array_equal(copy(original, 0).image, copy(original, 1).image)
    assert (copy(original, 0).mask is not None) == is_masked


def test_a_copy_of_a_plain_object_has_no_dark_rim():
    original = make_view(np.full((90, 90, 3), 120, np.uint8), np.tri(90, dtype=bool))
    for seed in range(10):
        made = copy(original, seed)
        assert np.ptp(made.image[made.mask], axis=0).max() <= 1


def test_only_late_copies_lose_their_print():
    image = np.full((100, 100, 3), 150, np.uint8)
    image[:, ::10] = 0
    assert copy(make_view(image), 0).image[..., 0].std() > 15
    assert copy(make_view(image), 0, RELIT_COPIES).image[..., 0].std() < 1


def test_a_thread_survives():
    original = make_view(np.full((60, 60, 3), 120, np.uint8), np.eye(60, dtype=bool))
    assert all(copy(original, seed).image.any() for seed in range(10))
