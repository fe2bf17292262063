import json
import shutil

import pydicom
import pytest
from tests.export.results import assert_conforms, findings_in, findings_of
from tests.studies import BORN, film, lateral, saved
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


def test_by_study_gives_one_record_and_one_set_of_results_a_study(tiny_model, tmp_path):
    films, results = tmp_path / "films", tmp_path / "films" / "results"
    saved(films, film(1), lateral(1), film(2))
    by_image = predict(tiny_model, films)
    records = list(map(json.loads, by_image.stdout.splitlines()))
    assert by_image.exit_code == 1 and [each["ids"]["accession_number"][-1] for each in records] == ["1", "1", "2"]
    assert "Zebedee" not in by_image.stdout and BORN not in by_image.stdout
    # The second call finds the first one's results among the films.
    for _ in range(2):
        by_study = predict(tiny_model, films, "--by-study", "--dicom", results, "--fhir", results)
        first, second = map(json.loads, by_study.stdout.splitlines())
        assert by_study.exit_code == 0 and len(list(results.iterdir())) == 6
    assert [image["role"] for image in first["images"]] == ["frontal", "lateral"]
    assert (first["report"], second["ids"]) == (records[0]["report"], records[2]["ids"])
    assert "heat_map" not in by_study.stdout
    assert findings_in(pydicom.dcmread(min(results.glob("*.report.dcm")))) == findings_of(records[0])
    assert "own results" in predict(tiny_model, min(results.glob("*.heat_maps.dcm"))).stdout


def test_a_png_has_no_study_for_a_dicom_result_to_join(tiny_run, tiny_model, tmp_path):
    png = next((tiny_run / "shards" / "phantoms" / "images").iterdir())
    result = predict(tiny_model, png, "--dicom", tmp_path, "--export", f"fhir={tmp_path}")
    assert result.exit_code == 1 and "1 of 1 studies got no result" in result.stderr
    assert [path.suffixes for path in tmp_path.iterdir()] == [[".fhir", ".json"]]


def test_real_files_with_malformed_tags_get_valid_results(tiny_model, public_data, tmp_path):
    files = [*sorted((public_data / "rsna").rglob("*.dcm"))[:3], public_data / "dicom"]
    result = predict(tiny_model, *files, "--by-study", "--dicom", tmp_path)
    assert len(list(tmp_path.iterdir())) == 2 * len(result.stdout.splitlines()) and not result.stderr
    for path in tmp_path.iterdir():
        assert_conforms(path)
