"""Runs the hand-object network, which `training.hands` makes, in ONNX Runtime."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from visual_memory_ros.arrays import Floats, Pixels, Size
from visual_memory_ros.inference import one_thread_session, planes_of

WEIGHTS = Path(__file__).parent / "hand_object.onnx"
STRIDE = 32


class Segmentation(NamedTuple):
    thing: Floats
    """The probability that a pixel shows a held object, at half the input's size."""
    person: Floats
    """The same for hands, arms, clothes and faces."""
    texture: Floats
    """(channels, height / 8, width / 8): the pretrained stages' response."""


def input_size(shape: Size, pixels: int) -> Size:
    """What the network takes, with about so many pixels and about that shape."""
    scale = math.sqrt(pixels / (shape[0] * shape[1]))
    width, height = (STRIDE * max(1, round(side * scale / STRIDE)) for side in shape)
    return width, height


def segment(image: Pixels, evidence: Floats) -> Segmentation:
    """`image` has an `input_size`, and `evidence` comes from `evidence_planes`."""
    inputs = {"image": planes_of(image), "evidence": evidence[None]}
    logits, texture = one_thread_session(str(WEIGHTS)).run(None, inputs)
    ground, person, thing = (cv2.exp(plane) for plane in logits[0] - logits[0].max(axis=0))
    total = ground + person + thing
    return Segmentation(np.asarray(thing / total), np.asarray(person / total), texture[0])
