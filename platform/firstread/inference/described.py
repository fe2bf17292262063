"""Findings that `calibrate` gave a model by description. Their text vectors lie beside the unchanged weights."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

VECTORS = "described.safetensors"


def add_vectors(local: Path, vectors: torch.Tensor) -> None:
    earlier = [load_file(local / VECTORS)["texts"]] if (local / VECTORS).exists() else []
    save_file({"texts": torch.cat([*earlier, vectors.float().cpu()])}, local / VECTORS)


def with_described(texts: torch.Tensor, local: Path) -> torch.Tensor:
    """A network's text vectors, with those of the described findings before the healthy chest's, which are last."""
    if not (local / VECTORS).exists():
        return texts
    return torch.cat([texts[:-1], load_file(local / VECTORS)["texts"].to(texts), texts[-1:]])
