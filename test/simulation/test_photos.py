import cv2
import numpy as np
import pytest

from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.light import Light
from visual_memory_ros.simulation.photos import photo_rooms, photo_things
from visual_memory_ros.simulation.portrait import portrait
from visual_memory_ros.simulation.scene import Scene, Setting
from visual_memory_ros.simulation.simulator import Simulator
from visual_memory_ros.simulation.things import Pose

DISC = cv2.circle(np.zeros((100, 140), np.uint8), (60, 50), 40, 255, -1)


def disc(colour, background):
    return np.where(DISC[..., None] > 0, colour, background).astype(np.uint8)


def view(thing, turn=0.0):
    return portrait(thing, np.random.default_rng(0), pose=Pose(turn), light=Light())


@pytest.mark.parametrize("way", ["alpha", "mask file", "dark background"])
def test_a_photo_is_cut_out(tmp_path, way):
    photo = disc((200, 90, 30), 25 if way == "dark background" else 230)
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([photo, DISC]) if way == "alpha" else photo)
    if way == "mask file":
        cv2.imwrite(str(tmp_path / "a.mask.png"), DISC)
    (thing,) = photo_things(tmp_path)
    image, mask = view(thing)
    _, _, width, height = cv2.boundingRect(mask.view(np.uint8))
    assert mask.sum() / (width * height) == pytest.approx(np.pi / 4, abs=0.03)
    assert np.median(image[mask], axis=0) == pytest.approx((200, 90, 30), abs=3)


@pytest.mark.parametrize("background", [0, 230])
def test_a_photo_with_nothing_to_cut_out_is_shown_whole(tmp_path, background):
    cv2.imwrite(str(tmp_path / "a.png"), disc((background,) * 3, background))
    _, mask = view(photo_things(tmp_path)[0])
    _, _, width, height = cv2.boundingRect(mask.view(np.uint8))
    assert width / height == pytest.approx(1.4, abs=0.05)


@pytest.mark.parametrize("pattern", ["{name}/{view}.png", "{name}__{view}.png"])
def test_an_objects_photos_follow_each_other_as_it_turns(tmp_path, pattern):
    for name in ("mug", "pen"):
        for number, red in ((5, 100), (10, 200)):
            path = tmp_path / pattern.format(name=name, view=number)
            path.parent.mkdir(exist_ok=True)
            cv2.imwrite(str(path), disc((0, 0, red), 0))
    things = photo_things(tmp_path)
    assert [thing.name for thing in things] == ["mug", "pen"]
    reds = [view(things[0], turn)[0][60:80, 60:80, 2].mean() for turn in (0, np.pi, 2 * np.pi)]
    assert reds == pytest.approx([100, 200, 100], abs=2)


def test_a_photo_of_a_room_fills_the_view_from_afar(tmp_path):
    cv2.imwrite(str(tmp_path / "room.png"), disc((0, 0, 200), (0, 200, 0)))
    (room,) = photo_rooms(tmp_path)
    image, depth = Simulator(Head.ideal()).rgbd(Scene(Setting(room)))
    assert image[240, 280].tolist() == pytest.approx((0, 0, 200), abs=8)
    assert image[5, 635].tolist() == pytest.approx((0, 200, 0), abs=8)
    assert depth.min() > 1.5
