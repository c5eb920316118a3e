"""The attention node: a camera in, `crop` and `target` out."""

import math

from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import SetBool

from visual_memory_ros.attention.parameters import AttentionParameters
from visual_memory_ros.attention.robot_mask import marked
from visual_memory_ros.attention.stage import Attention
from visual_memory_ros.bringup.node_parameters import CameraParameters
from visual_memory_ros.camera.decoding import decode_grey
from visual_memory_ros.camera.frame import Frame
from visual_memory_ros.camera.pairing import Pair
from visual_memory_ros.msg import Target
from visual_memory_ros.ros.camera_device import DeviceCamera
from visual_memory_ros.ros.camera_topics import TopicCamera
from visual_memory_ros.ros.conversions.stage_messages import CROP, cropped
from visual_memory_ros.ros.declaration import follow
from visual_memory_ros.ros.finding.frame_services import FrameServices
from visual_memory_ros.ros.frames.links import Outlet
from visual_memory_ros.ros.frames.overlay import Overlay
from visual_memory_ros.ros.frames.pacing import Pace
from visual_memory_ros.ros.frames.rest import Rest
from visual_memory_ros.ros.frames.worker import FrameWorker
from visual_memory_ros.ros.ids import first_id
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import FRAMES
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.ros.subscriptions import AdaptiveSubscription


class AttentionNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        camera = self.declare(CameraParameters)
        self._stage = Attention(self.declare(AttentionParameters), first_id())
        follow(self, AttentionParameters, self._stage.retune)
        self._crops, self._pace = Outlet(self, CROP), Pace(self)
        self._rest = Rest(self, self._pace)
        self._targets = self.create_publisher(Target, "target", FRAMES)
        self._positions = self.create_publisher(PointStamped, "position", FRAMES)
        worker = FrameWorker(self, self._process)
        self._overlay = Overlay(self, self._stage, worker.in_background)
        self._frames = FrameServices(self, self._stage)
        source = DeviceCamera if camera.video or camera.webcam >= 0 else TopicCamera
        self._camera = source(self, camera, worker)
        if camera.robot_mask_topic:
            topics, kinds = (
                [self.resolve_topic_name(camera.robot_mask_topic)],
                [Image, CompressedImage],
            )
            masks = AdaptiveSubscription(self, topics, kinds, self._take_robot_mask, rare=True)
            self.every(0.5, masks.refresh)
        self._paused = False
        self.create_service(SetBool, "pause_perception", self._pause)
        self.health.details = lambda: {"paused": self._paused}

    def _take_robot_mask(self, message: Image | CompressedImage) -> None:
        self._stage.robot_mask = marked(decode_grey(message))

    def _pause(self, request: SetBool.Request, _: SetBool.Response) -> SetBool.Response:
        self._paused = request.data
        self._camera.pause(request.data)
        return SetBool.Response(success=True, message="paused" if request.data else "running")

    def _process(self, given: Pair | Frame) -> None:
        frame = self._decoded(given) if isinstance(given, Pair) else given
        result = cropped(self._stage.process(frame))
        target = result.target
        if self._targets.get_subscription_count():
            self._targets.publish(target)
        is_placed = target.track_id and math.isfinite(target.position.z)
        if is_placed and self._positions.get_subscription_count():
            self._positions.publish(PointStamped(header=target.header, point=target.position))
        self._frames.add(frame)
        if self._rest.answers(target):
            self.health.count_frame(frame.stamp)
        else:
            self._crops.send(result)
            self._pace.await_answer_to(frame.stamp)
        self._overlay.add(frame, target)

    def _decoded(self, pair: Pair) -> Frame:
        warnings: list[str] = []
        frame = pair.decode(warnings.append)
        self.health.report("images", "; ".join(warnings))
        return frame


def main() -> None:
    run("attention", AttentionNode)


if __name__ == "__main__":
    main()
