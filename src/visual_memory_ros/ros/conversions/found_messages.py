"""What a search found, to and from this package's messages and RViz's markers."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from visual_memory_ros import msg
from visual_memory_ros.ros.conversions.images import box_of, byte_field, image_message, roi_message
from visual_memory_ros.search.found import Found, words_for

_XYZ = [
    PointField(name=name, offset=4 * n, datatype=PointField.FLOAT32, count=1)
    for n, name in enumerate("xyz")
]


def found_message(found: Found, header: Header, with_points: bool) -> msg.Found:
    x, y, width, height = found.box
    message = msg.Found(
        name=found.name or "",
        score=found.score,
        categories=found.categories,
        roi=roi_message(found.box),
        mask=image_message(found.mask[y : y + height, x : x + width]),
    )
    if found.position and found.size and found.orientation and found.points is not None:
        message.has_depth = True
        message.size = Vector3(**dict(zip("xyz", found.size, strict=True)))
        message.pose = Pose(
            position=Point(**dict(zip("xyz", found.position, strict=True))),
            orientation=Quaternion(**dict(zip("xyzw", found.orientation, strict=True))),
        )
        if with_points:
            message.points = PointCloud2(
                header=header,
                height=1,
                width=len(found.points),
                fields=_XYZ,
                point_step=12,
                row_step=12 * len(found.points),
                data=byte_field(found.points.astype("<f4").tobytes()),
                is_dense=True,
            )
    return message


def found_of(message: msg.Found, image_width: int, image_height: int) -> Found:
    x, y, width, height = box = box_of(message.roi)
    mask = np.zeros((image_height, image_width), np.bool_)
    mask[y : y + height, x : x + width] = np.reshape(message.mask.data, (height, width))
    seen = message.name or None, message.score, list(message.categories), box, mask
    if not message.has_depth:
        return Found(*seen)
    at, size, turn = message.pose.position, message.size, message.pose.orientation
    points = np.frombuffer(message.points.data, "<f4").reshape(-1, 3)
    return Found(
        *seen,
        (at.x, at.y, at.z),
        (size.x, size.y, size.z),
        (turn.x, turn.y, turn.z, turn.w),
        points if len(points) else None,
    )


def found_markers(things: Sequence[msg.Found], header: Header, seconds: float) -> MarkerArray:
    """A box and a text for each, in place of the earlier ones. They expire after `seconds`."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for number, thing in enumerate(one for one in things if one.has_depth):
        for space, kind, scale, opacity in (
            ("box", Marker.CUBE, thing.size, 0.4),
            ("name", Marker.TEXT_VIEW_FACING, Vector3(z=0.04), 1.0),
        ):
            marker = Marker(header=header, ns=space, id=number, type=kind, pose=thing.pose)
            marker.scale, marker.color = scale, ColorRGBA(r=0.35, g=0.9, b=0.35, a=opacity)
            marker.text, marker.lifetime = words_for(thing), Duration(sec=round(seconds))
            markers.append(marker)
    return MarkerArray(markers=markers)
