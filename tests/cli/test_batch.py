import json
import shutil

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from firstread import Reader, label
from firstread.cli import batch
from firstread.core.errors import FirstreadError
from firstread.core.tables import Table, write_csv

pytestmark = pytest.mark.ray

REPORTS = ["Small left pleural effusion.", "", "No pneumothorax. Possible nodule.", "=Heart is enlarged.", "Normal."]


@pytest.fixture(autouse=True)
def on_the_cluster(shared_ray, monkeypatch):
    """Work this small would otherwise stay in the test's process."""
    monkeypatch.setenv("RAY_ADDRESS", shared_ray["RAY_ADDRESS"])


def call(*arguments):
    return CliRunner().invoke(batch.batch, list(map(str, arguments)), catch_exceptions=False)


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in sorted(folder.glob("part-*"))}


def test_labels_match_the_labellers_and_a_second_call_makes_only_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_REPORTS_PER_PART", 2)
    table, out = tmp_path / "reports.csv", tmp_path / "out"
    write_csv(table, ["study_id", "report"], [(f"00{number}", text) for number, text in enumerate(REPORTS)])
    assert call("label", table, "--out", out).exit_code == 0
    rows = pq.read_table(out).to_pylist()
    assert [row["study_id"] for row in rows] == ["000", "001", "002", "003", "004"]
    for row, expected in zip(rows, map(label, REPORTS), strict=True):
        assert {name: status for name, status in row["labels"].items() if status} == expected.labels
        assert [dict(mention["modifiers"]) for mention in row["findings"]] == [m.modifiers for m in expected.findings]
        assert row["status"] == expected.status

    lost, kept, changed = before = stamps(out)
    (out / lost).unlink()
    write_csv(table, ["study_id", "report"], [(f"00{n}", text) for n, text in enumerate([*REPORTS[:4], "Edema."])])
    assert "4 of 5 reports" in call("label", table, "--out", out).stdout
    assert stamps(out)[kept] == before[kept] and changed not in stamps(out)
    again = pq.read_table(out).to_pylist()
    assert again[:4] == rows[:4] and [row["labels"]["edema"] for row in again[4:]] == ["present"]
    assert (out / "_SUCCESS").exists()

    with pytest.raises(FirstreadError, match="results of another scheme"):
        call("label", table, "--out", out, "--scheme", "nih")
    with pytest.raises(FirstreadError, match="not a firstread batch"):
        call("label", table, "--out", tmp_path)


def test_readings_match_the_readers_and_a_bad_image_keeps_its_row(tiny_run, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_IMAGES_PER_PART", 2)
    phantoms, out = tiny_run / "shards/phantoms", tmp_path / "out"
    for number, row in zip(range(3), Table(phantoms / "pairs.csv", ["image"]), strict=False):
        shutil.copy(phantoms / row["image"], tmp_path / f"{number}.png")
    (tmp_path / "text.png").write_text("not an image")
    names = ["text.png", "missing.png", "0.png", "1.png", "2.png"]
    write_csv(tmp_path / "images.csv", ["image"], [[name] for name in names])

    assert call("predict", tiny_run / "model", tmp_path / "images.csv", "--out", out).exit_code == 1
    rows = pq.read_table(out).to_pylist()
    assert [(row["row"], row["status"]) for row in rows] == [
        (2, "refused"),
        (3, "refused"),
        (4, "ok"),
        (5, "ok"),
        (6, "ok"),
    ]
    for row, reading in zip(
        rows, Reader.load(tiny_run / "model").read([tmp_path / name for name in names]), strict=True
    ):
        assert (row["image"], row["reason"], row["report"]) == (reading.image, reading.reason, reading.report)
        for name, score in (reading.findings or {}).items():
            assert row["findings"][name]["probability"] == pytest.approx(score.probability, abs=0.02)

    before = stamps(out)
    assert call("predict", tiny_run / "model", tmp_path / "images.csv", "--out", out).exit_code == 1
    assert stamps(out) == before

    other = shutil.copytree(tiny_run / "model", tmp_path / "other")
    (other / "model.json").write_text(json.dumps(json.loads((other / "model.json").read_text()) | {"id": "another"}))
    with pytest.raises(FirstreadError, match="results of another model"):
        call("predict", other, tmp_path / "images.csv", "--out", out)
