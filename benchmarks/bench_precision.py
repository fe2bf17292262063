"""What inference in 16 or 8 bits changes, on the validation split of a finished run.

python -m benchmarks.bench_precision RUN [--quick]
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from benchmarks.timing import header, row

from firstread import Reader
from firstread.datasets.shards import Shards
from firstread.metrics.classification import mean_auc
from firstread.models.int8 import running as int8
from firstread.models.precision import current_device, inference_dtype

FORMATS = {"fp32": torch.float32, "bf16, as on a CPU that has it": torch.bfloat16, "fp16, as on a GPU": torch.float16}
INT8 = "int8, as on a CPU"


def main(run, films):
    shards, exact = Shards.open(run / "shards"), None
    pixels = shards.pixels("val")[:films]
    header(
        f"{len(pixels):,} validation films",
        "Mean AUC",
        "Mean change in a probability",
        "Largest",
        "Alone or in a batch",
    )
    has_int8 = (run / "model" / int8.FILE).exists() and current_device().type == "cpu"
    for name, dtype in (FORMATS | ({INT8: inference_dtype(current_device())} if has_int8 else {})).items():
        with (
            patch("firstread.models.predictor.inference_dtype", return_value=dtype),
            patch.dict(os.environ, {int8.SWITCH: str(int(name == INT8))}),
        ):
            reader = Reader.load(run / "model")
        seen = np.isin(reader.findings, reader.seen)
        scores = reader.observe(pixels).probabilities[:, seen]
        alone = np.concatenate([reader.observe(film[None]).probabilities[:, seen] for film in pixels[:40]])
        exact = scores if exact is None else exact
        auc, change = (
            mean_auc(shards.annotations("val").truth(reader.findings)[:films, seen], scores),
            abs(scores - exact),
        )
        row(name, f"{auc:.4f}", f"{change.mean():.5f}", f"{change.max():.3f}", f"{abs(alone - scores[:40]).max():.6f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), 24 if "--quick" in sys.argv else None)
