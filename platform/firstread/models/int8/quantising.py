"""From a trained backbone and a few of its films to ONNX files that compute in 8 bits."""

import logging
import tempfile
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from firstread.models.encoders import Backbone
from firstread.models.int8.balancing import PASS_FACTORS_ON, balance_channels
from firstread.models.int8.graph import Graph
from firstread.models.int8.rounding import round_weights
from firstread.models.int8.running import INPUT, OUTPUT
from firstread.models.onnx_files import to_onnx

ALL_STAGES, LATER_STAGES = "all stages", "the stages after the first"
_FILMS_FOR_ROUNDING = 32
_FIRST_STAGE_STRIDE = 4


def is_convolutional(backbone: Backbone) -> bool:
    """Only convolutions are quantised, so a network that is mostly something else would gain little."""
    convolutions = (module for module in backbone.modules() if isinstance(module, nn.Conv2d))
    return sum(each.weight.numel() for each in convolutions) > sum(map(torch.numel, backbone.parameters())) / 2


def quantised(backbone: Backbone, images: np.ndarray) -> Iterator[tuple[str, bytes]]:
    """What is in 8 bits, and the file: the fastest form first, then a more exact one. Images are (N, 1, S, S)."""
    graph = Graph(to_onnx(backbone, torch.from_numpy(images[:1]), INPUT, [OUTPUT]))
    balance_channels(graph, images)
    exact = {name: graph[name] for node in graph.convolutions for name in node.input[1:]}
    round_weights(graph, images[:: max(1, len(images) // _FILMS_FOR_ROUNDING)])
    yield ALL_STAGES, _in_8_bits(graph.model, images, [])

    (maps,) = graph.maps([node.output[0] for node in graph.convolutions], images[:1])
    # Early filters take small differences of large values, so most of the error is made there.
    early = [name for name, each in maps.items() if each.shape[-1] * _FIRST_STAGE_STRIDE >= images.shape[-1]]
    last = max((place for place, node in enumerate(graph.nodes) if node.output[0] in early), default=len(graph.nodes))
    if later := [node for node in graph.nodes[last + 1 :] if node.op_type == "Conv"]:
        in_float = graph.nodes[: list(graph.nodes).index(later[0])]
        for name in exact.keys() & {name for node in in_float for name in node.input}:
            graph[name] = exact[name]
        yield LATER_STAGES, _in_8_bits(graph.model, images, [node.name for node in in_float])


class _CalibrationImages(quantization.CalibrationDataReader):
    def __init__(self, images: np.ndarray) -> None:
        self._images = iter(images[:, None])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({INPUT: image} for image in self._images), None)


def _in_8_bits(model: onnx.ModelProto, images: np.ndarray, left_in_float: list[str]) -> bytes:
    """Each map's range is the one that these images give it, and so depends on no film that is read later."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "quantised.onnx")
        # The quantiser advises, on the root logger, a preparation that torch's exporter has already done.
        logging.disable(logging.WARNING)
        try:
            quantization.quantize_static(
                deepcopy(model),
                file,
                _CalibrationImages(images),
                op_types_to_quantize=["Conv", *PASS_FACTORS_ON],
                nodes_to_exclude=left_in_float,
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # to the levels that `round_weights` uses
            )
        finally:
            logging.disable(logging.NOTSET)
        return file.read_bytes()
