from dataclasses import replace

import cv2
import numpy as np
import pytest
from showings import film, moments, nothing, showing, targets

from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.attention.target import in_image
from visual_memory_ros.camera.frame import Calibration, Frame
from visual_memory_ros.camera.recording import BagRecording
from visual_memory_ros.morphology import overlap
from visual_memory_ros.segregation.stage import Segregation, SegregationParameters
from visual_memory_ros.simulation.hand import Hand
from visual_memory_ros.simulation.simulator import true_mask

SIZE = 640, 480


def mean_overlap(shown, camera="stereo", *settings):
    """Only a thing on the table comes after an empty view."""
    scenes, segregation = moments(shown, 5), Segregation(*settings)
    found = targets(film([nothing("table")] * (shown.hand is None) + scenes, camera))[-5:]
    masks = [in_image(segregation.process(target).mask, target.roi, SIZE) for target in found]
    return np.mean([overlap(m, true_mask(s)) for m, s in zip(masks, scenes, strict=True)])


HANDS = {
    "light skin": Hand(skin=(190, 208, 245)),
    "dark skin from the left": Hand(skin=(42, 58, 92), angle=2.4),
    "from above": Hand(angle=4.4),
    "long sleeve": Hand(sleeve=(30, 30, 200), bare=0.0),
    "sleeve of the object's colour": Hand(sleeve=(200, 80, 30), angle=2.0),
    "tan sleeve": Hand(skin=(42, 58, 92), sleeve=(120, 160, 200), bare=0.02),
    "glove": Hand(glove=(40, 200, 230)),
    "facing": Hand(facing=True),
}


@pytest.mark.parametrize("hand", HANDS)
def test_the_hand_is_taken_out(hand):
    assert mean_overlap(showing(hand=HANDS[hand])) > 0.87


@pytest.mark.parametrize("camera", ["rgbd", "webcam"])
def test_other_cameras_give_masks_as_good(camera):
    assert mean_overlap(showing(), camera) > 0.93


@pytest.mark.parametrize("colour", ["brown", "orange"])
def test_an_object_of_a_skins_colour_is_kept(colour):
    assert mean_overlap(showing(colour, "box")) > 0.85
    assert mean_overlap(showing(colour, "bottle", hand=None, near="table"), "rgbd") > 0.9


def test_the_hand_stays_when_asked():
    assert 0.4 < mean_overlap(showing(), "stereo", SegregationParameters(remove_hand=False)) < 0.8


@pytest.mark.parametrize("value", [0, 255])
def test_the_mask_is_never_empty(value):
    [target] = targets(film([showing().at(0)]))
    hypothesis = np.full_like(target.hypothesis, value)
    assert Segregation().process(replace(target, hypothesis=hypothesis)).mask.any()


def test_a_mask_is_no_surer_than_its_hypothesis():
    [target] = targets(film([showing().at(0)]))
    assert 0.8 < Segregation().process(target).confidence <= target.confidence
    assert Segregation().process(replace(target, confidence=0.4)).confidence <= 0.4


def test_a_new_track_owes_nothing_to_the_last():
    first, second = targets(film([showing("red").at(0), showing("green").at(0)]))
    used = Segregation()
    used.process(first)
    second = replace(second, track_id=2)
    assert np.array_equal(used.process(second).mask, Segregation().process(second).mask)


def test_a_recording(data):
    folder = data / "recordings" / "objects"
    attention, segregation, overlaps, ids = Attention(), Segregation(), [], set()
    with BagRecording(folder / "bag") as recording:
        for index, frame in enumerate(recording.frames()):
            target, path = attention.process(frame).target, folder / "masks" / f"{index:06d}.png"
            assert (target is not None) == path.exists()
            if target:
                mask = in_image(segregation.process(target).mask, target.roi, SIZE)
                overlaps.append(overlap(mask, cv2.imread(str(path), 0) > 127))
                ids.add(target.track_id)
    assert np.mean(overlaps) > 0.9
    assert len(ids) == 14


@pytest.mark.parametrize(
    ("name", "on_object", "on_hand"),
    [
        ("02_01_207", [(97, 40), (88, 72)], [(10, 98), (45, 95)]),
        ("02_42_003", [(80, 35), (85, 62)], [(45, 105), (25, 122)]),
        ("03_01_004", [(87, 40), (88, 80)], [(10, 95), (40, 115)]),
        ("03_22_182", [(85, 60), (84, 110)], [(10, 55), (45, 40)]),
        ("03_47_177", [(80, 55), (35, 105)], [(8, 90), (18, 85)]),
        ("09_45_031", [(82, 50), (95, 58)], [(35, 85), (15, 115)]),
        ("10_12_007", [(48, 66), (50, 80)], [(75, 115), (68, 95)]),
        ("05_17_022", [(30, 42)], [(70, 72), (115, 85)]),
        ("07_36_005", [(85, 50)], [(15, 65), (35, 55)]),
        ("11_01_282", [(92, 58)], [(15, 62), (45, 45)]),
        ("11_22_030", [(88, 48), (70, 68)], [(15, 110), (25, 80)]),
    ],
)
def test_real_hands(data, name, on_object, on_hand):
    """The points are model-labelled. The set gives no scale of depth and no focal length."""
    image = cv2.imread(str(data / "hands_rgbd" / f"C_{name}.png"))
    bright = cv2.imread(str(data / "hands_rgbd" / f"D_{name}.png"), 0).astype(np.float32)
    k = (260.0, 0, 64, 0, 260, 64, 0, 0, 1)
    lens = Calibration(128, 128, "plumb_bob", (), k, (0,) * 9, (0,) * 12)
    [target] = targets([Frame(0, "camera", image, lens, depth=4.5 * (1 - bright / 255))])
    mask = in_image(Segregation().process(target).mask, target.roi, (128, 128))
    assert all(mask[y, x] for x, y in on_object)
    assert not any(mask[y, x] for x, y in on_hand)
