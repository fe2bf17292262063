import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from tests.models.small import small_finder

from firstread.core.errors import FirstreadError
from firstread.settings.training import PretrainSettings
from firstread.training import feature_cache
from firstread.training.feature_cache import cache_shortfall, cached_films, views_to_cache
from firstread.training.films import Films

FILMS = Films(np.random.default_rng(0).integers(256, size=(5, 72, 72), dtype=np.uint8), "gentle")


def encoder(architecture="test_convnext", frozen=3):
    return small_finder(architecture=architecture, frozen_stages=frozen).backbone


def features(backbone, folder):
    """Through the cache, with the number of chunks that had to be computed."""
    computed = []
    with cached_films(FILMS, backbone, 2, str(folder), computed.append) as films, torch.no_grad():
        return films.features(films.load(np.arange(5)), backbone), len(computed)


def test_a_frozen_encoder_runs_once(tmp_path, monkeypatch):
    backbone = encoder()
    fresh = FILMS.features(FILMS.load(np.arange(5)), backbone)
    first, computed = features(backbone, tmp_path)
    assert computed == 2 and (first - fresh).norm() < 0.02 * fresh.norm()
    monkeypatch.setattr(backbone, "maps", None)
    assert features(backbone, tmp_path)[0].equal(first)


def test_the_cache_belongs_to_the_frozen_weights_alone(tmp_path):
    backbone = encoder("resnet10t", 2)
    features(backbone, tmp_path)
    trained = copy.deepcopy(backbone)
    trained.net.layer3[0].bn1.running_mean += 1
    trained.net.layer3[0].conv1.weight.data += 1
    assert features(trained, tmp_path)[1] == 0
    trained.net.layer2[0].bn1.running_mean += 1
    assert features(trained, tmp_path)[1] == 2


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:200], lambda whole: whole[:500] + bytes(99) + whole[599:], lambda whole: b""]
)
def test_a_damaged_chunk_is_named_and_made_again(damage, tmp_path, capsys):
    backbone = encoder()
    expected, _ = features(backbone, tmp_path)
    (chunk,) = tmp_path.rglob("0-0.npy")
    chunk.write_bytes(damage(chunk.read_bytes()))
    again, computed = features(backbone, tmp_path)
    assert again.equal(expected) and computed == 1 and str(chunk) in capsys.readouterr().err


def test_too_little_room_is_said_with_the_setting_that_cures_it():
    backbone, images = encoder(), {"train": 100_000, "val": 1000}
    size = backbone.grid**2 * backbone.width * 2 / 1e9
    for room, said in ((50_000, "runs again in every epoch"), (150_000, "only 1 of the 2 views")):
        message = cache_shortfall(backbone, PretrainSettings(cached_views=2, cache_gb=room * size), images)
        cured = PretrainSettings(cached_views=2, cache_gb=float(message.rpartition("=")[2].rstrip(".")))
        assert said in message and views_to_cache(backbone, cured, images) == 2
        assert cache_shortfall(backbone, cured, images) is None
    assert "model.frozen_stages=3" in cache_shortfall(encoder(frozen=1), cured, images)


def test_a_full_disk_is_said_before_the_encoder_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_cache.shutil, "disk_usage", lambda folder: SimpleNamespace(free=100))
    with pytest.raises(FirstreadError, match=r"0\.0 GB free"):
        features(encoder(), tmp_path)
