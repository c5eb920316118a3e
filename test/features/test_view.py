import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visual_memory_ros.features.view import MAX_IMAGE_SIDE, VIEW_SIDE, ImageError, make_view

IMAGE = np.full((40, 60, 3), 200, np.uint8)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.integers(8, 700), st.integers(8, 700), st.sampled_from([0, 1e-4, 0.02, 0.6, None]))
def test_a_view_is_bounded_and_the_view_of_itself(height, width, density):
    rng = np.random.default_rng(height * width)
    image, mask = rng.integers(1, 256, (height, width, 3), np.uint8), None
    if density is not None:
        mask = rng.random((height, width)) < density
        mask[rng.integers(height), rng.integers(width)] = True
    view = make_view(image, mask)
    again = make_view(view.image, view.mask)
    assert max(view.image.shape) <= VIEW_SIDE
    assert np.array_equal(again.image, view.image)
    assert np.array_equal(again.mask, view.mask)
    assert view.mask is None or not view.image[~view.mask].any()


def test_shrinking_keeps_the_background_out_of_the_outline():
    rows, columns = np.ogrid[-450:450, -450:450]
    disc = rows**2 + columns**2 < 400**2
    view = make_view(np.where(disc[..., None], (200, 90, 0), (0, 0, 255)).astype(np.uint8), disc)
    assert np.abs(view.image[view.mask] - np.array([200, 90, 0])).max() <= 2


def test_a_mask_of_0_and_255_is_the_boolean_one():
    mask = np.tri(40, 60, dtype=bool)
    assert np.array_equal(make_view(IMAGE, mask * np.uint8(255)).mask, make_view(IMAGE, mask).mask)


def test_a_view_does_not_change_with_the_callers_buffer():
    image = IMAGE.copy()
    view = make_view(image)
    image[:] = 0
    assert np.array_equal(view.image, IMAGE)


@pytest.mark.parametrize(
    ("image", "mask", "cause"),
    [
        (None, None, "NoneType"),
        (IMAGE[..., 0], None, "shape"),
        (IMAGE / 255, None, "float64"),
        (IMAGE[:2], None, "60x2"),
        (np.broadcast_to(np.uint8(0), (9, MAX_IMAGE_SIDE + 1, 3)), None, "sides of"),
        (IMAGE, np.ones((4, 6), bool), "mask has shape"),
        (IMAGE, np.zeros((40, 60), bool), "empty"),
        (IMAGE, np.ones((40, 60)), "booleans"),
    ],
)
def test_bad_input_is_named(image, mask, cause):
    with pytest.raises(ImageError, match=cause):
        make_view(image, mask)
