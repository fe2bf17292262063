"""Validation on a small archive's training patients, through networks that have not learnt from them."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from tests.tiny import tiny_settings

from firstread.core import storage
from firstread.datasets.shards import Shards
from firstread.inference.folder import DECISION, read_manifest
from firstread.metrics.classification import mean_auc
from firstread.pipeline.cross_fitting import patient_folds, ranks_within_sites
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.plan import Plan, cross_fits
from firstread.pipeline.run import run_stages
from firstread.pipeline.validation import Validation, at_ranks
from firstread.training.sampling import Sampler

SETTINGS = tiny_settings({"drafts.cross_fit_below": 2000})


@pytest.fixture(scope="module")
def crossed(tiny_run, tmp_path_factory):
    """The small run, cross-fitted afterwards, and the films that each network trained since then was shown."""
    out, shown, images = shutil.copytree(tiny_run, tmp_path_factory.mktemp("crossed") / "run"), {}, Sampler.images

    def watched(sampler, slots, random):
        shown.setdefault(sampler, set()).update(chosen := images(sampler, slots, random))
        return chosen

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sampler, "images", watched)
        run_stages(None, out, SETTINGS, LocalExecutor())
    return out, Shards.open(out / "shards"), list(shown.values())


def test_each_network_learns_from_all_other_patients_and_none_of_its_own_fold(crossed):
    _, shards, shown = crossed
    patients, folds = np.array(shards.column("train", "patient_id").to_pylist()), patient_folds(shards)
    assert shown == [set(np.flatnonzero(folds != fold)) for fold in (0, 1)]
    assert set(patients[folds == 0]).isdisjoint(patients[folds == 1])


def test_the_calls_rest_on_every_patient_and_the_model_says_so(crossed, tiny_model):
    out, shards, _ = crossed
    before, after = (storage.read_json(model / DECISION) for model in (tiny_model, out / "model"))
    assert after["validation_cases"]["cardiomegaly"] > 2 * before["validation_cases"]["cardiomegaly"]
    [note] = read_manifest(out / "model").training["validation_notes"]
    assert f"{shards.summary.patients['train']} training patients" in note
    for name in ("weights.safetensors", "calibration.json"):
        assert (out / "model" / name).read_bytes() == (tiny_model / name).read_bytes()
    films = Validation.of_run(shards, Plan.of(str(out), shards, SETTINGS)).cross_fitted
    assert mean_auc(films.targets, films.probabilities) > 0.7


def test_a_rerun_trains_no_fold_again(crossed, capsys):
    run_stages(None, crossed[0], SETTINGS, LocalExecutor())
    assert "cross-fit: already done." in capsys.readouterr().err


def test_a_large_archive_and_a_starting_model_are_not_cross_fitted(crossed):
    summary = crossed[1].summary
    assert cross_fits(summary, SETTINGS)
    assert not cross_fits(summary, replace(SETTINGS, start_from="model"))
    assert not cross_fits(summary, tiny_settings({"drafts.cross_fit_below": summary.patients["val"]}))


@pytest.mark.parametrize("seed", range(5))
def test_ranks_carry_scores_to_another_networks_scale_site_by_site(seed):
    random = np.random.default_rng(seed)
    sites = np.repeat([0, 1, 2], [60, 80, 10])
    fold = random.normal(size=(150, 3))
    # The real model orders each site's films alike, but on another scale and with another gap between the sites.
    real = np.exp(fold + random.normal(size=(3, 3))[sites])
    ranks = ranks_within_sites(fold, sites, fold, sites)
    assert np.isnan(ranks[sites == 2]).all()
    np.testing.assert_allclose(at_ranks(ranks, sites, real, sites)[sites < 2], real[sites < 2], rtol=1e-3)
