"""`firstread export`: the file, run by ONNX Runtime alone, against `predict`."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
import torch
import yaml
from PIL import Image
from tests.cli.calls import firstread
from tests.pipeline.test_finetune import read_rows, run, write_rows

from firstread.export.standalone import writing
from firstread.export.standalone.bars import within_bars
from firstread.export.standalone.preparation import squashed, with_contrast
from firstread.images import load_film
from firstread.inference.masks import decode_mask
from firstread.inference.models import load_model
from firstread.lexicon.descriptions import ASPECTS, load_descriptions

ALONE = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy, onnxruntime
session = onnxruntime.InferenceSession(sys.argv[1])
names = [output.name for output in session.get_outputs()]
results = {}
for key, batch in numpy.load(sys.argv[2]).items():
    results |= {f"{key} {name}": each for name, each in zip(names, session.run(None, {"pixels": batch}))}
numpy.savez(sys.argv[3], **results)
assert not {"firstread", "torch", "PIL"} & set(sys.modules)
"""


def run_alone(export, batches, work):
    np.savez(work / "in.npz", **batches)
    subprocess.run(
        [sys.executable, "-I", "-c", ALONE, export / "model.onnx", work / "in.npz", work / "out.npz"], check=True
    )
    return np.load(work / "out.npz")


def sized(film, height, width):
    return np.array(film.resize((width, height), Image.Resampling.BICUBIC))


def as_jpeg(pixels, work):
    Image.fromarray(pixels).save(work / "film.jpg", quality=80)
    return np.array(Image.open(work / "film.jpg"))


@pytest.fixture(scope="module")
def phantoms(tiny_run):
    return tiny_run / "shards" / "phantoms"


@pytest.fixture(scope="module")
def batches(phantoms, tmp_path_factory):
    """Films of several sizes and shapes. One batch mixes films with different bars and exposures."""
    rows = [row for row in read_rows(phantoms / "boxes.csv") if row["split"] == "test"]
    films = [Image.open(row["image"]).convert("L") for row in rows[:10]]
    captioned = np.pad(sized(films[1], 260, 300), ((0, 60), (0, 0)))
    captioned[290:300, 20:60:3] = 255
    mixed = [
        sized(films[0], 320, 300),
        captioned,
        np.pad(np.pad(sized(films[2], 280, 240), ((20, 20), (0, 0))), ((0, 0), (45, 15)), constant_values=255),
        as_jpeg(
            np.pad(sized(films[3], 320, 250), ((0, 0), (27, 23)), constant_values=255), tmp_path_factory.mktemp("j")
        ),
        sized(films[4], 320, 300) // 3,
        sized(films[5], 320, 300) // 4 + 110,
    ]
    sizes = {"own": (128, 128), "small": (110, 120), "tall": (700, 421), "large": (1205, 1500)}
    single = {name: sized(film, *size)[None] for (name, size), film in zip(sizes.items(), films[6:], strict=True)}
    return single | {"mixed": np.stack(mixed)}


@pytest.fixture(scope="module")
def exported(tiny_model, tmp_path_factory):
    work = tmp_path_factory.mktemp("exported")
    (work / "new.yaml").write_text(yaml.safe_dump({"blot": dict.fromkeys(ASPECTS, "A round white spot in a lung.")}))
    done = firstread("export", tiny_model, "--out", work / "chest", "--describe", work / "new.yaml")
    assert done.status == 0, done.err
    return work / "chest", load_descriptions(work / "new.yaml")


def test_pixels_are_prepared_as_the_decoder_prepares_them(batches):
    for batch in batches.values():
        rows, columns = within_bars(pixels := torch.tensor(batch))
        crops = torch.cat([columns[0], rows[0], columns[1], rows[1]], 1).tolist()
        for image, crop, ours in zip(batch, crops, with_contrast(squashed(pixels, rows, columns, 128)), strict=True):
            film = load_film(image, 128)
            assert tuple(crop) == (film.crop or (0, 0, film.width, film.height))
            np.testing.assert_array_equal(ours.numpy(), film.pixels)
    assert sum(load_film(image, 128).crop is not None for image in batches["mixed"]) >= 3


def assert_matches(readings, outputs, key, findings):
    for place, reading in enumerate(readings):
        assert list(reading.findings) == findings, reading.reason
        scores = reading.findings.values()
        probabilities, maps = (outputs[f"{key} {name}"][place] for name in ("probabilities", "heat_maps"))
        np.testing.assert_allclose(probabilities, [score.probability for score in scores], atol=0.01)
        np.testing.assert_allclose(maps, [score.heat_map for score in scores], atol=0.01)


