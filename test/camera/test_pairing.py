from dataclasses import replace

import numpy as np
import pytest
from cameras import FIRST_STAMP, MILLISECOND, picture, pinhole

from benchmarks.messages import camera_info, garbled_png, jpeg, raw
from visual_memory_ros.camera.decoding import stamp_of
from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.camera.pairing import FrameAssembler
from visual_memory_ros.camera.topics import CameraTopics

STEREO = CameraTopics("/l/image", "/l/camera_info", "/r/image", "/r/camera_info")
RGBD = CameraTopics("/c/image", "/c/camera_info", depth="/d/image", depth_info="/d/camera_info")
WEBCAM = CameraTopics("/c/image", "/c/camera_info")
BGR = picture()


def calibrated(topics=STEREO, **options):
    assembler = FrameAssembler(topics, **options)
    for role in topics.needed_infos:
        assembler.add(role, camera_info(pinhole()))
    return assembler


def feed(assembler, left, right, delay=0):
    """Images by their stamps in milliseconds, the right ones arriving `delay` late."""
    arrivals = [(t, "image", t) for t in left] + [(t + delay, "right", t) for t in right]
    pairs = [
        assembler.add(role, raw(BGR, "bgr8", FIRST_STAMP + t * MILLISECOND))
        for _, role, t in sorted(arrivals)
    ]
    return [
        tuple(
            (stamp_of(pair.messages[role]) - FIRST_STAMP) // MILLISECOND
            for role in ("image", "right")
        )
        for pair in pairs
        if pair
    ]


def stereo_frame(assembler, bgr=BGR):
    assembler.add("image", raw(bgr, "bgr8"))
    return assembler.add("right", raw(bgr, "bgr8"))


@pytest.mark.parametrize("skew", [0, 5, -5])
@pytest.mark.parametrize("delay", [0, 100, -100])
def test_each_image_gets_its_nearest_partner(skew, delay):
    left = range(0, 660, 33)
    assert feed(calibrated(), left, [t + skew for t in left], delay) == [
        (t, t + skew) for t in left
    ]


@pytest.mark.parametrize("period", [10, 33])
def test_an_image_whose_partner_is_missing_takes_no_neighbour(period):
    left = [period * n for n in range(20)]
    right = [t for n, t in enumerate(left) if n % 4 != 3]
    assert feed(calibrated(), left, right) == [(t, t) for t in right]


def test_pairing_goes_on_when_the_clock_jumps_back():
    assembler = calibrated()
    feed(assembler, [5000, 5033, 5066], [5000, 5033])
    assert feed(assembler, [0, 33], [0, 33]) == [(0, 0), (33, 33)]
    assert assembler.problems() == []


def test_stamps_that_never_pair_are_named_and_a_wider_limit_cures_it():
    left, right = range(0, 1000, 100), range(30, 1000, 100)
    assembler = calibrated()
    assert feed(assembler, left, right) == []
    assert "/l/image and /r/image never pair: they are 30 ms apart" in assembler.problems()[0]
    assert len(feed(calibrated(max_skew=0.04), left, right)) == 10


def test_an_eye_that_stops_is_named():
    assembler = calibrated()
    feed(assembler, range(0, 2000, 33), range(0, 200, 33))
    assert assembler.problems() == ["/r/image has stopped; check its driver"]


def test_images_with_no_stamp_pair_by_their_arrival():
    assembler = calibrated()
    assembler.add("image", raw(BGR, "bgr8", stamp=0), received=FIRST_STAMP)
    assert assembler.add("right", raw(BGR, "bgr8", stamp=0), FIRST_STAMP + 9).stamp == FIRST_STAMP


def test_calibrations_may_come_late_once_and_change():
    assembler = FrameAssembler(STEREO)
    assert stereo_frame(assembler) is None
    assert assembler.missing() == ["info", "right_info"]
    assert "no CameraInfo on /l/camera_info" in assembler.problems()[0]
    assembler.add("info", camera_info(pinhole()))
    assembler.add("right_info", camera_info(pinhole(baseline=0.1)))
    for _ in range(2):
        frame = stereo_frame(assembler).decode()
        assert frame.right_calibration == pinhole(baseline=0.1)
    assembler.add("info", camera_info(pinhole(focal=1.2)))
    assert stereo_frame(assembler).decode().calibration == pinhole(focal=1.2)


def test_the_size_may_change_mid_stream():
    assembler = calibrated()
    stereo_frame(assembler).decode()
    frame = stereo_frame(assembler, picture(0, 128, 96)).decode()
    assert frame.calibration.k == pytest.approx(pinhole(128, 96).k)


