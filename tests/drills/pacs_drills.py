"""The real service between real Orthanc and DCMTK. test_pacs.py starts these, and they run in order."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from tests.cli.calls import InProcess, firstread
from tests.docs.manual import ROOT, blocks, commands
from tests.drills.programs import Orthanc, Service
from tests.export.results import assert_conforms, findings_in, findings_of, texts_in
from tests.peers import association
from tests.service.calls import until
from tests.studies import PATIENT, film, lateral, saved, study_uid

MODEL = os.environ["DRILLED_MODEL"]
MANUAL = ROOT / "docs" / "pacs.md"
OUTAGE_SECONDS = 60


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    [(_, configuration)] = blocks(MANUAL, "json")
    program = Orthanc(tmp_path_factory.mktemp("orthanc"), configuration)
    try:
        program.start()
        yield program
    finally:
        program.stop()


@pytest.fixture(scope="module")
def service(orthanc, tmp_path_factory):
    program = Service(tmp_path_factory.mktemp("service"), MODEL)
    try:
        program.start("--send-to", Orthanc.DICOM)
        yield program
    finally:
        program.stop()


def dcmtk(program, *arguments):
    # pynetdicom installs programs of the same names, which may come first on the path.
    program = Path(shutil.which("dsrdump")).with_name(program)
    subprocess.run([program, "-aec", "FIRSTREAD", "127.0.0.1", str(Service.PORT), *arguments], check=True)


def assert_results_equal_predicts(orthanc, paths, scratch):
    """Each study holds one report and one picture, both valid. Returns the records' statuses."""
    records = [json.loads(line) for line in firstread("predict", MODEL, *paths, "--by-study").out.splitlines()]
    assert len(records) == len(orthanc.add(*paths))
    for record in records:
        report, picture = orthanc.results(*orthanc.add(Path(record["image"])))
        assert findings_in(report) == (findings_of(record) if record["status"] == "ok" else {})
        texts = dict(texts_in(report))
        assert texts.get("draft", "").split() == record.get("report", "").split()
        assert record.get("reason", "") in texts.get("not_read", "")
        for result in (report, picture):
            result.save_as(scratch / "result")
            assert_conforms(scratch / "result")
    return [record["status"] for record in records]


def test_studies_that_orthanc_pushes_get_their_results_back_once(orthanc, service, tmp_path):
    orthanc.call("POST", "/modalities/firstread/echo", content="{}")
    paths = saved(tmp_path, film(1), lateral(1), film(2), lateral(3))
    studies = orthanc.add(*paths)
    for _ in range(2):
        # The second push brings the results back too.
        orthanc.push(studies)
        service.settle()
        assert assert_results_equal_predicts(orthanc, paths, tmp_path) == ["ok", "ok", "refused"]


def test_real_files_with_malformed_tags_and_every_compression(orthanc, service, public_data, tmp_path):
    real = public_data / "dicom"
    paths = [*sorted((public_data / "rsna").rglob("*.dcm")), *sorted(real.rglob("*_*.dcm"))]
    orthanc.push(orthanc.add(*paths))
    service.settle()
    assert len(assert_results_equal_predicts(orthanc, paths, tmp_path)) > 24


def test_a_study_that_gains_an_image_from_dcmtk_gets_a_second_report(orthanc, service, tmp_path):
    dcmtk("echoscu")
    dcmtk("storescu", *saved(tmp_path, film(3)))
    service.settle()
    first, _, second, _ = orthanc.results(*orthanc.add(*saved(tmp_path, film(3))))
    assert findings_in(second) and not findings_in(first)
    [earlier] = second.PredecessorDocumentsSequence[0].ReferencedSeriesSequence[0].ReferencedSOPSequence
    assert earlier.ReferencedSOPInstanceUID == first.SOPInstanceUID


def test_a_kill_in_mid_study_and_then_a_minute_without_orthanc_lose_and_double_nothing(orthanc, service, tmp_path):
    whole, first_half, second_half, later = [film(4)], [film(5)], [lateral(5)], [film(6), lateral(6)]
    orthanc.stop()
    stopped = time.monotonic()
    dcmtk("storescu", *saved(tmp_path, *whole))
    until(lambda: service.backlog() == (0, 2))
    with association(Service.PORT, first_half) as opened:
        assert opened.send_c_store(first_half[0]).Status == 0
        service.kill()
    # What waited for the old destination goes to the new one.
    service.start("--send-to", Orthanc.DICOMWEB)
    dcmtk("storescu", *saved(tmp_path, *second_half, *later))
    until(lambda: service.backlog() == (0, 6))
    time.sleep(max(0, stopped + OUTAGE_SECONDS - time.monotonic()))
    orthanc.start()
    service.settle()
    paths = saved(tmp_path, *whole, *first_half, *second_half, *later)
    assert assert_results_equal_predicts(orthanc, paths, tmp_path) == ["ok"] * 3


def test_the_manuals_commands_and_its_routing_script_give_results(orthanc, service, tmp_path):
    by_hand, routed = saved(tmp_path, film(7, PatientID="other"), film(8, PatientID="other"))
    (tmp_path / "export/unreported").mkdir(parents=True)
    shutil.copy(by_hand, tmp_path / "export/unreported/01.dcm")
    for command in (each for block in blocks(MANUAL, "bash") for each in commands(*block) if each.startswith("curl ")):
        subprocess.run(
            ["bash", "-ec", command], cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=True, capture_output=True
        )
    orthanc.stop()
    configuration = orthanc.folder / "orthanc.json"
    configuration.write_text(json.dumps(json.loads(configuration.read_text()) | {"LuaScripts": ["route.lua"]}))
    (orthanc.folder / "route.lua").write_text(blocks(MANUAL, "lua")[0][1])
    orthanc.start()
    [study] = orthanc.add(routed)
    until(lambda: orthanc.results(study))
    service.settle()
    assert assert_results_equal_predicts(orthanc, [by_hand, routed], tmp_path) == ["ok"] * 2


def test_the_service_stops_cleanly_and_its_log_names_nobody(service):
    service.stop()
    log = service.log.read_text()
    assert "Traceback" not in log and "failed with" not in log and log.endswith("Stopped.\n"), log
    assert not any(secret in log for secret in ("Zebedee", PATIENT, "ACC0", study_uid(""), "1.2.276"))
    assert not any(path.stat().st_mode & 0o077 for path in (service.folder / "store").rglob("*"))


def test_batch_predict_reads_every_page_of_orthancs_dicomweb(orthanc, tmp_path, monkeypatch):
    monkeypatch.setattr("firstread.core.dicomweb.PAGE", 4)
    monkeypatch.setattr("firstread.cluster.executor.RayExecutor", InProcess)
    done = firstread(
        "batch", "predict", MODEL, f"{Orthanc.DICOMWEB}?PatientID={PATIENT}", "--by-study", "--out", tmp_path
    )
    assert done.status == 0, done.err
    rows = {row["ids"]["study_uid"]: len(row["images"]) for row in pq.read_table(tmp_path).to_pylist()}
    assert rows == {study_uid(number): images for number, images in enumerate([2, 1, 2, 1, 2, 2], 1)}
