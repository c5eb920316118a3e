import cv2
import numpy as np
import pytest

from visual_memory_ros.simulation.errors import SimulationError
from visual_memory_ros.simulation.hand import Hand
from visual_memory_ros.simulation.light import Light
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.things import KINDS, Pose, coloured_solid, solid


def view(thing, **options):
    return portrait(thing, np.random.default_rng(0), **{"pose": Pose(), "light": Light()} | options)


def test_a_seed_always_gives_the_same_object():
    assert np.array_equal(view(solid(7))[0], view(solid(7))[0])


def test_no_two_objects_look_alike():
    views = np.array([view(solid(seed), side=24)[0].ravel() for seed in range(300)], np.float32)
    for index in range(1, len(views)):
        assert np.abs(views[:index] - views[index]).mean(axis=1).min() > 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_whole_from_every_side_and_varies(kind):
    for turn in np.arange(0, 6, 0.75):
        _, mask = view(coloured_solid("red", kind), pose=Pose(turn))
        assert mask.mean() > 0.06
        assert mask.sum() == mask[2:-2, 2:-2].sum()
    first, second = (view(coloured_solid("red", kind, seed))[0] for seed in (0, 1))
    assert cv2.absdiff(first, second).mean() > 1


@pytest.mark.parametrize(
    ("word", "hue"), [("red", 0), ("yellow", 55), ("green", 125), ("blue", 220)]
)
def test_colour_words_mean_their_hue(word, hue):
    for kind in KINDS:
        image, mask = view(coloured_solid(word, kind, 3))
        hues = 2.0 * cv2.cvtColor(image, cv2.COLOR_BGR2HSV)[mask, 0]
        assert np.median(np.abs((hues - hue + 180) % 360 - 180)) < 25


def test_an_unknown_word_is_refused_with_the_known_ones():
    with pytest.raises(SimulationError, match=r"'teapot'.*cup, bottle"):
        coloured_solid("red", "teapot")


@pytest.mark.parametrize("pinch", [False, True])
@pytest.mark.parametrize("angle", [0.0, 1.0, 2.2, 4.7])
def test_fingers_hide_a_part_of_the_object_and_stay_out_of_the_mask(angle, pinch):
    ball = coloured_solid("blue", "ball", 1)
    _, whole = view(ball)
    image, mask = view(ball, hand=Hand(glove=(0, 0, 255), angle=angle, pinch=pinch))
    assert 0.7 < mask.sum() / whole.sum() < 0.99
    red = image[..., 2].astype(int) - image[..., 0] > 60
    assert red[whole & ~mask].mean() > 0.8
    assert red[mask].mean() < 0.005


def test_light_tints_the_object():
    thing = coloured_solid("white", "ball")
    image, mask = view(thing, light=Light(gains=(0.5, 0.75, 1.0)))
    blue, _, red = image[mask].mean(axis=0)
    assert blue / red == pytest.approx(0.5, abs=0.05)
