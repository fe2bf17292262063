"""torchxrayvision's DenseNet on a folder, as its README uses it but in batches, and with random weights.

python -m tests.benchmarks.densenet IMAGE_OR_FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
import torchxrayvision as xrv
from PIL import Image

if __name__ == "__main__":
    given = Path(sys.argv[1])
    paths = sorted(given.iterdir()) if given.is_dir() else [given]
    model, resize = xrv.models.DenseNet().eval(), xrv.datasets.XRayResizer(224)
    for start in range(0, len(paths), 8):
        films = [np.asarray(Image.open(path).convert("L")) for path in paths[start : start + 8]]
        images = np.stack([resize(xrv.datasets.normalize(film, 255)[None]) for film in films])
        with torch.inference_mode():
            for scores in model(torch.from_numpy(images)).sigmoid().tolist():
                print(json.dumps(scores))
