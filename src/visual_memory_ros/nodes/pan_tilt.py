"""The `pan_tilt` node: turns the head after the tracked object."""

from typing import Any

from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from visual_memory_ros.gaze.controller import Command, GazeController
from visual_memory_ros.gaze.parameters import GazeParameters, HeadParameters
from visual_memory_ros.msg import Target
from visual_memory_ros.ros.declaration import follow
from visual_memory_ros.ros.process import run
from visual_memory_ros.ros.qos import NEWEST
from visual_memory_ros.ros.runtime import Life, StageNode

_PATIENCE = 3.0
"""Seconds for which the driver may stay undiscovered before a warning."""
_MESSAGE_TYPES = {
    "trajectory": JointTrajectory,
    "joint_state": JointState,
    "array": Float64MultiArray,
}


class PanTiltNode(StageNode):
    def __init__(self, life: Life) -> None:
        super().__init__(life)
        self._head = self.declare(HeadParameters)
        self._controller = GazeController(self._head, self.declare(GazeParameters))
        self.create_service(SetBool, "pause_gaze", self._pause)
        self.health.details = lambda: {"state": self._state()}
        if not self._head.joints:
            self.get_logger().info("moving no head: the parameter joints is empty")
            return
        self._commands = self.create_publisher(
            _MESSAGE_TYPES[self._head.command_type], self._head.command_topic, 1
        )
        self.create_subscription(
            JointState, self._head.joint_state_topic, self._see_joints, qos_profile_sensor_data
        )
        self.create_subscription(Target, "target", self._see_target, NEWEST)
        # On the ROS clock, so that the speed limits also hold in simulated time.
        self._timer = self.create_timer(self._controller.period, self._step)
        self.every(_PATIENCE, self._check_driver)
        follow(self, HeadParameters, self._retune_head)
        follow(self, GazeParameters, self._retune_gaze)

    def _retune_head(self, head: HeadParameters) -> None:
        self._controller.head = head

    def _retune_gaze(self, gaze: GazeParameters) -> None:
        self._controller.gaze = gaze
        self._timer.timer_period_ns = round(self._controller.period * 1e9)

    def _state(self) -> str:
        if not self._head.joints:
            return "no head"
        return "paused" if self._controller.paused else "active"

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _pause(self, request: Any, response: Any) -> Any:
        self._controller.paused = request.data
        response.success, response.message = True, self._state()
        return response

    def _see_joints(self, message: JointState) -> None:
        self._controller.see_joints(self._now(), _seconds(message), message.name, message.position)

    def _see_target(self, message: Target) -> None:
        bearing = (message.bearing_right, message.bearing_down)
        self._controller.see_frame(self._now(), _seconds(message), message.track_id, bearing)
        self.health.count_frame(round(_seconds(message) * 1e9))

    def _step(self) -> None:
        if command := self._controller.step(self._now()):
            self._commands.publish(self._message(command))

    def _message(self, command: Command) -> Any:
        joints, positions = list(command.joints), list(command.positions)
        if self._head.command_type == "array":
            return Float64MultiArray(data=positions)
        if self._head.command_type == "joint_state":
            message = JointState(name=joints, position=positions, velocity=list(command.speeds))
            message.header.stamp = self.get_clock().now().to_msg()
            return message
        # ros2_control starts a trajectory with no stamp at once, and refuses a final velocity.
        points = [
            JointTrajectoryPoint(positions=at, time_from_start=Duration(seconds=due).to_msg())
            for due, at in command.trajectory
        ]
        return JointTrajectory(joint_names=joints, points=points)

    def _check_driver(self) -> None:
        self.health.report("joints", self._controller.fault(self._now()))
        unheard = (
            f"nothing takes {self._commands.msg_type.__name__} on {self._commands.topic_name}; "
            "start the head's driver, or set command_topic and command_type"
        )
        self.health.report("commands", None if self._commands.get_subscription_count() else unheard)


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def main() -> None:
    run("pan_tilt", PanTiltNode)


if __name__ == "__main__":
    main()
