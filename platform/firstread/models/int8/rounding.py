"""Rounds each convolution's weights so that their errors cancel on real films.

The weights of a filter are rounded one after another, and those not yet rounded make up for each error, as far as
their inputs are correlated (Frantar et al., "GPTQ", 2023). The bias makes up for what is left of the mean.
"""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import NodeProto
from torch import Tensor
from torch.nn import functional

from firstread.models.int8.graph import Graph, attribute

LEVELS = 64
"""On either side of zero. Without VNNI, a CPU adds two products in 16 bits, and 2 x 255 x 64 is the most that fits."""
_PATCHES_A_FILM, _BLOCK = 160, 64
_PATCHES_AN_INPUT = 8
"""With fewer, what is unimportant cannot be told from what these films happen not to show."""
_DAMPING = 1e-4


def round_weights(graph: Graph, images: np.ndarray) -> None:
    """They stay floats, but lie on the grid that a symmetric quantiser with a scale for each filter will choose."""
    convolutions = graph.convolutions
    random, patches = torch.Generator().manual_seed(0), {node.name: list[Tensor]() for node in convolutions}
    for maps in graph.maps(sorted({node.input[0] for node in convolutions}), images):
        for node in convolutions:
            every = _patches(torch.from_numpy(maps[node.input[0]]), node, graph[node.input[1]].shape[2:])
            rows, columns = torch.unravel_index(
                torch.randperm(every.shape[:2].numel(), generator=random)[:_PATCHES_A_FILM], every.shape[:2]
            )
            patches[node.name].append(every[rows, columns].flatten(1))
    for node in convolutions:
        weights, bias = (torch.tensor(graph[name]) for name in node.input[1:])
        groups = attribute(node, "group", 1)
        inputs = torch.cat(patches.pop(node.name)).unflatten(1, (groups, -1)).transpose(0, 1)
        exact, mean = weights.flatten(1).unflatten(0, (groups, -1)), inputs.mean(1, keepdim=True)
        # The inputs that vary most go first, while most others can still make up for them.
        order = inputs.var(1).mean(0).argsort(descending=True, stable=True)
        centred = (inputs - mean)[..., order]
        covariance, wanted = centred.mT @ centred, exact[..., order]
        if inputs.shape[1] >= _PATCHES_AN_INPUT * inputs.shape[2]:
            wanted, covariance = _against_noise(wanted, covariance, inputs[..., order])
        rounded = _rounded(wanted, covariance)[..., order.argsort()]
        graph[node.input[1]] = rounded.reshape(weights.shape).numpy()
        graph[node.input[2]] = (bias + ((exact - rounded) * mean).sum(2).flatten()).numpy()


def _patches(maps: Tensor, node: NodeProto, kernel: Sequence[int]) -> Tensor:
    """What the filters see of maps (1, C, H, W) at each place: (rows, columns, C, kernel's height, kernel's width)."""
    top, left, bottom, right = attribute(node, "pads", [0] * 4)
    windows = functional.pad(maps[0], (left, right, top, bottom))
    strides, (down, across) = (attribute(node, name, [1, 1]) for name in ("strides", "dilations"))
    for axis, side, stride, gap in zip((1, 2), kernel, strides, (down, across), strict=True):
        windows = windows.unfold(axis, (side - 1) * gap + 1, stride)
    return windows[..., ::down, ::across].movedim(0, 2)


def _against_noise(weights: Tensor, covariance: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The weights that best give the same output from inputs rounded to 8 bits, and those inputs' covariance.

    Some filters take small differences between inputs that are much alike. Others do the same with less noise.
    """
    # A whole map's range is about a fifth wider than that of a sample. Zeros are stored exactly.
    step = 1.2 * (inputs.max() - inputs.min().clamp(max=0)) / 255
    noise = (inputs != 0).sum(1) * step**2 / 12
    noisy = covariance + torch.diag_embed(noise + 1e-6 * covariance.amax((1, 2))[:, None] + 1e-12)
    return weights - torch.linalg.solve(noisy, (weights * noise[:, None]).mT).mT, noisy


def _rounded(weights: Tensor, covariance: Tensor) -> Tensor:
    """Weights (groups, filters, inputs), given their inputs' covariance (groups, inputs, inputs)."""
    variances = covariance.diagonal(dim1=1, dim2=2)
    variances += _DAMPING * variances.mean(1, keepdim=True) + 1e-12
    # The upper Cholesky factor of the inverse, by way of the reversed matrix, which spares inverting it.
    reversed_factor, count = torch.linalg.cholesky(covariance.flip(1, 2)).flip(1, 2), weights.shape[2]
    spread = torch.linalg.solve_triangular(reversed_factor, torch.eye(count), upper=True)
    spread = spread / spread.diagonal(dim1=1, dim2=2)[..., None]
    largest = weights.abs().amax(2, keepdim=True).clamp(min=1e-20)
    # Each filter's largest weight sets its scale, so it has to stay as it is.
    lowest = torch.where(weights == largest, LEVELS, -LEVELS)
    highest = torch.where(weights == -largest, -LEVELS, LEVELS)
    levels = weights / largest * LEVELS
    for start in range(0, count, _BLOCK):
        end = min(start + _BLOCK, count)
        errors = torch.empty_like(levels[..., start:end])
        for at in range(start, end):
            whole = levels[..., at].round().clamp(lowest[..., at], highest[..., at])
            errors[..., at - start] = error = levels[..., at] - whole
            levels[..., at:end] -= error[..., None] * spread[:, None, at, at:end]
        levels[..., end:] -= errors @ spread[:, start:end, end:]
    return levels.round() * largest / LEVELS
