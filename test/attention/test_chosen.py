import numpy as np
from tables import table

from benchmarks.finding import box_overlap
from visual_memory_ros.attention.chosen import LONGEST, ChosenThing
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.attention.target import in_image
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.morphology import overlap

PERIOD = 200_000_000


def pointed_at(laid, place):
    x, y, width, height = box = laid.box(place)
    attention = Attention()
    mask = laid.masks[place][y : y + height, x : x + width]
    attention.chosen = ChosenThing(laid.image, box, mask)
    return attention


def targets(attention, images, period=PERIOD):
    frames = (Frame(10**10 + n * period, "eye", image) for n, image in enumerate(images))
    return [attention.process(frame).target for frame in frames]


def test_it_keeps_one_track_while_the_camera_turns_and_never_takes_its_twin():
    laid, shifts = table("red cup", "red cup", 0), range(0, -100, -12)
    seen = targets(pointed_at(laid, 0), [np.roll(laid.image, n, axis=1) for n in shifts])
    assert {target.track_id for target in seen} == {1}
    for target, shift in zip(seen, shifts, strict=True):
        mask = in_image(target.hypothesis > 127, target.roi, (640, 480))
        assert overlap(mask, np.roll(laid.masks[0], shift, axis=1)) > 0.75


def test_it_is_found_after_the_head_has_turned_since_it_was_pointed_out():
    laid = table("red cup", 3, 0)
    [target] = targets(pointed_at(laid, 1), [np.roll(laid.image, 250, axis=1)])
    assert box_overlap(target.roi, np.add(laid.box(1), (250, 0, 0, 0))) > 0.25


def test_the_ground_never_takes_its_place():
    laid = table(0, 3, "red cup")
    attention = pointed_at(laid, 2)
    first, *later = targets(attention, [laid.image] + [table(0, 3).image] * 7)
    assert first and not any(later) and attention.chosen is None


def test_it_is_let_go_in_the_end():
    laid = table(0, 3)
    seen = targets(pointed_at(laid, 0), [laid.image] * 36, period=round(0.9e9))
    assert all(seen[: int(LONGEST)]) and seen[-1] is None


def test_it_is_found_in_its_place_at_the_foot_of_a_wide_image():
    laid = table(0, 3)
    x, y, width, height = laid.box(0)
    top = y + height + 10 - 270
    image, attention = laid.image[top : top + 270].copy(), Attention()
    mask = laid.masks[0][top : top + 270]
    box = x, y - top, width, height
    attention.chosen = ChosenThing(image, box, mask[y - top :][:height, x : x + width])
    [target] = targets(attention, [image])
    assert overlap(in_image(target.hypothesis > 127, target.roi, (640, 270)), mask) > 0.85
