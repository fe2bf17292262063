"""Puts a model's stored 8-bit backbone into its exported file, so that the file computes what `predict` does."""

import onnx
import torch
from onnx import helper
from torch import Tensor, nn

from firstread.models.int8.running import Int8Backbone

_DOMAIN, _PLACEHOLDER = "firstread", "Int8Backbone"


class Placeholder(nn.Module):
    """torch cannot trace into ONNX Runtime, so it leaves one node for `fill_in` to replace."""

    def __init__(self, backbone: Int8Backbone) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, images: Tensor) -> Tensor:
        if not torch.compiler.is_exporting():
            return self.backbone(images)
        shape = images.shape[0], 1, self.backbone.grid**2, self.backbone.width
        return torch.onnx.ops.symbolic(
            f"{_DOMAIN}::{_PLACEHOLDER}", [images[:, None]], dtype=images.dtype, shape=shape, version=1
        )[:, 0]


def fill_in(model: onnx.ModelProto, backbone: bytes) -> None:
    """The stored graph takes one image, so a Scan runs it on each."""
    body = onnx.compose.add_prefix_graph(onnx.load_from_string(backbone).graph, "int8/")
    (node,) = (each for each in model.graph.node if each.domain == _DOMAIN)
    node.CopyFrom(helper.make_node("Scan", node.input, node.output, node.name, body=body, num_scan_inputs=1))
    model.opset_import.remove(next(each for each in model.opset_import if each.domain == _DOMAIN))
