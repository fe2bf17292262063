import json
import shutil
from datetime import date, timedelta

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from PIL import Image
from tests.cli.calls import InProcess, firstread
from tests.evaluation.browser import assert_readable, opened
from tests.images.files import dicom_file
from tests.studies import NAME, PATIENT, film, lateral

from firstread.core.tables import Table, write_csv
from firstread.images.changes import sharpened
from firstread.inference.models import load_model
from firstread.inference.reference import KEPT, keep_reference
from firstread.store import Store
from firstread.store.intake import add_upload

HOSTILE = "<b>Room</b> =2"
WEEKS, EACH_WEEK = 3, 60


@pytest.fixture(scope="module")
def export(tiny_run, tmp_path_factory):
    """Three weeks of DICOM from two rooms. In the last, the second room sharpens its films."""
    folder, phantoms, reports = tmp_path_factory.mktemp("export"), tiny_run / "shards/phantoms", []
    (folder / "films").mkdir()
    rows = [row for row in Table(phantoms / "pairs.csv", ["image", "report"]) if row["view"] != "lateral"]
    for number, row in enumerate(rows[: WEEKS * EACH_WEEK]):
        week, room = number // EACH_WEEK, number % 3 > 0
        pixels = np.asarray(Image.open(phantoms / row["image"]).convert("L"))
        day = date(2024, 5, 6) + timedelta(7 * week + number % 5)
        tags = {"StudyDate": f"{day:%Y%m%d}", "StationName": HOSTILE if room else "Room 1"}
        made = [film(number, 1, sharpened(pixels) if room and week == WEEKS - 1 else pixels, **tags)]
        for dataset in made + [lateral(number, pixels=pixels, **tags)] * (number % 10 == 0):
            (folder / "films" / f"{number:03}-{dataset.ViewPosition}.dcm").write_bytes(dicom_file(dataset))
        reports.append([made[0].AccessionNumber, row["report"]])
    write_csv(folder / "reports.csv", ["Accession Number", "report"], reports)
    return folder


def batch(model, images, out):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("firstread.cluster.executor.RayExecutor", InProcess)
        assert firstread("batch", "predict", model, images, "--out", out).status in (0, 1)
    return out


@pytest.fixture(scope="module")
def readings(tiny_model, export):
    return batch(tiny_model, export / "films", export / "readings")


@pytest.fixture(scope="module")
def watched(export, readings):
    return firstread("monitor", readings, "--reports", export / "reports.csv", "--out", export / "out"), export / "out"


def summary(out):
    return json.loads((out / "monitor.json").read_text())


def test_a_room_that_starts_to_sharpen_is_named_and_the_status_is_1(watched):
    done, out = watched
    result = summary(out)
    assert done.status == 1
    assert done.out.splitlines()[-1].startswith("Alert. There are alerts since 2024-05-13 on images")
    assert {alert["week"] for alert in result["alerts"]} == {"2024-05-20"}
    assert {alert["device"] for alert in result["alerts"]} - {None} == {HOSTILE}
    assert [(week["films"], week["passed_over"]) for week in result["weeks"].values()] == [(66, 6)] * WEEKS
    assert "No new films: The latest film is" in done.out
    assert result["reports"]["studies"] == result["total"]["read"]


def test_only_the_file_of_patient_data_names_a_study(watched, export):
    done, out = watched
    assert {path.name for path in out.glob("[!.]*")} == {
        "monitor.json",
        "report.html",
        "disagreements.patient-data.csv",
    }
    shared = (out / "monitor.json").read_text() + (out / "report.html").read_text() + done.out
    assert not [secret for secret in ("ACC0", NAME, PATIENT, ".dcm", "1.2.826") if secret in shared]
    counts, listed = summary(out)["reports"]["critical"], list(Table(out / "disagreements.patient-data.csv"))
    assert len(listed) == sum(counts[name] for name in ("denied", "left_open", "suggested", "false_alarms")) > 0
    assert all(row["accession_number"].startswith("ACC0") and row["report"] for row in listed)


