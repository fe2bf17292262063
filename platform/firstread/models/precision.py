"""The device and number format to compute in."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

import numpy as np
import torch
from torch import Tensor, nn

from firstread.core.gpus import usable_gpu


def current_device() -> torch.device:
    return torch.device("cuda", torch.cuda.current_device()) if usable_gpu() else torch.device("cpu")


def has_bf16(device: torch.device) -> bool:
    """Asked of the hardware, because emulated bf16 is many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def autocast(device: torch.device, precision: str = "auto") -> AbstractContextManager[object]:
    """For training, where gradients need the range of bf16."""
    enabled = precision == "bf16" or (precision == "auto" and has_bf16(device))
    return computing_in(torch.bfloat16 if enabled else torch.float32, device)


def inference_dtype(device: torch.device) -> torch.dtype:
    """Every GPU has fp16, which rounds eight times as finely as bf16."""
    if device.type == "cuda":
        return torch.float16
    return torch.bfloat16 if has_bf16(device) else torch.float32


def computing_in(dtype: torch.dtype, device: torch.device) -> AbstractContextManager[object]:
    reduced = dtype != torch.float32
    return torch.autocast(device.type, dtype if reduced else None, enabled=reduced)


@torch.inference_mode()
def inferred(network: Callable[[Tensor], Sequence[Tensor]], images: Tensor, dtype: torch.dtype) -> list[np.ndarray]:
    """A network's outputs, each with a row for each image. An image that overflows `dtype` is done again in fp32."""
    with computing_in(dtype, images.device):
        outputs = [output.float().cpu().numpy() for output in network(images)]
    overflowed = np.flatnonzero(~np.isfinite(outputs[0]).reshape(len(images), -1).all(1))
    if len(overflowed) and dtype != torch.float32:
        for output, again in zip(outputs, inferred(network, images[overflowed], torch.float32), strict=True):
            output[overflowed] = again
    return outputs


class InFp32(nn.Sequential):
    """Layers that autocast leaves alone."""

    def forward(self, values: Tensor) -> Tensor:
        with computing_in(torch.float32, values.device):
            return super().forward(values.float())
