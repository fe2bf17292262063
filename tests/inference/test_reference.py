import msgspec
import numpy as np
import pytest

from firstread.datasets.shards import Shards
from firstread.inference.models import load_model
from firstread.inference.reference import Distribution, Reference, keep_reference, kept_reference


def test_the_reference_is_what_the_model_says_of_its_validation_films(tiny_run, tiny_model):
    reader, films = load_model(tiny_model), Shards.open(tiny_run / "shards").pixels("val")[:]
    reference, readings = reader.reference, reader.read(list(films))
    assert reference.films == len(films)
    assert reference.findings.keys() == reader.rule.thresholds.keys() != set()
    for name, stored in reference.findings.items():
        calls = np.array([reading.findings[name].call for reading in readings])
        assert (np.mean(calls == "present"), np.mean(calls == "absent")) == pytest.approx(
            (stored.present, stored.absent), abs=0.04
        )
    for name, stored in reference.statistics.items():
        values = np.array([reading.acquisition.statistics[name] for reading in readings])
        assert [np.mean(values <= cut) for cut in stored.cuts] == pytest.approx(stored.shares, abs=0.04)


@pytest.mark.parametrize("count", [0, 1, 9, 10, 37, 5000])
def test_a_distribution_holds_no_single_films_value(count):
    values = np.random.default_rng(count).random(count)
    stored = Distribution.of(values)
    assert len(stored.cuts) == max(0, min(19, count // 5 - 1))
    assert not set(stored.cuts) & set(values)


def test_a_reference_is_kept_beside_readings_and_an_old_model_has_none(tiny_model, tmp_path):
    keep_reference(tiny_model, "new", tmp_path)
    keep_reference("tests/inference/format_1/model", "old", tmp_path)
    assert msgspec.to_builtins(kept_reference(tmp_path, "new")) == msgspec.to_builtins(Reference.load(tiny_model))
    assert kept_reference(tmp_path, "old") is None
