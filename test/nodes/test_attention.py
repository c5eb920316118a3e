"""The attention node, fed by cameras that the tests play themselves."""

import os
import signal
import subprocess
import sys
import time
from copy import copy
from functools import cache

import cv2
import numpy as np
import pytest
from nodes.graphs import PATIENCE, running, wait_for
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from visual_memory_ros.camera.decoding import decode_image, stamp_of
from visual_memory_ros.msg import Target
from visual_memory_ros.ros.conversions.images import (
    byte_field,
    camera_info_message,
    header_message,
    image_message,
)
from visual_memory_ros.ros.frames import pacing
from visual_memory_ros.ros.qos import FRAMES, LATCHED, NEWEST
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.room import furnished_room
from visual_memory_ros.simulation.scene import Scene, Setting, Showing
from visual_memory_ros.simulation.simulator import Simulator, true_pixel
from visual_memory_ros.simulation.things import coloured_solid

HEAD = Head.ideal()
PERIOD = 100_000_000


@cache
def setting():
    return Setting(furnished_room(1))


@cache
def scene(what="red cup", seconds=0.0):
    return Showing(setting(), coloured_solid(*what.split())).at(seconds)


@cache
def stereo(what="red cup"):
    return Simulator(HEAD).stereo(scene(what))


def compressed(bgr, header):
    data = byte_field(cv2.imencode(".jpg", bgr)[1].tobytes())
    return CompressedImage(header=header, format="bgr8; jpeg compressed bgr8", data=data)


class Camera:
    """Publishes on any topics, with stamps of its own."""

    def __init__(self, graph, qos=FRAMES):
        self.graph, self.qos, self.stamp = graph, qos, 1000 * PERIOD
        self.targets = graph.record(Target, "target")
        self._publishers = {}

    def send(self, topic, message, qos=None):
        if topic not in self._publishers:
            create = self.graph.node.create_publisher
            self._publishers[topic] = create(type(message), topic, qos or self.qos)
        self._publishers[topic].publish(message)

    def header(self, offset=0):
        return header_message(self.stamp + offset, "eye")

    def send_infos(self, prefix="/stereo", qos=None):
        for side, eye in (("left", HEAD.left), ("right", HEAD.right)):
            info = camera_info_message(eye.calibration, self.header())
            self.send(f"{prefix}/{side}/camera_info", info, qos)

    def send_pair(self, what="red cup", prefix="/stereo", skew=0):
        left, right = stereo(what)
        self.send(f"{prefix}/left/image_raw", image_message(left, self.header()))
        self.send(f"{prefix}/right/image_raw", image_message(right, self.header(skew)))

    def play(self, send, until, what="the camera to be heard"):
        """Sends frames until `until()` gives something."""

        def step():
            self.graph.supervisor.check()
            self.stamp += PERIOD
            send()
            time.sleep(0.05)
            return until()

        return wait_for(step, what)

    def target(self, send):
        """The first target that comes of frames from `send`."""
        start, first = len(self.targets), self.stamp

        def found():
            fresh = [one for one in self.targets[start:] if first < stamp_of(one) <= self.stamp]
            return next((one for one in fresh if one.track_id), None)

        return self.play(send, found, "a target")

    def advice(self, send, words):
        self.play(send, lambda: words in self.graph.status("attention")["message"], repr(words))
        return self.graph.status("attention")["message"]

    def close(self):
        while self._publishers:
            self.graph.node.destroy_publisher(self._publishers.popitem()[1])


def assert_on_the_object(target):
    column, row = true_pixel(scene())
    assert abs(target.roi.x_offset + target.roi.width / 2 - column) < 50
    assert abs(target.roi.y_offset + target.roi.height / 2 - row) < 50
    assert target.position.z == pytest.approx(scene().position[2], abs=0.08)
    assert target.header.frame_id == "eye"


@pytest.fixture(scope="module")
def graph(ros_home):
    with running(["attention"], ros_home) as graph:
        yield graph


@pytest.fixture
def camera(graph):
    camera = Camera(graph)
    yield camera
    camera.close()


