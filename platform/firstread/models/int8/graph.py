"""A backbone's ONNX graph, with its weights at hand and its inner maps in view."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from firstread.models.int8.running import INPUT
from firstread.models.onnx_files import session_of


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        """It changes `model` in place. Each convolution gets weights and a bias that are its alone."""
        self.model, self.nodes = model, model.graph.node
        self._stored = {each.name: each for each in model.graph.initializer}
        self.convolutions = [
            node for node in self.nodes if node.op_type == "Conv" and all(n in self._stored for n in node.input[1:])
        ]
        for node in self.convolutions:
            weights, *bias = (self[name] for name in node.input[1:])
            node.input[1:] = [f"{node.name}.weights", f"{node.name}.bias"]
            self[node.input[1]], self[node.input[2]] = weights, bias[0] if bias else np.zeros(len(weights))
        used = {name for node in self.nodes for name in node.input}
        for name in self._stored.keys() - used:
            model.graph.initializer.remove(self._stored.pop(name))

    def __getitem__(self, name: str) -> np.ndarray:
        return numpy_helper.to_array(self._stored[name])

    def __setitem__(self, name: str, values: np.ndarray) -> None:
        if name not in self._stored:
            self._stored[name] = self.model.graph.initializer.add()
        self._stored[name].CopyFrom(numpy_helper.from_array(values.astype(np.float32), name))

    def maps(self, names: Sequence[str], images: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
        """For each of the images (N, 1, S, S), these inner tensors."""
        opened = deepcopy(self.model)
        opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
        session = session_of(opened.SerializeToString())
        for image in images:
            yield dict(zip(names, session.run(names, {INPUT: image[None]}), strict=True))


def attribute(node: onnx.NodeProto, name: str, default: Any) -> Any:
    return next((helper.get_attribute_value(each) for each in node.attribute if each.name == name), default)
