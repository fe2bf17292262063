"""The 8-bit backbone of a model folder. The small run has too few validation films for one, so that bar is lowered."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from benchmarks import older_cpu
from tests.cli.calls import firstread
from tests.export.test_standalone import assert_matches, run_alone
from tests.pipeline.test_calibrate import read_rows, save
from tests.tiny import tiny_settings

from firstread import Reader
from firstread.core.errors import DamagedFile
from firstread.datasets.shards import Shards
from firstread.export.standalone.writing import export_model
from firstread.inference import folder
from firstread.lexicon.descriptions import shipped_descriptions
from firstread.models.int8 import quantising
from firstread.models.int8.running import FILE, SWITCH, Int8Backbone
from firstread.pipeline import int8
from firstread.pipeline.assemble import write_model
from firstread.pipeline.calibrate.calibrate import CalibrationOptions, calibrate_model
from firstread.pipeline.plan import Plan

# Of so few films, one pair that swaps places would use up the real bound.
LENIENT = {"MOST_AUC_CHANGE": 0.01, "LEAST_CALLS_UNCHANGED": 0.97}
pytestmark = pytest.mark.usefixtures("on_the_cpu")


@pytest.fixture
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


def made(run, out, **bounds):
    shards, settings = Shards.open(run / "shards"), tiny_settings()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ({"FEWEST_FILMS": 1} | bounds).items():
            patch.setattr(int8, name, value)
        write_model(str(out), shards, settings, Plan.of(str(run), shards, settings))
    return record(out)


def record(model):
    return folder.read_manifest(model).training["int8"]


@pytest.fixture(scope="module")
def model(tiny_run, tmp_path_factory):
    out = tmp_path_factory.mktemp("int8") / "model"
    assert made(tiny_run, out, **LENIENT)["used"]
    return out


@pytest.fixture(scope="module")
def films(tiny_run):
    return Shards.open(tiny_run / "shards").pixels("val")[:]


def test_too_few_validation_films_leave_a_model_in_floating_point(tiny_model):
    assert not record(tiny_model)["used"] and "200 validation films" in record(tiny_model)["reason"]
    assert not (tiny_model / FILE).exists()


def test_the_record_is_of_what_a_reader_then_computes(model, tiny_model, films):
    quick, exact = Reader.load(model), Reader.load(tiny_model)
    after, before = (reader.observe(films).probabilities for reader in (quick, exact))
    assessed, trial = np.isin(quick.findings, [*quick.rule.thresholds]), record(model)["trials"][-1]
    assert trial["films"] == len(films) and quick.manifest.id != exact.manifest.id
    assert 0 < abs(after - before)[:, assessed].max() == pytest.approx(trial["largest_change"], abs=0.01)
    same = quick.rule.calls(after) == quick.rule.calls(before)
    assert same[:, assessed].mean() == pytest.approx(trial["calls_unchanged"], abs=0.005)


def test_a_film_reads_the_same_alone_and_among_others(model, films):
    reader = Reader.load(model)
    among = reader.observe(np.stack([255 - films[1], films[0], films[2] // 4])).probabilities[1]
    np.testing.assert_allclose(reader.observe(films[:1]).probabilities[0], among, atol=1e-5)


def test_reading_in_int8_imports_no_timm_and_takes_more_findings(model, films):
    program = f"import sys, firstread; firstread.Reader.load({str(model)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "onnxruntime" in loaded and "timm" not in loaded
    finder = Reader.load(model).predictor.finder
    assert finder.with_findings(finder.findings[1:], finder.texts[1:]).backbone is finder.backbone


def test_the_switch_gives_the_floating_point_model(model, tiny_model, films, monkeypatch):
    monkeypatch.setenv(SWITCH, "0")
    switched, exact = (Reader.load(each).observe(films[:4]).probabilities for each in (model, tiny_model))
    np.testing.assert_array_equal(switched, exact)


def test_no_sum_of_two_products_can_overflow_16_bits_and_no_path_is_stored(model):
    stored = [onnx.numpy_helper.to_array(each) for each in onnx.load(model / FILE).graph.initializer]
    weights = [each.astype(int) for each in stored if each.dtype == np.int8 and each.ndim == 4]
    assert len(weights) == 15 and 2 * 255 * max(abs(each).max() for each in weights) < 2**15
    assert b"site-packages" not in (model / FILE).read_bytes()


@pytest.mark.skipif(not older_cpu.is_possible(), reason="This CPU cannot hide its features")
def test_a_cpu_without_vnni_gives_the_same_records(model, tiny_run):
    images = sorted((tiny_run / "shards" / "phantoms" / "images").iterdir())[:6]
    command = [sys.executable, "-m", older_cpu.__name__, "predict", model, *images]
    older = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert '"status":"ok"' in older.stdout and older.stdout == firstread("predict", model, *images).out


def test_an_export_holds_the_same_encoder(model, films, tmp_path):
    assert export_model(model, tmp_path / "export")["encoder_precision"] == "int8"
    given = run_alone(tmp_path / "export", {"some": films[:9]}, tmp_path)
    reader = Reader.load(model)
    assert_matches(reader.read(list(films[:9]), heat_maps=True), given, "some", reader.findings)
    assert (tmp_path / "export" / "model.onnx").stat().st_size < 2 * (model / FILE).stat().st_size


def test_a_damaged_file_is_refused(model, tmp_path):
    folder.copy_model(model, tmp_path)
    folder.write_manifest(tmp_path, folder.read_manifest(model))
    (tmp_path / FILE).write_bytes(b"")
    with pytest.raises(DamagedFile, match=FILE):
        Reader.load(tmp_path)


def test_a_form_that_changes_the_answers_is_not_kept(model, tiny_run, tmp_path, monkeypatch, capsys):
    spoilt = onnx.load(model / FILE)
    for each in spoilt.graph.initializer:
        if each.data_type == onnx.TensorProto.INT8 and len(each.dims) == 4:
            each.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(each)[::-1], each.name))
    monkeypatch.setattr(quantising, "quantised", lambda *_: [("all stages", spoilt.SerializeToString())])
    outcome = made(tiny_run, tmp_path / "model")
    assert not outcome["used"] and outcome["trials"][0]["calls_unchanged"] < 0.9
    assert not (tmp_path / "model" / FILE).exists() and "reads in floating point" in capsys.readouterr().err


def test_an_encoder_that_cannot_be_quantised_still_gives_a_model(tiny_run, tmp_path, monkeypatch):
    monkeypatch.setattr(quantising, "to_onnx", lambda *_: 1 / 0)
    assert "could not be quantised" in made(tiny_run, tmp_path / "model")["reason"]
    folder.verify(tmp_path / "model")


def test_calibrate_keeps_no_int8_that_its_own_films_have_not_checked(model, tiny_run, tmp_path):
    calibrate_model(model, tiny_run / "shards" / "phantoms" / "labels.csv", tmp_path / "new")
    assert not record(tmp_path / "new")["used"] and not (tmp_path / "new" / FILE).exists()


def test_calibrate_makes_and_checks_int8_for_its_own_thresholds(tiny_model, tiny_run, tmp_path, monkeypatch):
    for name, value in (LENIENT | {"FEWEST_FILMS": 1}).items():
        monkeypatch.setattr(int8, name, value)
    options = CalibrationOptions(describe={"blot": shipped_descriptions()["pleural_effusion"]})
    rows = [row | {"blot": row["pleural_effusion"]} for row in read_rows(tiny_run / "shards/phantoms/labels.csv")]
    outcome = calibrate_model(tiny_model, save(tmp_path / "labels.csv", rows), tmp_path / "new", options)
    assert record(tmp_path / "new")["trials"][-1]["films"] == outcome.images
    reader = Reader.load(tmp_path / "new")
    assert isinstance(reader.predictor.backbone, Int8Backbone) and "blot" in reader.read(rows[0]["image"])[0].findings
