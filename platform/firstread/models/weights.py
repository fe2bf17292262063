"""How a network is stored: its weights, and an outline from which to build it again."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from firstread.core.errors import DamagedFile

WEIGHTS, OUTLINE = "weights.safetensors", "network.json"


def save_weights(module: nn.Module, path: Path) -> None:
    # As copies, since safetensors refuses weights that two layers share.
    weights, plain = module.state_dict(), torch.contiguous_format
    save_file({name: tensor.to("cpu", copy=True, memory_format=plain) for name, tensor in weights.items()}, path)


def load_weights(module: nn.Module, path: Path, without: str | tuple[str, ...] = ()) -> None:
    """`without` is how the names of weights start that the module lacks on purpose."""
    weights = {name: tensor for name, tensor in load_file(path).items() if not name.startswith(without)}
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise DamagedFile(path, "Its weights do not match its network.") from error
