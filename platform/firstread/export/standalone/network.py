"""All that the exported file computes, as one torch module."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from firstread.export.standalone.bars import within_bars
from firstread.export.standalone.int8 import Placeholder
from firstread.export.standalone.preparation import squashed, uncropped, with_contrast
from firstread.inference.finetuned import FinetunedReader
from firstread.inference.reader import Reader
from firstread.lexicon.descriptions import Description
from firstread.models.int8.running import Int8Backbone
from firstread.models.pixels import resizing_weights

PIXELS, PROBABILITIES, HEAT_MAPS, MASKS = "pixels", "probabilities", "heat_maps", "masks"


class WholeModel(nn.Module):
    """From grey images, uint8 (N, H, W), to `output_names`. It takes the model over."""

    def __init__(self, model: Reader | FinetunedReader, describe: Mapping[str, Description]) -> None:
        super().__init__()
        self.findings, self.film_size = [*model.findings, *describe], model.image_size
        self.network = _ReaderNetwork(model, describe) if isinstance(model, Reader) else _FinetunedNetwork(model)
        self.output_names = [PROBABILITIES, HEAT_MAPS, *([MASKS] if model.manifest.kind == "segmenter" else [])]
        # ONNX's own resizing weighs an image's edges otherwise.
        self.resizing = nn.Buffer(resizing_weights(self.film_size, self.network.image_size))
        scaling = np.array(model.calibration.scaling(len(self.findings)))
        self.slopes, self.intercepts = (nn.Buffer(torch.tensor(each, dtype=torch.float32)) for each in scaling)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        (rows, columns), (height, width) = within_bars(pixels), pixels.shape[1:]
        films = with_contrast(squashed(pixels, rows, columns, self.film_size))
        logits, *maps = self.network((self.resizing @ (films[:, None].double() / 255) @ self.resizing.T).float())
        heat_maps, *masks = (uncropped(each, rows, columns, height, width) for each in maps)
        shown = ((rows[1] - rows[0]) * (columns[1] - columns[0])).float()[..., None, None] / height / width
        probabilities = (logits * self.slopes + self.intercepts).sigmoid()
        return probabilities, heat_maps, *((each * shown >= 0.5).to(torch.uint8) for each in masks)


class _ReaderNetwork(nn.Module):
    def __init__(self, reader: Reader, describe: Mapping[str, Description]) -> None:
        super().__init__()
        self.predictor, described = reader.predictor, reader.described_vectors(describe)
        self.parts = nn.ModuleList([self.predictor.finder, self.predictor.label_network])
        self.image_size = self.predictor.image_size
        if isinstance(self.predictor.backbone, Int8Backbone):
            self.predictor.backbone = Placeholder(self.predictor.backbone)
        self.register_buffer("described", None if described is None else described.clone())

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        logits, _, _, heat_maps, _ = self.predictor.tensors(images, self.described)  # type: ignore[arg-type]
        return logits, heat_maps


class _FinetunedNetwork(nn.Module):
    def __init__(self, reader: FinetunedReader) -> None:
        super().__init__()
        self.network, self.image_size = reader.network, reader.network.image_size

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        maps = self.network(images)
        masks = [(maps >= 0).float()] if self.network.outline.kind == "segmenter" else []
        return self.network.scores(maps), self.network.heat_maps(maps), *masks
