"""Everything that a model computes from pixels, in one pass and in its fastest form."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor

from firstread.models.encoders import BackboneSpec
from firstread.models.ffl import FineHead, Pyramids, owners
from firstread.models.mavl import Finder
from firstread.models.precision import computing_in, inference_dtype, inferred
from firstread.models.weights import load_weights, save_weights
from firstread.reports import FineLabel

LABEL_WEIGHTS, PYRAMID_SPECS = "labels.safetensors", "pyramids.json"


class Outputs(NamedTuple):
    logits: np.ndarray
    """(B, C), before calibration."""
    details: np.ndarray
    """(B, F), for `Predictor.fine_probabilities`."""
    aspects: np.ndarray
    heat_maps: np.ndarray
    embedding: np.ndarray


def save_label_network(network: FineHead | Pyramids, folder: Path) -> None:
    save_weights(network, folder / LABEL_WEIGHTS)
    if isinstance(network, Pyramids):
        (folder / PYRAMID_SPECS).write_bytes(msgspec.json.encode(network.specs))


def load_label_network(folder: Path, labels: Sequence[FineLabel], finder: Finder) -> FineHead | Pyramids:
    network: FineHead | Pyramids
    if (folder / PYRAMID_SPECS).exists():
        specs = msgspec.json.decode((folder / PYRAMID_SPECS).read_bytes(), type=dict[str, BackboneSpec])
        vgg, resnet = specs["vgg"].architecture, specs["resnet"].architecture
        network = Pyramids(labels, finder.findings, vgg, resnet, specs=specs)
    else:
        network = FineHead(labels, finder.findings, finder.classifier.in_features)
    load_weights(network, folder / LABEL_WEIGHTS)
    return network


class Predictor:
    """It takes the networks over: they cannot be trained or saved afterwards."""

    def __init__(
        self,
        finder: Finder,
        label_network: FineHead | Pyramids,
        labels: Sequence[FineLabel],
        device: torch.device,
        dtype: torch.dtype | None = None,
    ) -> None:
        self.finder, self.label_network, self.device = finder.eval().to(device), label_network.eval().to(device), device
        self.owner, self.dtype = owners(labels, finder.findings).numpy(), dtype or inference_dtype(device)
        finder.backbone.fix_for_inference(self.dtype)
        self.image_size = finder.backbone.image_size
        self.backbone: Callable[[Tensor], Tensor] = finder.backbone
        """What computes the features. An `Int8Backbone` may take its place."""

    def __call__(self, images: Tensor, described: Tensor | None = None) -> Outputs:
        """From grey images (B, 1, S, S) in [0, 1], at the backbone's size."""
        described = None if described is None else described.to(self.device)
        return Outputs(*inferred(partial(self.tensors, described=described), images, self.dtype))

    def tensors(self, images: Tensor, described: Tensor | None) -> tuple[Tensor, ...]:
        """The fields of `Outputs`, in the caller's precision."""
        found = self.finder.find(self.backbone(images).float(), described)
        logits = found.logits.float()
        if isinstance(self.label_network, FineHead):
            details = self.label_network(found.features)
        else:
            # Their early layers are as easily upset by bf16 as the backbone's.
            with computing_in(torch.float32 if self.dtype == torch.bfloat16 else self.dtype, self.device):
                core, fine = self.label_network(images)
            columns, details = self.label_network.core_findings, fine.sigmoid()
            logits[:, columns] = (logits[:, columns] + core) / 2
        return logits, details, found.aspects, found.heat_maps, found.embedding

    def fine_probabilities(self, probabilities: np.ndarray, details: np.ndarray) -> np.ndarray:
        """The head's details are conditional on their finding, whose probability is known only once calibrated."""
        return details * probabilities[:, self.owner] if isinstance(self.label_network, FineHead) else details
