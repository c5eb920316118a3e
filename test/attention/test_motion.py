from dataclasses import replace

import cv2
import numpy as np
from showings import PERIOD, film, frames_the_object, moments, nothing, showing, targets

from visual_memory_ros.simulation.hand import Hand
from visual_memory_ros.simulation.simulator import true_mask


def test_an_object_kept_still_is_held_and_let_go_when_it_leaves():
    scene = showing().at(0)
    frames = list(film([nothing(), *[scene] * 4, nothing()], "webcam"))
    frames[1:5] *= 40
    found = targets(replace(frame, stamp=step * PERIOD) for step, frame in enumerate(frames))
    assert {target.track_id for target in found[1:-1]} == {1}
    assert frames_the_object(found[-2], true_mask(scene))
    assert np.isnan(found[-2].position).all() and np.isfinite(found[-2].bearing).all()
    assert found[-1] is None


def test_a_change_of_light_is_no_object():
    frames = list(film([nothing()] * 4, "webcam"))
    frames[2:] = [
        replace(f, image=cv2.transform(f.image, np.diag([1.5, 1.3, 0.8]))) for f in frames[2:]
    ]
    assert targets(frames) == [None] * 4


def test_a_thing_that_was_there_at_the_start_leaves_no_ghost():
    assert targets(film([showing().at(0)] * 2 + [nothing()] * 5, "webcam"))[-1] is None


def test_a_thing_that_was_there_at_the_start_is_found_once_it_moves():
    scenes = moments(showing(speed=0.15), 20)
    assert frames_the_object(targets(film(scenes, "webcam"))[-1], true_mask(scenes[-1]))


def test_the_background_follows_a_turning_head():
    scenes = [nothing()] * 4 + moments(showing(), 8)
    pans = [0.012 * step for step in range(12)]
    found = targets(film(scenes, "webcam", pans=pans))
    assert found[:4] == [None] * 4
    assert {target.track_id for target in found[4:]} == {1}
    assert frames_the_object(found[-1], true_mask(scenes[-1], pans[-1]))


def test_a_tutor_who_sits_down_with_the_object_becomes_background():
    shown = moments(showing(hand=Hand(facing=True), turn_rate=3), 20)
    body = tuple(mesh for mesh in shown[0].tutor if mesh.points[:, 2].min() > 0.8)
    scenes = [replace(s, tutor=s.tutor[: len(s.tutor) - len(body)] + body) for s in shown]
    assert frames_the_object(
        targets(film([nothing(), *scenes], "webcam"))[-1], true_mask(scenes[-1])
    )


def test_motion_at_the_edge_is_someone_passing():
    frames = list(film([nothing()] * 2, "webcam"))
    frames[1].image[150:330, :70] = (255, 0, 255)
    assert targets(frames) == [None, None]