def test_the_page_opens_with_its_verdict_and_can_be_read_on_a_phone_and_on_paper(watched):
    with opened(watched[1] / "report.html") as page:
        verdict = page.locator(".verdict")
        assert verdict.inner_text().startswith("Alert.") and HOSTILE in verdict.inner_text()
        assert verdict.bounding_box()["y"] < 200
        assert page.locator("tr:has(.tag.off) .date").first.inner_text() == "2024-05-20"
    assert "Against signed reports" in assert_readable(watched[1] / "report.html")


def test_a_store_gives_what_a_batch_gives(tiny_model, export, watched, tmp_path):
    reader, files = load_model(tiny_model), sorted((export / "films").iterdir())
    with Store(tmp_path / "store", create=True) as store:
        for path, reading in zip(files, reader.read(files), strict=True):
            add_upload(store, path.read_bytes(), reading)
    keep_reference(tiny_model, reader.manifest.id, tmp_path / "store")
    done = firstread("monitor", tmp_path / "store", "--reports", export / "reports.csv", "--out", tmp_path / "out")
    assert done.status == 1
    assert summary(tmp_path / "out") == summary(watched[1])


def test_unchanged_films_dated_by_a_table_give_status_0(tiny_model, export, tmp_path):
    files = sorted((export / "films").glob("*PA.dcm"))[: 2 * EACH_WEEK]
    rows = [[path, "2023-03-01 08:15", "one unit"] for path in files]
    write_csv(tmp_path / "films.csv", ["image", "date", "device"], rows)
    done = firstread("monitor", batch(tiny_model, tmp_path / "films.csv", tmp_path / "read"), "--out", tmp_path / "out")
    assert (done.status, done.out.splitlines()[-1][:9]) == (0, "No alert.")
    assert ([*summary(tmp_path / "out")["weeks"]], summary(tmp_path / "out")["devices"]) == (["2023-02-27"], {})


def test_without_a_reference_it_says_what_cannot_be_watched_until_a_model_is_named(tiny_model, readings, tmp_path):
    bare = shutil.copytree(readings, tmp_path / "bare", ignore=shutil.ignore_patterns(KEPT))
    done = firstread("monitor", bare, "--out", tmp_path / "out")
    assert (done.status, "No reference" in done.out, "Too few films to tell" in done.out) == (0, True, True)
    assert firstread("monitor", bare, "--model", tiny_model, "--out", tmp_path / "out").status == 1


@pytest.mark.parametrize("case", ["an earlier release", "nothing read", "nothing assessed"])
def test_sparse_readings_still_give_a_page(readings, export, tmp_path, case):
    part = pq.read_table(next(readings.glob("part-*")))
    if case == "an earlier release":
        part = part.drop_columns(["acquisition", "ids", "suggestions"])
    elif case == "nothing read":
        part = part.filter(pc.field("status") == "refused")
    else:
        rows = [row | {"findings": None, "suggestions": None} for row in part.to_pylist()]
        part = part.from_pylist(rows, part.schema)
    shutil.copytree(readings / KEPT, tmp_path / "sparse" / KEPT)
    pq.write_table(part, tmp_path / "sparse/part-0.parquet")
    reports = ["--reports", export / "reports.csv"] * (case == "nothing assessed")
    done = firstread("monitor", tmp_path / "sparse", *reports, "--out", tmp_path / "out")
    said = {"an earlier release": "Images not watched", "nothing read": "Too few films", "nothing assessed": "stated 0"}
    assert said[case] in done.out, done.err
    assert said[case] in (tmp_path / "out/report.html").read_text()


def test_mistakes_are_named_and_give_status_2(readings, tiny_run, tmp_path):
    damaged = shutil.copytree(readings, tmp_path / "damaged")
    part = next(damaged.glob("part-*"))
    part.write_bytes(part.read_bytes()[:-100])
    out = "--out", tmp_path / "out"
    for arguments, cause in (
        ((tmp_path / "nothing", *out), "There is no folder"),
        ((tiny_run / "model", *out), "is neither a --store"),
        ((damaged, *out), part.name),
        ((readings, "--out", readings), "holds the readings themselves"),
        ((readings, "--out", tiny_run), "holds a model"),
        ((readings, "--reports", tmp_path / "none.csv", *out), "There is no table"),
        ((readings, "--model", "tests/inference/format_1/model", *out), "holds no reading by"),
    ):
        done = firstread("monitor", *arguments)
        assert (done.status, cause in done.err) == (2, True), done.err
