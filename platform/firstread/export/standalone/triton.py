"""The configuration with which Triton Inference Server serves an exported model."""

from collections.abc import Mapping, Sequence

import numpy as np

from firstread.export.standalone.files import TRITON_LABELS
from firstread.export.standalone.network import PIXELS, PROBABILITIES

_TYPES = {"float32": "TYPE_FP32", "uint8": "TYPE_UINT8"}
_LARGEST_BATCH = 16


def configuration(outputs: Mapping[str, np.ndarray]) -> str:
    """From one batch's outputs. It has no `name`, so that Triton takes the folder's."""
    tensors = [_tensor("input", PIXELS, "uint8", [-1, -1])]
    tensors += [_tensor("output", name, each.dtype.name, each.shape[1:]) for name, each in outputs.items()]
    lines = ['backend: "onnxruntime"', f"max_batch_size: {_LARGEST_BATCH}", *tensors, "dynamic_batching {}"]
    return "".join(f"{line}\n" for line in lines)


def _tensor(role: str, name: str, kind: str, shape: Sequence[int]) -> str:
    """Triton leaves the batch's axis out of `dims`."""
    fields = [f'name: "{name}"', f"data_type: {_TYPES[kind]}", f"dims: {list(shape)}"]
    fields += [f'label_filename: "{TRITON_LABELS}"'] if name == PROBABILITIES else []
    return "\n  ".join([f"{role} {{", *fields]) + "\n}"
