"""Networks as ONNX: writing one from torch, and opening one in ONNX Runtime."""

import logging
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import onnxruntime
import torch
from torch import Tensor, nn

if TYPE_CHECKING:
    from onnx import ModelProto

OPSET = 18
_ERRORS_ONLY = 3


def to_onnx(
    network: nn.Module,
    example: Tensor,
    input_name: str,
    output_names: Sequence[str],
    free_axes: dict[int, str] | None = None,
) -> "ModelProto":
    """Raises torch.onnx.OnnxExporterError. `free_axes` names the input's axes that may have any length."""
    import onnx_ir.passes.common

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            network.eval(),
            (example,),
            input_names=[input_name],
            output_names=output_names,
            dynamic_shapes=(free_axes,) if free_axes else None,
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    # The exporter notes where each node came from, with the paths of this machine's files.
    onnx_ir.passes.common.ClearMetadataAndDocStringPass()(program.model)
    model: ModelProto = program.model_proto
    return model


def session_of(model: bytes) -> onnxruntime.InferenceSession:
    """It has no threads of its own: it computes on its caller's, and several may call it at once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, _ERRORS_ONLY
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