def test_zeros_stop_stereo_but_only_warn_a_webcam():
    zeros = camera_info(replace(pinhole(), k=(0,) * 9, p=(0,) * 12))
    stereo, webcam, remarks = calibrated(), FrameAssembler(WEBCAM), []
    stereo.add("right_info", zeros)
    with pytest.raises(CameraError, match="/r/camera_info: camera not calibrated"):
        stereo_frame(stereo).decode()
    webcam.add("info", zeros)
    assert webcam.add("image", raw(BGR, "bgr8")).decode(remarks.append).calibration is None
    assert "camera not calibrated" in remarks[0]


@pytest.mark.parametrize("image", [raw(BGR[..., 0], "mono8"), jpeg(BGR[..., [0, 0, 0]])])
def test_a_grey_camera_says_that_it_cannot_learn_colour(image):
    remarks = []
    frame = FrameAssembler(WEBCAM).add("image", image).decode(remarks.append)
    assert not frame.has_colour
    assert "colours cannot" in remarks[0]


@pytest.mark.parametrize(
    ("topic", "rectified", "distortion"),
    [("/c/image_rect", None, 0), ("/c/image_raw", None, 0.2), ("/c/image_raw", True, 0)],
)
def test_images_are_rectified_once(topic, rectified, distortion):
    assembler = FrameAssembler(CameraTopics(topic), rectified=rectified)
    assembler.add("info", camera_info(replace(pinhole(), d=(0.2, 0, 0, 0, 0))))
    assert assembler.add("image", raw(BGR, "bgr8")).decode().calibration.d[0] == distortion


def rgbd_pair(size=(64, 48), frame="camera", lens=None):
    assembler = calibrated(RGBD)
    if lens:
        assembler.add("depth_info", camera_info(lens))
    assembler.add("depth", raw(np.full(size[::-1], 700, np.uint16), "16UC1", frame=frame))
    return assembler.add("image", raw(BGR, "bgr8"))


def test_registered_depth_may_have_another_size():
    assert rgbd_pair((32, 24), lens=pinhole(32, 24)).decode().depth.shape == (24, 32)


@pytest.mark.parametrize(
    "sign", [{"size": (85, 48)}, {"frame": "depth_optical"}, {"lens": pinhole(focal=0.6)}]
)
def test_unregistered_depth_is_refused_with_the_drivers_setting(sign):
    with pytest.raises(CameraError, match=r"not registered.*align_depth.enable:=true"):
        rgbd_pair(**sign).decode()


def test_depth_in_another_frame_with_the_same_lens_is_only_doubted():
    pair = rgbd_pair(frame="depth_optical", lens=pinhole())
    assert pair.decode().depth is not None
    assert "its frame is 'depth_optical'" in pair.doubts.prevailing()[0]


def test_depth_of_the_other_eye_is_refused_whatever_its_topic_is_called():
    assembler = calibrated(replace(RGBD, depth="/d/depth_registered"))
    assembler.add("depth", raw(np.full((48, 64), 700, np.uint16), "16UC1", frame="zed_left"))
    with pytest.raises(CameraError, match=r"not registered.*'zed_left'.*'zed_right'"):
        assembler.add("image", raw(BGR, "bgr8", frame="zed_right")).decode()


def test_stamps_that_stand_still_pair_the_latest_images():
    assembler = calibrated()
    for _ in range(2):
        assembler.add("image", raw(BGR, "bgr8"))
    assert assembler.add("right", raw(BGR, "bgr8")).index == 1


@pytest.mark.parametrize(
    ("stamp", "fault"),
    [
        (lambda t: t, None),
        (lambda t: t % 3000, None),
        (lambda t: t + 60_000 * (t > 3000), None),
        (lambda t: t // 10, None),
        (lambda t: t + 1000 * (t % 1000 >= 500), "keep jumping back"),
        (lambda t: t // 1000 * 1000, "stand still"),
    ],
)
def test_a_live_clock_that_keeps_failing_is_named_but_one_jump_is_not(stamp, fault):
    assembler = calibrated()
    for t in range(0, 6000, 33):
        image = raw(BGR, "bgr8", FIRST_STAMP + stamp(t) * MILLISECOND)
        assembler.add("right", image, FIRST_STAMP + t * MILLISECOND)
    problem = assembler.stamp_problem()
    assert f"on /r/image the stamps {fault}" in problem if fault else problem is None


def test_a_right_image_is_decoded_when_it_is_needed_but_one_cut_short_is_refused_at_once():
    assembler, other = calibrated(), picture(1)

    def frame_with(right):
        assembler.add("image", jpeg(BGR))
        return assembler.add("right", right).decode()

    first, later = frame_with(jpeg(other)), frame_with(jpeg(other))
    assert later.kind == "stereo" and np.array_equal(later.right, first.right)
    garbled = frame_with(garbled_png(other))
    with pytest.raises(CameraError, match=r"/r/image: .*damaged"):
        _ = garbled.right
    with pytest.raises(CameraError, match=r"/r/image: .*cut short"):
        frame_with(replace(jpeg(other), data=jpeg(other).data[:-200]))
