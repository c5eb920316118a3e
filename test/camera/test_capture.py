from itertools import count

import cv2
import pytest
import yaml
from cameras import HEIGHT, WIDTH, difference, picture, pinhole

from visual_memory_ros.camera.capture import Capture
from visual_memory_ros.camera.errors import CameraError


def test_a_video_gives_its_frames_at_its_rate_and_then_ends(tmp_path):
    video, lens = tmp_path / "a.avi", tmp_path / "lens.yaml"
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 20, (WIDTH, HEIGHT))
    for seed in range(3):
        writer.write(picture(seed))
    writer.release()
    fields = {"image_width": WIDTH, "image_height": HEIGHT, "camera_matrix": list(pinhole().k)}
    lens.write_text(yaml.safe_dump(fields))
    with Capture(video, lens) as capture:
        now = count(100).__next__
        frames = list(iter(lambda: capture.read(now), None))
    assert capture.period == pytest.approx(0.05)
    assert [frame.stamp for frame in frames] == [100, 101, 102]
    assert difference(frames[2].image, picture(2)) < 4
    assert frames[0].has_colour
    assert frames[0].calibration == pinhole()


def test_a_source_that_is_absent_or_unreadable_is_named(tmp_path):
    (tmp_path / "bad.mp4").write_text("no video")
    for source, cause in (
        (977, "no webcam 977"),
        (tmp_path / "absent.mp4", "no video file"),
        (tmp_path / "bad.mp4", "cannot open the video"),
    ):
        with pytest.raises(CameraError, match=cause):
            Capture(source)
