"""Writes MobileNetV3-Large (Howard and others, 2019) as an ONNX graph, from timm's weights."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

from visual_memory_ros.arrays import Floats

BLOCKS_PER_STAGE = (1, 2, 3, 4, 2, 3)
HALVING_STAGES = (1, 2, 3, 5)
FIRST_SWISH_STAGE = 3
BATCH_NORM_EPSILON = 1e-5


def build_graph(weights_file: Path) -> bytes:
    """Takes `image` (1, 3, h, w), normalised RGB.

    Gives `layout` and `texture`, the input and the expansion of the last stage's first block, with
    112 and 672 channels at a stride of 16, and `embedding` (1, 1280, 1, 1).
    """
    graph = _Graph(load_file(weights_file))
    x = graph.swish(graph.conv("image", "conv_stem", "bn1", stride=2))
    for stage, count in enumerate(BLOCKS_PER_STAGE):
        layout = x
        for index in range(count):
            x = graph.block(x, stage, index)
    x = graph.swish(graph.conv(x, "blocks.6.0.conv", "blocks.6.0.bn1"))
    x = graph.swish(graph.conv(graph.node("GlobalAveragePool", x), "conv_head"))
    texture = graph.expansions["blocks.5.0"]
    return graph.serialised({"layout": layout, "texture": texture, "embedding": x})


class _Graph:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.expansions: dict[str, str] = {}

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, array: Floats) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array.astype(np.float32), name))
        return name

    def conv(self, x: str, name: str, norm: str | None = None, stride: int = 1) -> str:
        """A convolution with its batch norm folded in."""
        kernel = self._weights[f"{name}.weight"]
        if norm is None:
            bias = self._weights[f"{name}.bias"]
        else:
            gamma, beta, mean, variance = (
                self._weights[f"{norm}.{key}"]
                for key in ("weight", "bias", "running_mean", "running_var")
            )
            scale = gamma / np.sqrt(variance + BATCH_NORM_EPSILON)
            kernel, bias = kernel * scale[:, None, None, None], beta - mean * scale
        return self.node(
            "Conv",
            x,
            self.constant(kernel),
            self.constant(bias),
            strides=[stride] * 2,
            pads=[kernel.shape[2] // 2] * 4,
            group=len(kernel) if name.endswith("_dw") else 1,
        )

    def gate(self, x: str) -> str:
        return self.node("HardSigmoid", x, alpha=1 / 6, beta=0.5)

    def swish(self, x: str) -> str:
        return self.node("Mul", x, self.gate(x))

    def block(self, x: str, stage: int, index: int) -> str:
        name = f"blocks.{stage}.{index}"

        def activated(y: str) -> str:
            return self.swish(y) if stage >= FIRST_SWISH_STAGE else self.node("Relu", y)

        if stage == 0:
            y = activated(self.conv(x, f"{name}.conv_dw", f"{name}.bn1"))
            return self.node("Add", self.conv(y, f"{name}.conv_pw", f"{name}.bn2"), x)
        stride = 2 if index == 0 and stage in HALVING_STAGES else 1
        y = self.expansions[name] = activated(self.conv(x, f"{name}.conv_pw", f"{name}.bn1"))
        y = activated(self.conv(y, f"{name}.conv_dw", f"{name}.bn2", stride))
        if f"{name}.se.conv_reduce.weight" in self._weights:
            squeezed = self.conv(self.node("GlobalAveragePool", y), f"{name}.se.conv_reduce")
            excited = self.conv(self.node("Relu", squeezed), f"{name}.se.conv_expand")
            y = self.node("Mul", y, self.gate(excited))
        y = self.conv(y, f"{name}.conv_pwl", f"{name}.bn3")
        return self.node("Add", y, x) if index else y

    def serialised(self, outputs: dict[str, str]) -> bytes:
        naming = [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        real = onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self._nodes + naming,
            "mobilenetv3_large",
            [helper.make_tensor_value_info("image", real, [1, 3, "height", "width"])],
            [helper.make_tensor_value_info(name, real, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        return bytes(model.SerializeToString())
