"""Checkpoints of the training loop, as safetensors files that are whole or absent."""

import json
from typing import Any

import torch
from safetensors.torch import load, save_file
from torch import Tensor, nn

from firstread.core import storage
from firstread.core.errors import FirstreadError

FORMAT = 1
LAST = "last.safetensors"
BEST = "best.safetensors"


def _write(location: str, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
    notes = bytearray(json.dumps({"format": FORMAT, **progress}).encode())
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    with storage.new_file(location) as path:
        save_file({**packed, "progress": torch.frombuffer(notes, dtype=torch.uint8)}, path)


def _read(location: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    tensors = load(storage.read_bytes(location))
    progress = json.loads(tensors.pop("progress").numpy().tobytes())
    if progress.pop("format") > FORMAT:
        raise FirstreadError(f"{location} was written by a newer firstread. Upgrade, or use another --out.")
    return tensors, progress


def _learned(module: nn.Module) -> dict[str, Tensor]:
    """Frozen weights are left out: whoever builds the module has them already."""
    frozen = {name for name, parameter in module.named_parameters() if not parameter.requires_grad}
    return {name: tensor for name, tensor in module.state_dict().items() if name not in frozen}


def _load_learned(module: nn.Module, weights: dict[str, Tensor], location: str) -> None:
    if set(weights) != set(_learned(module)):
        raise FirstreadError(f"{location} is the checkpoint of another network.")
    module.load_state_dict(weights, strict=False)


def save_best(folder: str, module: nn.Module, epoch: int) -> None:
    _write(storage.join(folder, BEST), _learned(module), {"epoch": epoch})


def load_best(folder: str, module: nn.Module) -> None:
    location = storage.join(folder, BEST)
    _load_learned(module, _read(location)[0], location)


def save_last(folder: str, module: nn.Module, optimiser: torch.optim.Optimizer, progress: dict[str, Any]) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in _learned(module).items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": tensor for name, tensor in state.items()}
    _write(storage.join(folder, LAST), tensors, progress)


def load_last(folder: str, module: nn.Module, optimiser: torch.optim.Optimizer) -> dict[str, Any] | None:
    """Restore the weights and the optimiser, and return what was saved with them; None with no checkpoint."""
    location = storage.join(folder, LAST)
    if not storage.exists(location):
        return None
    tensors, progress = _read(location)
    weights: dict[str, Tensor] = {}
    state: dict[int, dict[str, Tensor]] = {}
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    for key, tensor in tensors.items():
        kind, _, name = key.partition("/")
        if kind == "weights":
            weights[name] = tensor
            continue
        index, _, name = name.partition("/")
        # The fused optimiser takes its state to be laid out as the parameter is, which may be channels-last.
        like = parameters[int(index)]
        laid_out = torch.empty_like(like).copy_(tensor) if tensor.ndim and tensor.shape == like.shape else tensor
        state.setdefault(int(index), {})[name] = laid_out
    _load_learned(module, weights, location)
    optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})
    return progress
