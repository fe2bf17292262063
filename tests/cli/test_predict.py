import json
import shutil

import pytest
from typer.testing import CliRunner

from firstread import FirstreadError, Reader
from firstread.cli.main import build_app
from firstread.lexicon.descriptions import shipped_descriptions, to_yaml


def predict(*arguments):
    return CliRunner().invoke(build_app(["predict"]), ["predict", *map(str, arguments)], catch_exceptions=False)


def test_a_folder_gives_one_line_an_image_and_status_1_when_one_is_refused(tiny_run, tiny_model, tmp_path):
    film = next((tiny_run / "shards" / "phantoms" / "images").iterdir())
    shutil.copy(film, tmp_path / "b_no_extension")
    (tmp_path / "a.png").write_bytes(film.read_bytes()[:300])
    for other in ("labels.csv", ".DS_Store"):
        (tmp_path / other).write_text("not an image")
    result = predict(tiny_model, tmp_path)
    broken, read = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, broken["status"]) == (1, "refused")
    assert read == json.loads(Reader.load(tiny_model).read(tmp_path / "b_no_extension")[0].to_json())


def test_described_findings_overlays_and_text(tiny_run, tiny_model, tmp_path):
    film = next((tiny_run / "shards" / "phantoms" / "images").iterdir())
    film = shutil.copy(film, tmp_path / "not utf-8 \udce9.png")
    (tmp_path / "new.yaml").write_text(to_yaml({"lump": shipped_descriptions()["mass"]}))
    flags = ["--describe", tmp_path / "new.yaml", "--overlay", tmp_path / "maps", "--out", tmp_path / "out.jsonl"]
    assert predict(tiny_model, film, *flags).exit_code == 0
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert set(record["findings"]["lump"]) == {"probability", "call", "calibrated", "seen", "peak", "aspects"}
    assert list((tmp_path / "maps").glob("*.png"))
    assert record["report"] in predict(tiny_model, film, "--text").stdout


def test_a_template_is_filled_and_one_that_is_not_text_is_named(tiny_run, tiny_model, tmp_path):
    film, template = next((tiny_run / "shards" / "phantoms" / "images").iterdir()), tmp_path / "normal.txt"
    template.write_text("TECHNIQUE: PA.\r\nFINDINGS: The bones are intact.\r\n", encoding="utf-16")
    text = predict(tiny_model, film, "--template", template, "--text").stdout
    assert "TECHNIQUE: [PA.]\nFINDINGS: " in text and "[The bones are intact.]" in text
    assert "cannot judge:\n  pneumoperitoneum" in text
    template.write_text(r"{\rtf1 The bones are intact.}")
    with pytest.raises(FirstreadError, match="not plain text"):
        predict(tiny_model, film, "--template", template)
