"""Works out from a graph's or a bag's topics which ones make up a camera."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches

from visual_memory_ros.camera.errors import CameraError

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
INFO_ROLES = {"image": "info", "right": "right_info", "depth": "depth_info"}
"""Each role that carries images, and the role of its `CameraInfo`."""

_EYES = {"left": "right", "infra1": "infra2", "cam0": "cam1"}
_EYE = re.compile(r"(?<![a-z])(left|right|infra[12]|cam[01])(?![a-z0-9])")
_STREAM = re.compile(r"(left|right|infra\d?|ir|cam[01]|colou?r|rgb|mono|stereo_raw)(_\w+)?")
_NOT_A_VIEW = re.compile(r"overlay|confidence|disparity|debug")
_BEST_FIRST = ("image_rect_color", "image_color", "image_raw", "image", "image_rect")


@dataclass(frozen=True)
class CameraTopics:
    """A topic for each role, or "" for a role that the camera lacks."""

    image: str = ""
    info: str = ""
    right: str = ""
    right_info: str = ""
    depth: str = ""
    depth_info: str = ""

    @property
    def kind(self) -> str:
        return "stereo" if self.right else "rgbd" if self.depth else "webcam"

    @property
    def needed_infos(self) -> tuple[str, ...]:
        """The roles of the calibrations without which there is no depth."""
        return ("info", "right_info") if self.right else ("info",) if self.depth else ()

    def roles(self) -> dict[str, str]:
        return {role: topic for role, topic in asdict(self).items() if topic}


def is_rectified(topic: str) -> bool:
    """Whether the name says so, as image_proc's and the drivers' names do."""
    return re.search(r"(?<![a-z])rect(ified)?(?![a-z])", topic.lower()) is not None


def usual_info_topic(image_topic: str) -> str:
    """Where image_transport puts the `CameraInfo` of an image topic."""
    folder, slash, _ = _base(image_topic).rpartition("/")
    return f"{folder}{slash}camera_info"


def find_cameras(
    types: Mapping[str, str], encodings: Mapping[str, str] | None = None
) -> list[CameraTopics]:
    """The best choice of topics for each device in {topic: type}.

    `encodings`, where known, tell depth from colour better than names do.
    """
    views, depths = _views_and_depths(types, encodings or {})
    devices = sorted({_device(view) for view in views})
    cameras = []
    for device in devices:
        own_depths = depths if len(devices) == 1 else [d for d in depths if _owns(device, d)]
        choices = [_camera(v, views, own_depths) for v in views if _device(v) == device]
        cameras.append(_with_infos(min(choices, key=_rank), types))
    return cameras


def choose_camera(
    types: Mapping[str, str],
    encodings: Mapping[str, str] | None = None,
    given: CameraTopics = CameraTopics(),
    kind: str | None = None,
) -> CameraTopics:
    """The only camera, or the one that `given` topics point at; `kind` narrows the choice."""
    given = CameraTopics(**{r: _existing(t, r, types) for r, t in given.roles().items()})
    if given.right and given.depth:
        raise CameraError("a camera has a right image or depth, not both; leave one of them out")
    views, depths = _views_and_depths(types, encodings or {})
    image = given.image or _only_image(types, encodings)
    if not given.image and kind == "stereo":
        image = next((v for v in views if _device(v) == _device(image) and _right(v, views)), image)
    if len({_device(view) for view in views}) > 1:
        depths = [depth for depth in depths if _owns(_device(image), depth)]
    kind = kind or ("stereo" if given.right else "rgbd" if given.depth else None)
    found = _camera(image, [] if kind in ("rgbd", "webcam") else views, depths, kind == "stereo")
    found = replace(found, depth="") if kind == "webcam" else found
    camera = replace(found, right=given.right or found.right, depth=given.depth or found.depth)
    if kind not in (None, camera.kind):
        raise CameraError(f"{image} is not part of a {kind} camera; {listing(types)}")
    return replace(_with_infos(camera, types), **given.roles())


def listing(types: Mapping[str, str], most: int = 30) -> str:
    """The topics and their types in one line, those of cameras first."""
    order = sorted(types, key=lambda t: (types[t] not in (*IMAGE_TYPES, INFO_TYPE), t))
    named = [f"{topic} ({types[topic].rpartition('/')[2]})" for topic in order[:most]]
    more = f" and {len(order) - most} more" if len(order) > most else ""
    return f"the topics are {', '.join(named)}{more}" if named else "there are no topics"


def _only_image(types: Mapping[str, str], encodings: Mapping[str, str] | None) -> str:
    cameras = find_cameras(types, encodings)
    if not cameras:
        raise CameraError(
            f"no camera found: no topic carries colour or grey images; {listing(types)}"
        )
    if len(cameras) > 1:
        images = ", ".join(camera.image for camera in cameras)
        raise CameraError(f"there are several cameras; choose one with --image-topic: {images}")
    return cameras[0].image


def _existing(topic: str, role: str, types: Mapping[str, str]) -> str:
    wanted = IMAGE_TYPES if role in INFO_ROLES else (INFO_TYPE,)
    for name in (topic, f"/{topic}"):
        for suffix in ("", "/compressedDepth", "/compressed"):
            if types.get(name + suffix) in wanted:
                return name + suffix
    raise CameraError(f"there is no {wanted[0].rpartition('/')[2]} on {topic}; {listing(types)}")


def _base(topic: str) -> str:
    return re.sub(r"/compressed(Depth)?$", "", topic)


def _is_depth(topic: str, encoding: str | None) -> bool:
    parts = topic.lower().split("/")
    named = any("depth" in part and "cam" not in part for part in parts)
    if encoding in ("16UC1", "32FC1"):
        return named or not any(re.match(r"ir\b|ir_|infra", part) for part in parts)
    if encoding is None:  # The OAK-D's driver calls its depth "stereo".
        return named or _base(topic).endswith("/stereo/image_raw")
    return named and encoding in ("mono16", "png", "64FC1")


def _views_and_depths(
    types: Mapping[str, str], encodings: Mapping[str, str]
) -> tuple[list[str], list[str]]:
    """Each list best first: raw before compressed, colour before grey, registered before not."""
    images = [t for t in types if types[t] in IMAGE_TYPES and not _NOT_A_VIEW.search(t)]
    depth_bases = {
        _base(topic)
        for topic in images
        # image_transport offers compressedDepth for colour too, and never publishes on it.
        if (topic in encodings or _base(topic) not in types or topic == _base(topic))
        and _is_depth(topic, encodings.get(topic))
    }

    def view_order(topic: str) -> tuple[int, bool, str]:
        leaf = _base(topic).rpartition("/")[2]
        return (*_BEST_FIRST, leaf).index(leaf), topic != _base(topic), topic

    def depth_order(topic: str) -> tuple[bool, bool, bool, str]:
        registered = re.search(r"aligned_depth_to_color|registered|depth_to_rgb", topic)
        return not registered, topic.endswith("/compressed"), topic != _base(topic), topic

    views = [t for t in images if _base(t) not in depth_bases and not t.endswith("compressedDepth")]
    depths = [topic for topic in images if _base(topic) in depth_bases]
    return sorted(views, key=view_order), sorted(depths, key=depth_order)


def _device(topic: str) -> str:
    """The name up to the part that tells a device's streams apart."""
    parts = _base(topic).split("/")
    for index, part in enumerate(parts):
        if _STREAM.fullmatch(part):
            return "/".join(parts[:index])
    device = parts[:-1] if parts[-1].startswith("image") else parts
    return _EYE.sub("*", "/".join(device))


