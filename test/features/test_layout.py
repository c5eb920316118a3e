import cv2
import numpy as np

from visual_memory_ros.features.layout import EDGES_SIZE, LAYOUT_SIZE, edges, layout
from visual_memory_ros.features.view import make_view


def wedge():
    image = np.zeros((120, 120, 3), np.uint8)
    return cv2.fillPoly(image, [np.array([[10, 110], [110, 110], [30, 20]])], (40, 90, 200))


def test_edges_ignore_a_mirror_and_the_colour_but_not_a_turn():
    image = wedge()
    plain = edges(make_view(image))
    assert plain.shape == (EDGES_SIZE,)
    assert plain @ edges(make_view(image[:, ::-1].copy())) > 0.99
    assert plain @ edges(make_view(image[:, :, ::-1] // 2)) > 0.99
    assert plain @ edges(make_view(image[::-1].copy())) < 0.7


def test_layout_keeps_where_things_are_and_not_how_strong():
    maps = np.random.default_rng(0).normal(size=(112, 10, 10)).astype(np.float32)
    plain = layout(maps)
    assert plain.shape == (LAYOUT_SIZE,)
    assert plain @ layout(3 * maps[:, :, ::-1] + 1) > 0.999
    assert plain @ layout(maps[:, ::-1]) < 0.3


def test_a_blank_view_gives_zeros():
    assert not edges(make_view(np.full((20, 20, 3), 9, np.uint8))).any()
    assert not layout(np.zeros((112, 10, 10), np.float32)).any()
