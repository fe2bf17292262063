"""A run's folder outlives the release that wrote it."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from tests.datasets.archive import pair, write_table
from tests.pipeline.test_run import CountingExecutor, work_done

from firstread.lexicon import Lexicon
from firstread.pipeline.plan import Plan
from firstread.pipeline.prepare import prepared
from firstread.settings import PRESETS
from firstread.settings.data import DataSettings

SETTINGS = DataSettings(image_size=32, phantom_patients=10)


def as_0_1_0_wrote_it(shards):
    manifest = json.loads((shards / "shards.json").read_text())
    manifest["fingerprint"] = manifest.pop("content")
    del manifest["inputs"]
    (shards / "shards.json").write_text(json.dumps(manifest))


def is_prepared_anew(dataset, folder, **changes):
    prepared(dataset, str(folder), replace(SETTINGS, **changes), executor := CountingExecutor())
    return bool(executor.work)


def test_a_later_release_repeats_nothing_and_says_how_to(tiny_run, tmp_path, monkeypatch, capsys):
    out = shutil.copytree(tiny_run, tmp_path / "run")
    monkeypatch.setattr("firstread.pipeline.provenance.rules_fingerprint", lambda: "a later release")
    assert work_done(out) == []
    assert f"by another release. Remove {out}/shards" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("change", "anew"),
    [({}, False), ({"seed": 1}, True), ({"phantom_patients": 11}, True), ({"image_size": 40}, True)],
)
def test_phantoms_of_0_1_0_are_kept_for_the_same_settings(tmp_path, change, anew):
    assert is_prepared_anew(None, tmp_path)
    as_0_1_0_wrote_it(tmp_path)
    assert is_prepared_anew(None, tmp_path, **change) == anew
    assert not is_prepared_anew(None, tmp_path, **change)


@pytest.mark.parametrize("change", ["nothing", "report", "row", "image", "splits", "corrections"])
def test_an_archive_of_0_1_0_is_kept_unless_it_changed(tmp_path, change):
    rows, shards = [pair(tmp_path, seed) for seed in range(12)], tmp_path / "shards"
    table = write_table(tmp_path / "pairs.csv", rows)
    corrections = write_table(tmp_path / "mine.csv", [{"image": rows[0]["image"], "nodule": 1}])
    assert is_prepared_anew(table, shards, corrections=corrections if change == "corrections" else None)
    as_0_1_0_wrote_it(shards)
    if change == "image":
        os.utime(tmp_path / rows[3]["image"], (2**32, 2**32))
    rows[0]["report"] += " Small nodule." * (change == "report")
    write_table(table, rows[: -1 if change == "row" else None])
    assert is_prepared_anew(table, shards, seed=int(change == "splits")) == (change != "nothing")


def test_stages_keep_the_names_that_released_checkpoints_are_under():
    """A new setting or description would rename them. Its release must still find these."""
    plan = Plan.of("", SimpleNamespace(fingerprint="data", content="data", lexicon=Lexicon.load), PRESETS["cpu"])
    names = [Path(stage).name for stage in (plan.pretrain, plan.labels)]
    assert names == [
        "pretrain-611796770b6653c1",
        "labels-16e41811f1c9ffce",
    ]
