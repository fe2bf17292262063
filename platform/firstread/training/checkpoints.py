"""Checkpoints of the training loop, as safetensors files that each carry a digest of their content."""

import hashlib
import json
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor, nn

from firstread.core import storage
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.weights import look_damaged
from firstread.training import workers

FORMAT = 1
LAST = "last.safetensors"
PREVIOUS = "previous.safetensors"
"""The one before the last, kept until training ends."""
BEST = "best.safetensors"
_ADVICE = "Run the same command again to make it again."


class Resumed(NamedTuple):
    progress: dict[str, Any]
    """As it was saved. Empty where training starts from the beginning."""
    damaged: list[str]
    """The files that were passed over."""


def _digest(tensors: dict[str, Tensor], progress: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(progress).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _write(location: str, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    notes = bytearray(json.dumps({"format": FORMAT, "digest": _digest(packed, progress), **progress}).encode())
    with storage.new_file(location) as path:
        save_file({**packed, "progress": torch.frombuffer(notes, dtype=torch.uint8)}, path)


def _read(location: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        tensors = load(storage.read_bytes(location) if storage.exists(location) else b"")
        progress = json.loads(tensors.pop("progress").numpy().tobytes())
        written_as, digest = progress.pop("format"), progress.pop("digest", None)
    except (SafetensorError, KeyError, ValueError):
        raise DamagedFile(location, _ADVICE) from None
    if written_as > FORMAT:
        raise FirstreadError(f"{location} was written by a newer firstread. Upgrade, or use another --out.")
    if (digest != _digest(tensors, progress)) if digest else _old_one_looks_damaged(tensors):
        raise DamagedFile(location, _ADVICE)
    return tensors, progress


def _old_one_looks_damaged(tensors: dict[str, Tensor]) -> bool:
    """An optimiser's state is rightly zero where a weight has had no gradient."""
    return look_damaged({name: each.numpy() for name, each in tensors.items() if not name.startswith("optimiser/")})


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
    if storage.exists(last := storage.join(folder, LAST)):
        storage.duplicate(last, storage.join(folder, PREVIOUS))
    _write(last, tensors, progress)


def remove_previous(folder: str) -> None:
    storage.remove(storage.join(folder, PREVIOUS))


def resume(folder: str, module: nn.Module, optimiser: torch.optim.Optimizer) -> Resumed:
    """Restore the latest checkpoint from which training can end as it would have done with no damage."""
    last, previous, best = (storage.join(folder, name) for name in (LAST, PREVIOUS, BEST))
    damaged = []
    try:
        best_epoch = _read(best)[1]["epoch"]
    except DamagedFile:
        best_epoch = 0
    for location in filter(storage.exists, (last, previous)):
        try:
            tensors, progress = _read(location)
        except DamagedFile:
            damaged.append(location)
            continue
        best_is_lost = best_epoch < progress["best_epoch"]
        if best_is_lost and best not in damaged:
            damaged.append(best)
        if best_is_lost and progress["step"] != progress["history"][progress["best_epoch"] - 1]["step"]:
            continue
        _restore(module, optimiser, tensors, location)
        if best_is_lost and workers.rank() == 0:
            save_best(folder, module, progress["best_epoch"])
        return Resumed(progress, damaged)
    return Resumed({}, damaged)


def _restore(module: nn.Module, optimiser: torch.optim.Optimizer, tensors: dict[str, Tensor], location: str) -> None:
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
