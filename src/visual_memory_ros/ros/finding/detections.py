"""The messages of `vision_msgs`, which only an installation that has them may import."""

from collections.abc import Sequence

from std_msgs.msg import Header
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

from visual_memory_ros import msg
from visual_memory_ros.search.found import words_for

FLAT, SOLID = Detection2DArray, Detection3DArray


def detections_message(things: Sequence[msg.Found], header: Header) -> Detection2DArray:
    detections = []
    for thing in things:
        detection, roi = Detection2D(header=header), thing.roi
        detection.results = [hypothesis(words_for(thing), thing.score)]
        centre = detection.bbox.center.position
        centre.x, centre.y = roi.x_offset + roi.width / 2, roi.y_offset + roi.height / 2
        detection.bbox.size_x, detection.bbox.size_y = float(roi.width), float(roi.height)
        detections.append(detection)
    return Detection2DArray(header=header, detections=detections)


def detections_3d_message(things: Sequence[msg.Found], header: Header) -> Detection3DArray:
    detections = []
    for thing in (one for one in things if one.has_depth):
        detection = Detection3D(header=header, results=[hypothesis(words_for(thing), thing.score)])
        detection.results[0].pose.pose = detection.bbox.center = thing.pose
        detection.bbox.size = thing.size
        detections.append(detection)
    return Detection3DArray(header=header, detections=detections)


def hypothesis(text: str, score: float) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = text, float(score)
    return result


def box_of_detection(detection: Detection2D) -> tuple[float, float, float, float]:
    centre, width, height = (
        detection.bbox.center.position,
        detection.bbox.size_x,
        detection.bbox.size_y,
    )
    return centre.x - width / 2, centre.y - height / 2, width, height
