"""What is spared between key frames, and that each frame still gets its own result."""

from dataclasses import replace

import numpy as np
import pytest
from showings import PERIOD, film, frames_the_object, moments, nothing, showing, targets

from visual_memory_ros.attention.held import detection
from visual_memory_ros.attention.key_frames.motion import Motion
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.attention.target import in_image
from visual_memory_ros.morphology import overlap
from visual_memory_ros.segregation.stage import Segregation
from visual_memory_ros.simulation.simulator import true_mask


@pytest.fixture
def network_runs(monkeypatch):
    runs, segment = [], detection.segment
    monkeypatch.setattr(detection, "segment", lambda *given: runs.append(1) or segment(*given))
    return runs


def restamped(frames):
    return [replace(frame, stamp=(1 + n) * PERIOD) for n, frame in enumerate(frames)]


def test_a_still_room_is_searched_once_and_an_object_is_found_in_its_first_frame(network_runs):
    scene = showing().at(0)
    *noisy, shown = film([nothing()] * 3 + [scene])
    *empty, last = restamped([*noisy * 12, shown])
    attention = Attention()
    assert not any(attention.process(frame).target for frame in empty)
    assert len(network_runs) == 1
    assert frames_the_object(attention.process(last).target, true_mask(scene))


def test_a_moving_object_gets_each_frames_own_mask_from_few_runs_of_the_network(network_runs):
    scenes, segregation = moments(showing(speed=0.25), 12), Segregation()
    found = targets(film(scenes))
    assert len(network_runs) <= 7
    for target, scene in zip(found, scenes, strict=True):
        mask = in_image(segregation.process(target).mask, target.roi, (640, 480))
        assert overlap(mask, true_mask(scene)) > 0.85
        assert frames_the_object(target, true_mask(scene))
    assert overlap(true_mask(scenes[2]), true_mask(scenes[4])) < 0.7, "an old mask must not do"


def test_the_distance_follows_an_object_that_comes_nearer_in_every_frame():
    scenes = [showing(distance=0.8 - 0.02 * n, turn_rate=0.5).at(n / 15) for n in range(10)]
    depths = [target.position[2] for target in targets(film(scenes))]
    assert depths == pytest.approx([scene.position[2] - 0.03 for scene in scenes], abs=0.03)


def test_a_robot_mask_that_moves_over_the_object_counts_at_once():
    frames, attention = restamped([next(film([showing().at(0)]))] * 4), Attention()
    before = [attention.process(frame).target for frame in frames[:3]][-1]
    attention.robot_mask = np.zeros((480, 640), bool)
    attention.robot_mask[:, : before.roi[0] + before.roi[2] // 2] = True
    after = attention.process(frames[3]).target
    thing = in_image(after.hypothesis > 127, after.roi, (640, 480))
    assert thing.any() and not (thing & attention.robot_mask).any()


def test_what_a_swift_turn_of_the_head_brings_into_view_has_not_been_put_down():
    standing = showing(hand=None, near="table", seed=1).at(0)
    pans = [0.8 - 0.1 * step for step in range(9)]
    frames = [replace(f, stamp=f.stamp // 2) for f in film([standing] * 9, "rgbd", pans=pans)]
    assert targets(frames) == [None] * 9


def test_only_a_sudden_change_outside_the_objects_window_is_a_jump_of_the_view():
    room, window = next(film([nothing()])).image, (200, 140, 200, 200)
    swapped = room.copy()
    swapped[150:330, 210:390] = 0

    def has_jumped(*images):
        motion = Motion()
        for image in images:
            motion.watch(image, window)
        return motion.has_jumped

    assert has_jumped(room, room, np.roll(room, 30, axis=1))
    assert not has_jumped(room, room, swapped)
    assert not has_jumped(*(np.roll(room, 30 * step, axis=1) for step in range(6)))
