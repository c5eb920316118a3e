"""The simulator node: a stereo head on a pan-tilt unit, before a tutor who shows what is asked."""

import threading
import time
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from visual_memory_ros.arrays import Pixels
from visual_memory_ros.bringup.node_parameters import SimulatorParameters
from visual_memory_ros.msg import SimulatorState
from visual_memory_ros.ros.conversions.images import (
    camera_info_message,
    header_message,
    image_message,
)
from visual_memory_ros.ros.declaration import follow
from visual_memory_ros.ros.finding.transforms import broadcaster
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import FRAMES, LATCHED
from visual_memory_ros.ros.runtime import Life, StageNode
from visual_memory_ros.ros.subscriptions import AdaptiveSubscription
from visual_memory_ros.simulation.errors import SimulationError
from visual_memory_ros.simulation.head import Head
from visual_memory_ros.simulation.mount import JOINTS, Mount
from visual_memory_ros.simulation.presenter import Presenter
from visual_memory_ros.simulation.rendering.geometry import Reals
from visual_memory_ros.simulation.simulator import Simulator, head_rotation
from visual_memory_ros.srv import Show

JOINT_STATE_RATE = 30.0
BASE_FRAME = "simulator_base"
"""At the left eye, about which the head turns: x ahead, y left and z up."""
_TO_BASE = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


class SimulatorNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._settings = parameters = self.declare(SimulatorParameters)
        follow(self, SimulatorParameters, self._retune)
        photos = Path(parameters.photos).expanduser() if parameters.photos else None
        self._presenter = Presenter(parameters.seed, photos)
        head = Head.random(np.random.default_rng(parameters.seed))
        self._simulator = Simulator(head, parameters.seed)
        self._mount, self._mount_lock = Mount(), threading.Lock()
        self._delayed: SimpleQueue[tuple[float, int, tuple[Pixels, Pixels]]] = SimpleQueue()

        self._eyes = [
            (
                eye,
                self.create_publisher(Image, f"simulator/{side}/image_raw", FRAMES),
                self.create_publisher(CameraInfo, f"simulator/{side}/camera_info", FRAMES),
            )
            for side, eye in (("left", head.left), ("right", head.right))
        ]
        self._joint_states = self.create_publisher(JointState, "simulator/joint_states", 10)
        self._broadcaster = broadcaster(self)
        self._states = self.create_publisher(SimulatorState, "simulator/state", LATCHED)
        self._states.publish(SimulatorState(choices=self._presenter.choices))
        self.create_service(Show, "simulator/show", self._show)
        kinds = [JointState, Float64MultiArray, JointTrajectory]
        commands = AdaptiveSubscription(self, ["simulator/command"], kinds, self._obey)
        self.every(0.5, commands.refresh)
        self.every(1 / JOINT_STATE_RATE, self._report_joints)
        self.start_thread(self._film)
        self.start_thread(self._send)

    def _retune(self, parameters: SimulatorParameters) -> None:
        self._settings = parameters

    def _show(self, request: Show.Request, _: Show.Response) -> Show.Response:
        try:
            if request.table:
                self._presenter.lay_table(request.table)
            else:
                self._presenter.show(request.choice, time.monotonic(), request.roam)
        except SimulationError as error:
            return Show.Response(error_code=Show.Response.UNKNOWN_LABEL, message=str(error))
        choices = self._presenter.choices
        self._states.publish(
            SimulatorState(choices=choices, showing=request.choice, table=request.table)
        )
        return Show.Response(success=True)

    def _obey(self, command: Any) -> None:
        with self._mount_lock:
            now = time.monotonic()
            self._mount.move(now, *_goal_and_speeds(command, self._mount.at(now)))

    def _sample_joints(self) -> tuple[float, int, list[float]]:
        """The steady time, the stamp, and pan and tilt."""
        with self._mount_lock:
            now = time.monotonic()
            return now, self.get_clock().now().nanoseconds, self._mount.at(now).tolist()

    def _report_joints(self) -> None:
        _, stamp, angles = self._sample_joints()
        state = JointState(header=header_message(stamp, ""), name=JOINTS, position=angles)
        self._joint_states.publish(state)
        if self._broadcaster:
            rotation = _TO_BASE @ head_rotation(self._presenter.setting, *angles)
            eye = TransformStamped(header=header_message(stamp, BASE_FRAME))
            eye.child_frame_id = self._simulator.head.left.frame_id
            quaternion = Rotation.from_matrix(rotation).as_quat().tolist()
            eye.transform.rotation = Quaternion(**dict(zip("xyzw", quaternion, strict=True)))
            self._broadcaster.sendTransform(eye)

    def _film(self) -> None:
        due = time.monotonic()
        while not self.stopping.is_set():
            now, stamp, angles = self._sample_joints()
            images = self._simulator.stereo(self._presenter.scene(now), *angles)
            self._delayed.put((now + self._settings.camera_delay, stamp, images))
            due = max(due + 1 / self._settings.frame_rate, time.monotonic())
            self.stopping.wait(due - time.monotonic())

    def _send(self) -> None:
        while True:
            due, stamp, images = self._delayed.get()
            if self.stopping.wait(due - time.monotonic()):
                return
            for (eye, pictures, infos), image in zip(self._eyes, images, strict=True):
                header = header_message(stamp, eye.frame_id)
                infos.publish(camera_info_message(eye.calibration, header))
                pictures.publish(image_message(image, header))
            self.health.count_frame(stamp)


def _goal_and_speeds(command: Any, present: Reals) -> tuple[Reals, Reals | None]:
    """Reads each type as its real drivers do: only a trajectory's names count."""
    if isinstance(command, Float64MultiArray):
        return _pair(command.data), None
    if isinstance(command, JointState):
        return _pair(command.position), _pair(command.velocity) if command.velocity else None
    if sorted(command.joint_names) != sorted(JOINTS) or not command.points:
        raise SimulationError(f"a trajectory needs a point for the joints {' and '.join(JOINTS)}")
    point = command.points[-1]
    goal = _pair(point.positions)[[command.joint_names.index(joint) for joint in JOINTS]]
    seconds = point.time_from_start.sec + point.time_from_start.nanosec / 1e9
    return goal, (goal - present) / seconds if seconds > 0 else None


def _pair(values: Any) -> Reals:
    pair = np.array(values, np.float64)
    if pair.shape != (2,) or not np.isfinite(pair).all():
        raise SimulationError("a command needs two finite values, pan then tilt")
    return pair


def main() -> None:
    run("simulator", SimulatorNode)


if __name__ == "__main__":
    main()