def _owns(device: str, topic: str) -> bool:
    return topic.startswith(f"{device}/")


def _right(left: str, views: Iterable[str]) -> str:
    """The other eye: under the same name if possible, else any image beside that name."""
    mirrored = _EYE.sub(lambda eye: _EYES.get(eye[0], eye[0]), left)
    if mirrored == left:
        return ""
    folder = usual_info_topic(mirrored)
    beside = [v for v in views if usual_info_topic(v) == folder != usual_info_topic(left)]
    same = [view for view in views if _base(view) == _base(mirrored)]
    return next(iter(same + beside), "")


def _camera(image: str, views: list[str], depths: list[str], stereo: bool = False) -> CameraTopics:
    right = _right(image, views)
    return CameraTopics(image, right=right, depth="" if right or stereo else next(iter(depths), ""))


def _rank(camera: CameraTopics) -> tuple[bool, bool, bool]:
    """Colour first, since a stereo pair beside a colour stream is as a rule grey."""
    is_colour = re.search(r"/(colou?r|rgb)[/_]", camera.image) is not None
    is_right = any(eye in _EYES.values() for eye in _EYE.findall(camera.image))
    return not (is_colour and camera.depth), not camera.right, is_right or not is_colour


def _with_infos(camera: CameraTopics, types: Mapping[str, str]) -> CameraTopics:
    infos = sorted(topic for topic in types if types[topic] == INFO_TYPE)

    def info_of(image: str) -> str:
        if not image:
            return ""
        if usual_info_topic(image) in infos:
            return usual_info_topic(image)
        alike = [
            info
            for info in infos
            if _EYE.findall(info) == _EYE.findall(image)
            and "depth" not in info.replace("depth_cam", "")
            and (_owns(_device(image), info) or len(infos) <= 2)
        ]
        return next(iter(get_close_matches(image, alike, n=1, cutoff=0)), "")

    info = info_of(camera.image)
    depth_info = usual_info_topic(camera.depth) if camera.depth else ""
    depth_info = depth_info if depth_info in infos and depth_info != info else ""
    return replace(camera, info=info, right_info=info_of(camera.right), depth_info=depth_info)