def test_onnx_runtime_alone_matches_predict(exported, tiny_model, batches, tmp_path):
    export, described = exported
    outputs, reader = run_alone(export, batches, tmp_path), load_model(tiny_model)
    findings = json.loads((export / "export.json").read_text())["findings"]
    for key, batch in batches.items():
        assert_matches(reader.read(list(batch), heat_maps=True, describe=described), outputs, key, findings)
    assert np.ptp(outputs["mixed probabilities"], axis=0).max() > 0.5


def test_a_film_scores_the_same_alone_and_a_blank_gets_finite_scores(exported, batches, tmp_path):
    given = {"all": batches["mixed"], "one": batches["mixed"][2:3], "blank": np.zeros((1, 1, 7), np.uint8)}
    outputs = run_alone(exported[0], given, tmp_path)
    np.testing.assert_allclose(outputs["one probabilities"][0], outputs["all probabilities"][2], atol=1e-5)
    assert np.isfinite(outputs["blank probabilities"]).all()


def test_the_folder_describes_the_file_and_is_a_triton_model(exported, tiny_model):
    export, rule = exported[0], load_model(tiny_model).rule
    about, content = json.loads((export / "export.json").read_text()), (export / "model.onnx").read_bytes()
    assert about["thresholds"] == rule.thresholds and about["rule_outs"] == rule.rule_outs and about["synthetic"]
    assert about["thresholds"].keys() ^ about["not_assessed"].keys() == {*about["findings"]}
    assert (export / "findings.txt").read_text().split() == about["findings"]
    assert (export / "1" / "model.onnx").read_bytes() == content and b"site-packages" not in content
    count, configuration = len(about["findings"]), (export / "config.pbtxt").read_text()
    assert re.findall(r'(\w+) {\s+name: "(\w+)"\s+data_type: (\w+)\s+dims: (\[.*\])', configuration) == [
        ("input", "pixels", "TYPE_UINT8", "[-1, -1]"),
        ("output", "probabilities", "TYPE_FP32", f"[{count}]"),
        ("output", "heat_maps", "TYPE_FP32", f"[{count}, 8, 8]"),
    ]


def test_a_segmenter_also_gives_its_masks(tiny_model, phantoms, batches, tmp_path, monkeypatch):
    # One pixel makes a segmenter's score, so bf16 alone can move it by 0.01.
    monkeypatch.setattr("firstread.inference.finetuned.inference_dtype", lambda _: torch.float32)
    table = write_rows(tmp_path / "masks.csv", read_rows(phantoms / "masks.csv"))
    run("segmenter", tiny_model, table, tmp_path / "run", image_size=80, epochs=2)
    about = writing.export_model(tmp_path / "run" / "model", tmp_path / "export")
    outputs = run_alone(tmp_path / "export", batches, tmp_path)
    readings = load_model(tmp_path / "run" / "model").read(list(batches["mixed"]), heat_maps=True)
    assert_matches(readings, outputs, "mixed", about["findings"])
    masks = [[decode_mask(score.mask, 80, 80) for score in reading.findings.values()] for reading in readings]
    assert (outputs["mixed masks"] != np.array(masks)).sum() <= 0.05 * np.sum(masks)

    done = firstread("export", tmp_path / "run" / "model", "--out", tmp_path / "other", "--describe", "new.yaml")
    assert done.status == 2 and "is a segmenter" in done.err


def test_it_replaces_nothing_but_an_earlier_export(tiny_model, tmp_path):
    (tmp_path / "model.onnx").write_text("the user's")
    for out, message in (
        (tmp_path, "other files"),
        (tmp_path / "model.onnx", "is a file"),
        (tiny_model / "x", "outside"),
    ):
        done = firstread("export", tiny_model, "--out", out)
        assert done.status == 2 and message in done.err
    assert (tmp_path / "model.onnx").read_text() == "the user's"


def test_a_network_that_the_exporter_cannot_trace_is_refused(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr(writing.WholeModel, "forward", lambda _, pixels: (pixels if pixels.sum() > 0 else -pixels,))
    with pytest.raises(writing.FirstreadError, match="cannot be written as one ONNX file"):
        writing.export_model(tiny_model, tmp_path / "export")
    assert not (tmp_path / "export").exists()
