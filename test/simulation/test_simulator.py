from dataclasses import replace

import cv2
import numpy as np
import pytest

from visual_memory_ros.simulation.hand import Hand
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.room import furnished_room
from visual_memory_ros.simulation.scene import Scene, Setting, Showing
from visual_memory_ros.simulation.simulator import Simulator, true_mask, true_pixel
from visual_memory_ros.simulation.things import coloured_solid, solid


@pytest.fixture(scope="module")
def setting():
    return Setting(furnished_room(3))


@pytest.fixture
def head():
    return Head.random(np.random.default_rng(1))


def rectified(image, calibration):
    k, r, p = (np.reshape(getattr(calibration, name), (3, -1)) for name in "krp")
    maps = cv2.initUndistortRectifyMap(k, np.array(calibration.d), r, p, (640, 480), cv2.CV_32F)
    return cv2.remap(image, *maps, cv2.INTER_LINEAR)


def stereo_depth(head, images):
    eyes = (head.left.calibration, head.right.calibration)
    matcher = cv2.StereoSGBM_create(0, 96, 7, 400, 1600, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    disparity = matcher.compute(*map(rectified, images, eyes)) / 16
    return -head.right.calibration.p[3] / np.maximum(disparity, 0.1)


@pytest.mark.parametrize(("pan", "tilt"), [(0, 0), (0.2, -0.1)])
def test_stereo_through_the_calibration_agrees_with_the_depth_image(setting, head, pan, tilt):
    scene = Showing(setting, solid(0)).at(0)
    simulator = Simulator(head)
    measured = stereo_depth(head, simulator.stereo(scene, pan, tilt))
    true = rectified(simulator.rgbd(scene, pan, tilt)[1], head.left.calibration)
    mask = true_mask(scene, pan, tilt)
    assert 0.45 < np.median(measured[mask]) < 0.65
    assert np.nanmedian(np.abs(measured - true)[mask]) < 0.005
    assert np.nanmedian(np.abs(measured / true - 1)[:, 100:]) < 0.05


def test_the_true_mask_fits_the_rectified_image_and_not_the_raw_one(setting, head):
    scene = Showing(setting, coloured_solid("red", "horse"), hand=None).at(0)
    simulator = Simulator(head)
    mask = true_mask(scene, 0.4, 0.25)
    near = (simulator.rgbd(scene, 0.4, 0.25)[1] < 1).astype(np.float32)

    def overlap(seen):
        return ((seen > 0.5) & mask).sum() / ((seen > 0.5) | mask).sum()

    assert overlap(rectified(near, head.left.calibration)) > 0.85 > overlap(near)


def test_turning_left_and_down_moves_the_object_right_and_up(setting):
    scene = Showing(setting, coloured_solid("red", "ball"), hand=None).at(0)
    shift = np.subtract(true_pixel(scene, 0.2, 0.1), true_pixel(scene))
    assert shift == pytest.approx([106, -54], abs=8)
    rows, columns = np.nonzero(true_mask(scene, 0.2, 0.1))
    assert (columns.mean(), rows.mean()) == pytest.approx(true_pixel(scene, 0.2, 0.1), abs=3)
    assert true_pixel(scene, 3.0) is None


def test_the_room_turns_with_the_head(setting):
    simulator = Simulator(Head.ideal())
    ahead, turned = (simulator.stereo(Scene(setting), pan)[0] for pan in (0, 0.1))
    scores = cv2.matchTemplate(turned, ahead[180:300, 260:380], cv2.TM_CCOEFF_NORMED)
    assert cv2.minMaxLoc(scores)[3] == pytest.approx((260 + 53, 180), abs=2)


def test_a_carried_object_keeps_its_speed_and_distance(setting):
    showing = Showing(setting, solid(0), hand=None, speed=0.3, distance=0.6)
    path = np.array([showing.at(seconds).position for seconds in np.arange(0, 8, 0.05)])
    assert np.linalg.norm(np.diff(path, axis=0), axis=1) / 0.05 == pytest.approx(0.3, rel=0.01)
    assert np.linalg.norm(path, axis=1) == pytest.approx(0.6, rel=0.01)


def near_pixels(scene, metres):
    return Simulator(Head.ideal()).rgbd(scene)[1] < metres


@pytest.mark.parametrize(
    ("angle", "border"),
    [(0, np.s_[:, -1]), (1.57, np.s_[-1]), (3.14, np.s_[:, 0]), (4.71, np.s_[0])],
)
def test_the_arm_reaches_the_border_on_its_side(setting, angle, border):
    assert near_pixels(Showing(setting, solid(0), Hand(angle=angle)).at(0), 0.8)[border].any()


def test_a_facing_tutors_arm_runs_back_to_a_body(setting):
    scene = Showing(setting, solid(0), Hand(facing=True)).at(0)
    held, tutor = near_pixels(scene, 0.8), near_pixels(scene, 1.3)
    assert held.sum() == held[5:-5, 5:-5].sum()
    assert tutor.sum() > 2 * held.sum()


def test_a_sleeve_covers_the_arm_up_to_its_cuff(setting):
    def magenta(bare):
        hand = Hand(sleeve=(255, 0, 255), bare=bare, seed=1)
        scene = Showing(setting, coloured_solid("green", "cup"), hand).at(0)
        image = Simulator(Head.ideal()).stereo(scene)[0].astype(int)
        return (near_pixels(scene, 0.8) & (image[..., 0] - image[..., 1] > 80)).sum()

    assert magenta(0.0) > 1.5 * magenta(0.1) > 1000


def test_an_object_with_no_hand_rests_on_the_table(setting):
    table = replace(setting, near="table")
    scene = Showing(table, solid(5), hand=None).at(0)
    top = table.furniture[0].points[:, 1].min()
    assert max(mesh.points[:, 1].max() for mesh in scene.thing) == pytest.approx(top)
    assert not scene.tutor
    assert true_mask(scene).sum() > 3000


@pytest.mark.parametrize(
    ("near", "low", "high"), [(None, 0, 0), ("table", 0.5, 0.8), ("wall", 0.9, 1)]
)
def test_the_near_range_of_a_scene_with_no_object(setting, near, low, high):
    scene = Scene(replace(setting, near=near))
    assert low <= near_pixels(scene, 1.2).mean() <= high
    assert not true_mask(scene).any()


def test_noise_is_seeded_and_differs_from_frame_to_frame(setting, head):
    simulator, twin = Simulator(head, 4), Simulator(head, 4)
    first, second = (simulator.stereo(Scene(setting))[0] for _ in range(2))
    assert np.array_equal(first, twin.stereo(Scene(setting))[0])
    assert (first.astype(int) - second).std() == pytest.approx(head.noise * 2**0.5, rel=0.1)
