from dataclasses import replace

import cv2
import numpy as np
import pytest
from cameras import textured
from showings import FACING, PERIOD, film, moments, nothing, showing, targets, track_ids

from visual_memory_ros.attention.held.detection import Detection
from visual_memory_ros.attention.patch import Patch
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.attention.tracking import Tracker
from visual_memory_ros.simulation.hand import Hand

any_camera = pytest.mark.parametrize("camera", ["stereo", "rgbd", "webcam"])


def test_each_showing_has_one_id_and_a_lost_frame_does_not_end_it():
    first = moments(showing(kind="horse", turn_rate=3), 12)
    scenes = [*first[:6], nothing(), *first[7:], *[nothing()] * 5, *first[:2]]
    assert track_ids(film(scenes)) == [1] * 6 + [0] + [1] * 5 + [0] * 5 + [2] * 2


@any_camera
@pytest.mark.parametrize("other", [("yellow", "can"), ("blue", "duck")])
def test_a_swap_with_no_gap_is_in_doubt_until_its_third_frame(camera, other):
    scenes = [*moments(showing("blue"), 5), *moments(showing(*other), 9)[5:]]
    found = [(target.track_id, target.in_doubt) for target in targets(film(scenes, camera))]
    assert found == [(1, False)] * 5 + [(1, True)] * 2 + [(2, False)] * 2


def test_one_odd_frame_is_in_doubt_and_ends_nothing():
    scenes = moments(showing("blue"), 9)
    scenes[5] = moments(showing("yellow"), 6)[5]
    found = targets(film(scenes))
    assert {target.track_id for target in found} == {1}
    assert [index for index, target in enumerate(found) if target.in_doubt] == [5]


def test_a_swap_with_a_gap_of_five_frames_at_30_hz_is_caught():
    scenes = [*moments(showing(), 4), *[nothing()] * 5, *moments(showing(), 2)]
    frames = [replace(frame, stamp=frame.stamp // 2) for frame in film(scenes)]
    assert track_ids(frames)[-2:] == [2, 2]


def test_a_track_is_kept_while_the_hand_hides_its_object():
    scenes = moments(showing(hand=FACING, turn_rate=0.5), 16)
    scenes[5:13] = [replace(scene, thing=()) for scene in scenes[5:13]]
    attention = Attention()
    results = [attention.process(frame) for frame in film(scenes)]
    assert (results[12].target, results[12].hidden_track_id) == (None, 1)
    assert results[-1].target.track_id == 1


def test_a_change_of_hand_keeps_the_track():
    other = Hand(skin=(42, 58, 92), angle=2.6, pinch=True)
    scenes = [*moments(showing(), 5), *moments(showing(hand=other), 10)[5:]]
    assert track_ids(film(scenes)) == [1] * 10


@pytest.mark.parametrize("gains", [(0.6, 0.6, 0.6), (1.4, 1.4, 1.4), (1.25, 1, 0.75)])
def test_a_step_of_exposure_or_white_balance_keeps_the_track(gains):
    frames = list(film(moments(showing(), 10), "webcam"))
    frames[5:] = [replace(f, image=cv2.transform(f.image, np.diag(gains))) for f in frames[5:]]
    assert track_ids(frames) == [1] * 10


def test_frames_without_depth_keep_the_track():
    frames = list(film(moments(showing(), 10), "rgbd"))
    for frame in frames[3:8]:
        frame.depth[:] = np.nan
    assert track_ids(frames) == [1] * 10


@pytest.mark.parametrize("jump", [-10, 100])
def test_a_jump_of_the_clock_restarts_the_track(jump):
    frames = list(film(moments(showing(), 4)))
    frames[2:] = [replace(frame, stamp=frame.stamp + jump * PERIOD) for frame in frames[2:]]
    assert track_ids(frames) == [1, 1, 2, 2]


def test_ids_start_where_they_are_told_to():
    assert Attention(first_track_id=70).process(next(film([showing().at(0)]))).target.track_id == 70


@pytest.mark.parametrize(("channels", "next_id"), [([0, 1, 2], 1), ([1, 1, 1], 2)])
def test_in_grey_no_track_outlasts_an_empty_scene_though_a_person_seems_there(channels, next_id):
    plane, gains = np.ones((16, 16), np.float32), np.ones(3, np.float32)
    thing, texture = Patch(plane, (0, 0, 64, 48)), np.ones((4, 8, 8), np.float32)
    alike = Detection(textured()[..., channels].copy(), thing, 0 * plane, texture, 1.0, np.nan)
    tracker = Tracker(first_id=1)
    tracker.follow(alike, 0.0, gains)
    for frame in range(1, 6):
        tracker.miss(frame / 30, covered=True)
    assert tracker.follow(alike, 0.2, gains).track_id == next_id


def test_a_thing_of_the_same_colour_is_another_after_one_that_turned_fast_was_hidden():
    first = moments(showing("red", "horse", FACING, turn_rate=4), 17)
    hidden = [replace(scene, thing=()) for scene in first[12:]]
    second = moments(showing("red", "cup", FACING), 21)[17:]
    assert track_ids(film([*first[:12], *hidden, *second]))[-1] == 2
