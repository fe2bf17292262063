"""Training and inference on each device, against fp32 on the CPU. It needs no Ray and no download.

The CUDA cases skip without a GPU. The CPU cases run the same lines, so these cannot go stale unseen.
"""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from tests.models.small import small_finder
from tests.training.test_pretraining import FINDINGS, PIXELS, objective

from firstread.models.ffl import FineHead
from firstread.models.pixels import resize
from firstread.models.predictor import Predictor
from firstread.models.transfer import Transferred
from firstread.reports import FineLabel
from firstread.settings.finetune import FinetuneSettings
from firstread.settings.training import PretrainSettings
from firstread.training import workers
from firstread.training.augment import augment, draw_views
from firstread.training.feature_cache import cached_films
from firstread.training.films import Films
from firstread.training.finetuning import Finetuning, LabelledFilms
from firstread.training.loop import fit, loaded_ahead

CPU = torch.device("cpu")
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
DESIGNS = [{}, {"design": "paper", "patch_positions": False}, {"architecture": "vit_tiny_patch16_224"}]
LABELS = [FineLabel.parse(f"anatomical_finding|yes|pleural_effusion|{side}") for side in ("left", "right")]


@pytest.fixture(params=["cpu", pytest.param("cuda:0", marks=NEEDS_GPU)])
def device(request, monkeypatch):
    monkeypatch.setattr(workers, "current_device", lambda: torch.device(request.param))
    return torch.device(request.param)


@pytest.mark.parametrize("recipe", ["none", "gentle", "mavl", "crop", "ffl"])
def test_augmentation_gives_the_same_pictures(device, recipe):
    pixels, views = torch.from_numpy(PIXELS), draw_views(recipe, len(PIXELS), np.random.default_rng(0))
    there = augment(pixels.to(device), views._make(each.to(device) for each in views), 64, recipe)
    assert there.device == device and (there.cpu() - augment(pixels, views, 64, recipe)).abs().mean() < 1e-4


@pytest.mark.parametrize("design", DESIGNS)
def test_a_batch_gives_the_same_losses(device, design):
    here = objective(**design).eval()
    batch = here.load(np.arange(6), np.random.default_rng(0))
    (moved,) = loaded_ahead(lambda _: batch, [0], device)
    expected, losses = here(batch), copy.deepcopy(here).to(device)(moved)
    # The location loss draws its negatives from the device's own generator.
    for name in ("contrastive", "supervised"):
        assert losses[name].item() == pytest.approx(expected[name].item(), rel=0.01)


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_pretraining_learns_and_resumes(device, precision, tmp_path):
    settings = PretrainSettings(epochs=4, batch_size=8, learning_rate=3e-3, sampled_findings=2, precision=precision)
    first = fit(objective(settings), replace(settings, epochs=2), str(tmp_path)).history
    history = fit(objective(settings), settings, str(tmp_path)).history
    assert history[:2] == first and history[3]["loss"] < history[0]["loss"]


@pytest.mark.parametrize("architecture", ["resnet10t", "vit_tiny_patch16_224"])
def test_cached_features_equal_fresh_ones(device, architecture, tmp_path):
    backbone, films = small_finder(architecture=architecture, frozen_stages=2).backbone, Films(PIXELS, "gentle")
    fresh = films.trunk(films.load(np.arange(4)), backbone)
    with cached_films(films, backbone.to(device), 2, str(tmp_path), lambda share: None) as cached:
        assert (cached.trunk(cached.load(np.arange(4)), backbone) - fresh).norm() < 0.02 * fresh.norm()


@pytest.mark.parametrize("kind", ["classifier", "segmenter"])
def test_finetuning_learns(device, kind, tmp_path):
    truth = (np.arange(len(PIXELS)) % 2).astype(np.int8)[:, None]
    masks = np.zeros((len(PIXELS), 1, 72, 72), np.uint8)
    masks[1::2, :, 16:56, 16:56] = 1
    pixels = PIXELS // 4 + 150 * masks[:, 0]
    films = LabelledFilms(pixels, truth, np.arange(len(truth)), masks if kind == "segmenter" else None)
    settings = FinetuneSettings(start="scratch", epochs=3, batch_size=8, min_epoch_images=24, decoder_width=16)
    network = Transferred.start(kind, 1, small_finder(), None, settings)
    history = fit(Finetuning(network, films, films, settings), settings, str(tmp_path)).history
    assert history[-1]["loss"] < history[0]["loss"]


@pytest.mark.parametrize("design", DESIGNS)
def test_inference_as_shipped_agrees_with_fp32_whatever_is_in_the_batch(device, design):
    finder = small_finder(FINDINGS, **design)
    networks = finder, FineHead(LABELS, FINDINGS, finder.classifier.in_features)
    exact = Predictor(*copy.deepcopy(networks), LABELS, CPU, torch.float32)
    shipped = Predictor(*networks, LABELS, device)
    images, described = resize(torch.from_numpy(PIXELS[:8]), 64), torch.randn(1, 9, 24)
    outputs = shipped(images.to(device), described)
    for found, expected in zip(outputs, exact(images, described), strict=True):
        np.testing.assert_allclose(found, expected, atol=0.1)
    images[1:] = 1 - images[1:]
    for found, expected in zip(shipped(images.to(device), described), outputs, strict=True):
        np.testing.assert_array_equal(found[0], expected[0])