def test_each_thing_that_is_missing_is_named_with_the_likely_topics(ros_home):
    topics = {"image_topic": "/eyes/left/image_raw", "right_topic": "/eyes/right/image_raw"}
    with running(["attention"], ros_home, {"attention": topics}, "/unwired") as graph:
        camera = Camera(graph)
        advice = camera.advice(lambda: camera.send_pair(prefix="/head"), "likely settings")
        assert "no image on /eyes/left/image_raw" in advice
        assert "image_topic:=/head/left/image_raw right_topic:=/head/right/image_raw" in advice
        assert "no image on /eyes/left/image_raw" in graph.log.read_text()

        def calibration_missing():
            message = graph.status("attention")["message"]
            return message.startswith("no CameraInfo on /eyes/left/camera_info")

        camera.play(lambda: camera.send_pair(prefix="/eyes"), calibration_missing)
        camera.send_infos("/eyes", LATCHED)
        camera.advice(lambda: camera.send_pair(prefix="/eyes", skew=PERIOD // 2), "never pair")
        assert not camera.targets
        camera.advice(lambda: camera.send_pair(prefix="/eyes", skew=5_000_000), "ok")
        graph.advice("attention", "/eyes/left/image_raw has stopped")


@pytest.mark.parametrize("qos", [FRAMES, qos_profile_sensor_data], ids=["reliable", "best effort"])
def test_it_subscribes_as_reliably_as_the_camera_publishes(graph, camera, qos):
    camera.qos = qos

    def send():
        camera.send_infos()
        camera.send_pair()

    def matched():
        listeners = graph.node.get_subscriptions_info_by_topic("/stereo/left/image_raw")
        return [one.qos_profile.reliability for one in listeners] == [qos.reliability]

    camera.play(send, matched)
    assert_on_the_object(camera.target(send))


def test_compressed_images_are_taken_where_there_are_no_raw_ones(camera):
    def send():
        camera.send_infos()
        for side, image in zip(("left", "right"), stereo(), strict=True):
            camera.send(f"/stereo/{side}/image_raw/compressed", compressed(image, camera.header()))

    assert_on_the_object(camera.target(send))


def test_a_clock_that_jumps_back_and_a_swap_each_start_a_track(camera):
    camera.send_infos(qos=LATCHED)
    first = camera.target(camera.send_pair)
    camera.stamp -= 500 * PERIOD
    again = camera.target(camera.send_pair)
    assert again.track_id > first.track_id
    for _ in range(5):
        assert camera.target(camera.send_pair).track_id == again.track_id
    camera.play(
        lambda: camera.send_pair("blue bottle"),
        lambda: camera.targets[-1].track_id > again.track_id,
        "a new track",
    )


def test_bad_images_are_named_and_stop_nothing(graph, camera):
    camera.send_infos(qos=LATCHED)
    camera.target(camera.send_pair)
    pids, left = graph.supervisor.pids, stereo()[0]
    short, huge, odd = (image_message(left) for _ in range(3))
    short.data, huge.width, huge.height, odd.encoding = short.data[:100], 2**31, 2**31, "nv99"
    tiny, other_shape = image_message(left[:4, :4]), image_message(left[:100])
    for bad in (Image(), short, huge, odd, tiny, other_shape):
        rejected = int(graph.status("attention")["rejected"])

        def send(bad=bad):
            bad.header = camera.header()
            camera.send("/stereo/left/image_raw", bad)
            camera.send("/stereo/right/image_raw", image_message(stereo()[1], camera.header()))

        camera.play(send, lambda n=rejected: int(graph.status("attention")["rejected"]) > n)
        assert "/stereo/left/" in graph.status("attention")["message"]

    camera.send("/stereo/left/camera_info", CameraInfo())
    camera.advice(camera.send_pair, "not calibrated")
    camera.send_infos()
    assert_on_the_object(camera.target(camera.send_pair))
    assert graph.supervisor.pids == pids


def test_a_size_that_changes_mid_stream_is_followed(camera):
    camera.send_infos(qos=LATCHED)
    camera.target(camera.send_pair)

    def send_halved():
        for side, image in zip(("left", "right"), stereo(), strict=True):
            half = cv2.resize(image, (320, 240), interpolation=cv2.INTER_AREA)
            camera.send(f"/stereo/{side}/image_raw", image_message(half, camera.header()))

    target = camera.target(send_halved)
    assert target.image_width == 320
    assert target.position.z == pytest.approx(scene().position[2], abs=0.08)


def test_frames_that_go_missing_are_counted_and_the_profile_is_advised(graph, camera):
    camera.qos = copy(qos_profile_sensor_data)
    camera.qos.lifespan = Duration(seconds=0.4)  # So that they are lost, and not just overtaken.
    camera.send_infos(qos=LATCHED)
    camera.target(camera.send_pair)
    pid, dropped = graph.supervisor.pids["attention"], int(graph.status("attention")["dropped"])

    def lose_some():
        """Again and again, since on a slow host the node may rightly put a loss down to itself."""
        os.kill(pid, signal.SIGSTOP)
        try:
            for _ in range(25):
                camera.stamp += PERIOD
                camera.send_pair()
            time.sleep(0.4)
        finally:
            os.kill(pid, signal.SIGCONT)
        heard = len(camera.targets)
        camera.play(camera.send_pair, lambda: len(camera.targets) > heard + 5)

    assert "FASTRTPS_DEFAULT_PROFILES_FILE=" in camera.advice(lose_some, "go missing")
    assert int(graph.status("attention")["dropped"]) >= dropped + 10


def test_no_frame_is_begun_while_the_last_one_awaits_its_answer(camera):
    camera.send_infos(qos=LATCHED)
    camera.target(camera.send_pair)
    sent_at = {}

    def send():
        camera.send(pacing.ANSWERED, header_message(1, ""), NEWEST)  # A memory that is behind.
        sent_at[camera.stamp] = time.monotonic()
        camera.send_pair()

    def is_waiting():
        latest = sent_at.get(stamp_of(camera.targets[-1]))
        return latest and time.monotonic() - latest > 0.8 * pacing.PATIENCE

    camera.play(send, is_waiting, "attention to wait")
    assert_on_the_object(camera.target(camera.send_pair))


def test_black_images_and_stamps_that_stand_still_are_named(graph, camera):
    camera.send_infos(qos=LATCHED)
    black = image_message(stereo()[0] * 0, camera.header())

    def send():
        for side in ("left", "right"):
            camera.send(f"/stereo/{side}/image_raw", black)

    camera.advice(send, "the images are black")
    camera.advice(send, "on /stereo/left/image_raw the stamps stand still")


def test_paused_it_leaves_the_camera_alone(graph, camera):
    camera.send_infos(qos=LATCHED)
    camera.target(camera.send_pair)
    graph.robot.pause_perception()
    wait_for(lambda: not graph.node.count_subscribers("/stereo/left/image_raw"))
    wait_for(lambda: graph.status("attention")["paused"] == "True")
    graph.robot.pause_perception(False)
    assert_on_the_object(camera.target(camera.send_pair))


def test_rgbd_on_simulated_time_that_never_comes(ros_home):
    values = {"camera": "rgbd", "image_topic": "color/image", "depth_topic": "depth/image"}
    values["use_sim_time"] = True
    bgr, depth = Simulator(HEAD).rgbd(scene())
    with running(["attention"], ros_home, {"attention": values}, "/rgbd") as graph:
        camera = Camera(graph)
        info = camera_info_message(HEAD.left.calibration, camera.header())
        camera.send("color/camera_info", info, LATCHED)

        def send():
            camera.send("color/image", image_message(bgr, camera.header()))
            camera.send("depth/image", image_message(depth, camera.header()))

        assert_on_the_object(camera.target(send))
        wait_for(lambda: int(graph.status("attention")["frames"]), "diagnostics without a clock")


def test_a_video_file_needs_no_driver_and_gets_an_overlay(ros_home):
    video, simulator = ros_home / "showing.avi", Simulator(HEAD)
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter_fourcc(*"MJPG"), 15, (640, 480))
    for shown in [Scene(setting())] * 8 + [scene(seconds=n / 15) for n in range(12)]:
        writer.write(simulator.rgbd(shown)[0])
    writer.release()
    with running(["attention"], ros_home, {"attention": {"video": str(video)}}, "/video") as graph:
        targets, overlays = graph.record(Target, "target"), graph.record(Image, "overlay")
        target = wait_for(lambda: next((one for one in targets if one.track_id), None), "a target")
        assert np.isnan(target.position.z)
        wait_for(lambda: len(targets) > 20 and overlays, "the video to start over")
        assert decode_image(overlays[0])[0].shape == (480, 640, 3)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("image_topik:=x", "no parameter 'image_topik'; did you mean image_topic?"),
        ("camera:=rgbd", "depth_topic"),
        ("max_skew:=7", "max_skew must be from 0 to 1"),
        ("video:=/no/such.mp4", "no video file"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(ros_home, setting, words):
    node = [sys.executable, "-m", "visual_memory_ros.nodes.attention", "--ros-args"]
    arguments = [*node, "-r", "__ns:=/refused", "-p", setting]
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 2
    assert words in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_a_mask_on_a_topic_hides_the_robots_own_body(ros_home):
    values = {"attention": {"robot_mask_topic": "/robot_mask"}}
    with running(["attention"], ros_home, values, "/masked") as graph:
        camera, levels = Camera(graph), np.zeros((480, 640), np.uint8)

        def send():
            camera.send_infos()
            camera.send_pair()

        camera.target(send)
        levels[40:440, 80:560] = 255
        camera.send("/robot_mask", image_message(levels, camera.header()), LATCHED)
        camera.play(send, lambda: not any(one.track_id for one in camera.targets[-5:]))
        camera.play(send, lambda: graph.status("attention")["message"] == "ok", "no complaint")
