"""What the networks share: ONNX Runtime on one thread, and the input that ImageNet taught them."""

import os
from functools import cache

# Newer releases report to their maker unless told not to, before they are loaded.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import cv2
import numpy as np
import onnxruntime

from visual_memory_ros.arrays import Floats, Pixels

MEAN_RGB = np.array([123.675, 116.28, 103.53], np.float32).reshape(3, 1, 1)
DEVIATION_RGB = np.array([58.395, 57.12, 57.375], np.float32).reshape(3, 1, 1)


def planes_of(bgr: Pixels) -> Floats:
    """(1, 3, height, width): normalised RGB."""
    planes = np.array(cv2.split(bgr)[::-1], np.float32)
    planes -= MEAN_RGB
    planes /= DEVIATION_RGB
    return planes[None]


@cache
def one_thread_session(graph: str | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # It is no faster, and never gives memory back.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
