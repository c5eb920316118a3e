import numpy as np
import pytest

from visual_memory_ros.features.histogram import colour_histogram


def plain(bgr):
    return np.full((4, 4, 3), bgr, np.uint8)


@pytest.mark.parametrize(
    ("bgr", "bins"), [((0, 0, 255), (5, 0, 0)), ((0, 255, 0), (0, 5, 0)), ((255, 0, 0), (0, 0, 5))]
)
def test_a_pure_colour_fills_its_corner(bgr, bins):
    assert colour_histogram(plain(bgr), None).reshape(6, 6, 6)[bins] == pytest.approx(1)


def test_a_step_across_a_bins_border_changes_little():
    below, above = (colour_histogram(plain(grey), None) for grey in (127, 128))
    assert np.abs(below - above).sum() < 0.1
    assert below.sum() == pytest.approx(1)


def test_only_the_foreground_counts():
    image, mask = plain((0, 0, 255)), np.zeros((4, 4), bool)
    assert not colour_histogram(image, mask).any()
    image[0], mask[0] = (10, 200, 90), True
    expected = colour_histogram(plain((10, 200, 90)), None)
    np.testing.assert_allclose(colour_histogram(image, mask), expected, atol=1e-6)
