"""`firstread export` as a function."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from onnx import helper
from PIL import Image

from firstread import __version__
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.export.standalone import triton
from firstread.export.standalone.files import ABOUT, MODEL, TRITON_CONFIGURATION, TRITON_LABELS, TRITON_MODEL, claim
from firstread.export.standalone.int8 import fill_in
from firstread.export.standalone.network import PIXELS, WholeModel
from firstread.inference import folder
from firstread.inference.base import notice_for
from firstread.inference.finetuned import FinetunedReader
from firstread.inference.reader import Reader
from firstread.lexicon.descriptions import Description
from firstread.models.int8 import running as int8
from firstread.models.onnx_files import OPSET, session_of, to_onnx

_TOLERANCE = 0.005
_NOT_INCLUDED = (
    "Decoding: give upright 8-bit grey levels with bright bones, as a viewer shows them.",
    "The view check and every other refusal: a lateral, a child's film, another body part or a blank gets scores too.",
    "The check for cut-off anatomy, without which a finding may be called absent where the film does not show it.",
    "Calls, sides, suggestions, the abnormal and urgency scores, and drafts.",
)


def export_model(
    model: Location, out: Location, describe: Mapping[str, Description] | None = None, *, fp32: bool = False
) -> dict[str, Any]:
    """Write `out`, which appears whole or not at all. Returns the content of its export.json."""
    claim(model, out, describing=bool(describe))
    manifest, cpu = folder.read_manifest(model), torch.device("cpu")
    with folder.opened(model) as local:
        is_reader = manifest.kind == "reader"
        in_int8 = int8.FILE in manifest.digests and int8.int8_is_wanted() and not fp32
        backbone = (local / int8.FILE).read_bytes() if in_int8 else None
        reader = (
            Reader(model, manifest, local, device=cpu, in_floats=not in_int8)
            if is_reader
            else FinetunedReader(manifest, local, device=cpu)
        )
    whole = WholeModel(reader, describe or {}).eval()
    content, outputs = _checked_file(whole, manifest, backbone)
    about = _about(reader, whole, outputs) | {"encoder_precision": "int8" if in_int8 else "fp32"}
    files = {
        MODEL: content,
        TRITON_MODEL: content,
        TRITON_CONFIGURATION: triton.configuration(outputs).encode(),
        TRITON_LABELS: "".join(f"{name}\n" for name in whole.findings).encode(),
    }
    with storage.new_folder(out, marker=ABOUT) as new:
        for name, each in files.items():
            storage.write_bytes(new / name, each)
        storage.write_json(new / ABOUT, about)
    return about


def _trial_images(count: int, height: int, width: int) -> np.ndarray:
    blotches = np.random.default_rng(0).integers(256, size=(count, 12, 12), dtype=np.uint8)
    pictures = (Image.fromarray(each).resize((width, height), Image.Resampling.BICUBIC) for each in blotches)
    return np.stack([np.asarray(each) for each in pictures])


def _checked_file(
    whole: WholeModel, manifest: folder.Manifest, int8_backbone: bytes | None
) -> tuple[bytes, dict[str, np.ndarray]]:
    """And its outputs for images of another size and number than it was traced with, which must be torch's."""
    traced, tried = _trial_images(2, 301, 277), _trial_images(3, 230, 260)
    try:
        model = to_onnx(whole, torch.from_numpy(traced), PIXELS, whole.output_names, dict(enumerate("NHW")))
        if int8_backbone:
            fill_in(model, int8_backbone)
        helper.set_model_props(model, {"firstread_model": manifest.id, "notice": notice_for(manifest)})
        content = model.SerializeToString()
        outputs = session_of(content).run(whole.output_names, {PIXELS: tried})
    except Exception as error:  # The exporter, protobuf and ONNX Runtime each raise their own kinds.
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
        raise FirstreadError(f"This model's network cannot be written as one ONNX file ({cause}).") from error
    with torch.inference_mode():
        expected = whole(torch.from_numpy(tried))[0].numpy()
    if not (difference := abs(outputs[0] - expected).max()) <= _TOLERANCE:
        raise FirstreadError(
            f"As ONNX, this model's probabilities would be off by {difference:.3f}. Nothing was written."
        )
    return content, dict(zip(whole.output_names, outputs, strict=True))


def _about(reader: Reader | FinetunedReader, whole: WholeModel, outputs: Mapping[str, np.ndarray]) -> dict[str, Any]:
    manifest, rule = reader.manifest, reader.rule
    return {
        "model": manifest.id,
        "kind": manifest.kind,
        "version": __version__,
        "notice": notice_for(manifest),
        "synthetic": manifest.synthetic,
        "opset": OPSET,
        "inputs": {PIXELS: {"type": "uint8", "shape": ["N", "H", "W"]}},
        "outputs": {name: {"type": each.dtype.name, "shape": ["N", *each.shape[1:]]} for name, each in outputs.items()},
        "findings": whole.findings,
        "thresholds": rule.thresholds,
        "rule_outs": rule.rule_outs,
        "suggest_from": rule.suggest_from,
        "not_assessed": {
            name: rule.not_assessed.get(name, "no threshold") if name in rule.findings else "only described"
            for name in whole.findings
            if name not in rule.thresholds
        },
        "calibrated": reader.calibrated,
        "unchecked": rule.unchecked,
        "ancestors": rule.ancestors,
        "not_included": _NOT_INCLUDED,
    }
