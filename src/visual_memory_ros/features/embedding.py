"""The pretrained network in ONNX Runtime, on one thread."""

from functools import cache

import numpy as np
import onnxruntime

from visual_memory_ros.arrays import Floats, Pixels
from visual_memory_ros.features.model import graph_file

MEAN_RGB = np.array([123.675, 116.28, 103.53], np.float32).reshape(3, 1, 1)
DEVIATION_RGB = np.array([58.395, 57.12, 57.375], np.float32).reshape(3, 1, 1)


class Network:
    def __init__(self) -> None:
        self._session = _session(str(graph_file()))

    def run(self, bgr: Pixels, *outputs: str) -> list[Floats]:
        """Each is (channels, height, width); `mobilenet.build_graph` names them."""
        planes = bgr.transpose(2, 0, 1)[::-1].astype(np.float32, order="C")
        planes -= MEAN_RGB
        planes /= DEVIATION_RGB
        return [output[0] for output in self._session.run(outputs, {"image": planes[None]})]


@cache
def _session(graph: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
