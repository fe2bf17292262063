"""Gives all channels of a map the same range, without changing what the network computes.

A map in 8 bits has one scale, so its widest channel would leave the others a few levels each. A channel's factor can
be taken out in the convolution that makes it and put back in those that read it, since all between is linear for
positive factors (Nagel et al., "Data-free quantization through weight equalization and bias correction", 2019).
"""

import numpy as np
from onnx import helper

from firstread.models.int8.graph import Graph, attribute

PASS_FACTORS_ON = ("Relu", "Add", "MaxPool", "AveragePool")
_NARROWEST = 0.02
"""A channel that these films hardly excite keeps this share of the widest one's range, for other films' sake."""


def balance_channels(graph: Graph, images: np.ndarray) -> None:
    families = _families(graph)
    # What a ReLU removes is never stored.
    names = sorted(name for family in families for name in family if not _feeds_only_relu(graph, name))
    ranges: dict[str, np.ndarray] = dict.fromkeys(names, np.zeros(1))
    for maps in graph.maps(names, images):
        ranges = {name: np.maximum(ranges[name], abs(maps[name]).max((0, 2, 3))) for name in names}
    for family in families:
        widest = np.max([ranges[name] / (ranges[name].max() or 1) for name in family if name in ranges], axis=0)
        _divide(graph, family, widest.clip(_NARROWEST))


def _feeds_only_relu(graph: Graph, name: str) -> bool:
    return {node.op_type for node in graph.nodes if name in node.input} == {"Relu"}


def _families(graph: Graph) -> list[set[str]]:
    """Sets of maps that must share their factors, where convolutions make all that enters the set."""
    family_of = {node.output[0]: {node.output[0]} for node in graph.convolutions}
    known = set(family_of)
    for node in graph.nodes:
        if node.op_type in PASS_FACTORS_ON:
            joined = set(node.output).union(*(family_of.get(name, {name}) for name in node.input))
            family_of |= dict.fromkeys(joined, joined)
            known.update(node.output)
    known -= {output.name for output in graph.model.graph.output}
    distinct = {min(family): family for family in family_of.values()}
    return [family for _, family in sorted(distinct.items()) if family <= known]


def _divide(graph: Graph, family: set[str], factors: np.ndarray) -> None:
    for node in graph.convolutions:
        weights, bias = (graph[name] for name in node.input[1:])
        if node.output[0] in family:
            weights, bias = weights / factors[:, None, None, None], bias / factors
        if node.input[0] in family:
            by_group = factors.reshape(attribute(node, "group", 1), -1, 1, 1)
            weights = weights * by_group.repeat(len(weights) // len(by_group), axis=0)
        graph[node.input[1]], graph[node.input[2]] = weights, bias
    for place, node in reversed(list(enumerate(graph.nodes))):
        if node.op_type in PASS_FACTORS_ON or node in graph.convolutions:
            continue
        for slot, name in enumerate(node.input):
            if name in family:
                node.input[slot] = restored = f"{node.name}.restored_{slot}"
                graph[f"{restored}.factors"] = factors[:, None, None]
                graph.nodes.insert(place, helper.make_node("Mul", [name, f"{restored}.factors"], [restored], restored))
