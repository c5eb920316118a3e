import numpy as np
import pytest

from visual_memory_ros.features.extractor import Extractor
from visual_memory_ros.features.stage import FIRST, LONGEST, TrackFeatures
from visual_memory_ros.profiles import PAPER


def figure(left=40, side=80, colour=(200, 60, 30), spot=False):
    crop, mask = np.zeros((192, 192, 3), np.uint8), np.zeros((192, 192), bool)
    mask[50 : 50 + side, left : left + side] = True
    crop[mask] = colour
    if spot:
        crop[70:76, left + 20 : left + 26] = 255
    return crop, mask


@pytest.fixture
def stage():
    """In the midst of track 1."""
    stage = TrackFeatures(Extractor(PAPER))
    for _ in range(FIRST - 1):
        stage.process(1, *figure())
    return stage


def test_the_first_frames_of_a_track_each_get_their_own_vector(stage):
    stage.process(2, *figure())
    spotted = figure(spot=True)
    assert np.array_equal(stage.process(2, *spotted), stage.extractor.extract(*spotted))


def test_an_object_that_only_moves_or_comes_nearer_keeps_its_vector(stage):
    first = stage.process(1, *figure())
    assert stage.process(1, *figure(left=70, side=100)) is first


@pytest.mark.parametrize(
    ("track_id", "view"), [(1, figure(colour=(30, 60, 200))), (2, figure(spot=True))]
)
def test_another_look_or_another_track_gets_its_own_vector(stage, track_id, view):
    first = stage.process(1, *figure())
    vector = stage.process(track_id, *view)
    assert np.array_equal(vector, stage.extractor.extract(*view))
    assert not np.array_equal(vector, first)


def test_a_small_detail_is_seen_within_a_few_frames(stage):
    stage.process(1, *figure())
    vectors = [stage.process(1, *figure(spot=True)) for _ in range(LONGEST)]
    assert np.array_equal(vectors[-1], stage.extractor.extract(*figure(spot=True)))


def test_a_late_frame_leaves_a_slight_change_to_the_next_but_not_a_great_one(stage):
    first, slightly = stage.process(1, *figure()), figure(colour=(175, 85, 55))
    assert stage.process(1, *slightly, is_late=True) is first
    second = stage.process(1, *slightly, is_late=True)
    assert np.array_equal(second, stage.extractor.extract(*slightly))
    assert stage.process(1, *figure(colour=(30, 60, 200)), is_late=True) is not second
