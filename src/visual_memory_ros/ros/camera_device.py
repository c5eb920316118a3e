"""The attention node's input from a webcam or a video file, with no driver."""

import threading
import time
from pathlib import Path
from typing import Any

from visual_memory_ros.bringup.node_parameters import CameraParameters
from visual_memory_ros.camera.capture import Capture
from visual_memory_ros.camera.errors import CameraError
from visual_memory_ros.ros.frames.worker import FrameWorker
from visual_memory_ros.ros.runtime import StageNode

RETRY_SECONDS = 1.0


class DeviceCamera:
    """Hands each frame to the worker. A video starts over, and a lost webcam is opened again."""

    def __init__(
        self, node: StageNode, parameters: CameraParameters, worker: FrameWorker[Any]
    ) -> None:
        self._node = node
        self._worker = worker
        video, file = parameters.video, parameters.calibration_file
        self._source = Path(video).expanduser() if video else parameters.webcam
        self._calibration = Path(file).expanduser() if file else None
        self._wanted = threading.Event()
        self._wanted.set()
        Capture(self._source, self._calibration).close()  # At the start, a failure is final.
        node.start_thread(self._run)

    def pause(self, paused: bool) -> None:
        """Paused, it leaves the webcam to other programs."""
        self._wanted.clear() if paused else self._wanted.set()

    def _run(self) -> None:
        while self._wanted.wait() and not self._node.stopping.is_set():
            try:
                with Capture(self._source, self._calibration) as capture:
                    self._play(capture)
            except CameraError as error:
                self._node.health.report("camera", str(error))
                time.sleep(RETRY_SECONDS)

    def _play(self, capture: Capture) -> None:
        due, frames = time.monotonic(), 0
        while self._wanted.is_set():
            warnings: list[str] = []
            frame = capture.read(lambda: self._node.get_clock().now().nanoseconds, warnings.append)
            if frame is None and not frames:
                raise CameraError(f"{self._source} has no frames; convert it to MP4 with ffmpeg")
            if frame is None:
                return
            frames += 1
            self._node.health.report("camera", "; ".join(warnings + capture.doubts.lasting()))
            self._worker.offer(frame)
            due = max(due + capture.period, time.monotonic())
            time.sleep(max(0.0, due - time.monotonic()))
