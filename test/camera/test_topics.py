import pytest

from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.camera.topics import CameraTopics, choose_camera, is_rectified


def types(*topics):
    def kind(topic):
        if "info" in topic:
            return "CameraInfo"
        return "CompressedImage" if "/compressed" in topic else "Image"

    return {topic: f"sensor_msgs/msg/{kind(topic)}" for topic in topics}


def driver(prefix, *images):
    """Each image with all that image_transport advertises beside it."""
    forms = ("", "/compressed", "/compressedDepth")
    infos = [f"{prefix}/{image}".rpartition("/")[0] + "/camera_info" for image in images]
    return types(*(f"{prefix}/{image}{form}" for image in images for form in forms), *infos)


STEREO = driver("/stereo", "left/image_raw", "right/image_raw")
REALSENSE = driver(
    "/camera/camera",
    "color/image_raw",
    "depth/image_rect_raw",
    "aligned_depth_to_color/image_raw",
    "infra1/image_rect_raw",
    "infra2/image_rect_raw",
)


@pytest.mark.parametrize(
    ("graph", "image", "partner"),
    [
        (STEREO | types("/visual_memory/overlay"), "left/image_raw", "/stereo/right/image_raw"),
        (
            driver("/s", *(f"{e}/image_{k}" for e in ("left", "right") for k in ("raw", "mono"))),
            "/s/left/image_raw",
            "/s/right/image_raw",
        ),
        (driver("", "cam0/image_raw", "cam1/image_raw"), "/cam0/image_raw", "/cam1/image_raw"),
        (driver("", "left_cam/image", "right_cam/image"), "/left_cam/image", "/right_cam/image"),
        (driver("/a", "cam_left/image", "cam_right/image"), "left/image", "right/image"),
        (REALSENSE, "color/image_raw", "aligned_depth_to_color/image_raw"),
        (
            driver(
                "/oak", "rgb/image_raw", "stereo/image_raw", "left/image_raw", "right/image_raw"
            ),
            "/oak/rgb/image_raw",
            "/oak/stereo/image_raw",
        ),
        (
            driver("/camera", "color/image_raw", "depth/image_raw", "ir/image_raw"),
            "/camera/color/image_raw",
            "/camera/depth/image_raw",
        ),
        (
            driver(
                "/zed", "left/image_rect_color", "right/image_rect_color", "depth/depth_registered"
            ),
            "/zed/left/image_rect_color",
            "/zed/right/image_rect_color",
        ),
        (
            driver("/depth_camera", "image_raw", "depth/image_raw"),
            "/depth_camera/image_raw",
            "/depth_camera/depth/image_raw",
        ),
        (driver("", "image_raw"), "/image_raw", ""),
    ],
)
def test_the_camera_of_a_common_driver_is_found(graph, image, partner):
    camera = choose_camera(graph)
    assert camera.image.endswith(image)
    assert (camera.right or camera.depth).endswith(partner)
    assert (camera.kind == "webcam") == (partner == "")
    assert camera.info == camera.image.rpartition("/")[0] + "/camera_info"


def test_an_encoding_tells_depth_where_the_name_does_not():
    graph = types("/eye/image", "/eye/range")
    camera = choose_camera(graph, {"/eye/image": "rgb8", "/eye/range": "32FC1"})
    assert (camera.image, camera.depth) == ("/eye/image", "/eye/range")


def test_calibrations_under_other_names_go_to_their_own_eye():
    camera = choose_camera(types("/left_image", "/right_image", "/left_info", "/right_info"))
    assert camera == CameraTopics("/left_image", "/left_info", "/right_image", "/right_info")


def test_of_two_cameras_the_user_must_choose_one():
    graph = STEREO | REALSENSE
    with pytest.raises(CameraError, match=r"--image-topic.*color/image_raw, /stereo/left"):
        choose_camera(graph)
    assert choose_camera(graph, given=CameraTopics("stereo/left/image_raw")).kind == "stereo"
    assert choose_camera(graph, given=CameraTopics("/camera/camera/color/image_raw")).kind == "rgbd"


def test_a_kind_narrows_the_choice():
    assert choose_camera(STEREO, kind="webcam").roles().keys() == {"image", "info"}
    assert choose_camera(REALSENSE, kind="stereo").right.endswith("infra2/image_rect_raw")
    with pytest.raises(CameraError, match="not part of a rgbd camera"):
        choose_camera(STEREO, kind="rgbd")


def test_a_wrong_name_gets_the_topics_that_exist():
    with pytest.raises(CameraError, match=r"no Image on /stero/left.*/stereo/left/image_raw"):
        choose_camera(STEREO, given=CameraTopics("/stero/left"))


def test_only_the_word_rect_means_rectified():
    assert is_rectified("/left/image_rect_color/compressed")
    assert not is_rectified("/direct/unrectified/image_raw")
