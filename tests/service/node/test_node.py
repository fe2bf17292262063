"""The node between a sender and an archive, without Ray."""

import asyncio
import json
import logging
import shutil
import time
from types import SimpleNamespace

import numpy as np
import pytest
from pydicom import uid
from tests.export.results import findings_in, findings_of, texts_in
from tests.peers import Archive, association, send, web_server
from tests.service.calls import until
from tests.studies import PATIENT, film, lateral, saved, study_uid

from firstread.images.dicom import TRANSFER_SYNTAXES
from firstread.service.hosts import ModelHost
from firstread.service.node import receiving
from firstread.service.replies import problem
from firstread.store import image_content, worklist
from firstread.store.intake import waiting_count
from firstread.store.outbox import unsent_count

NEVER = 3600


def test_a_study_gets_the_models_reading_and_the_log_names_nobody(
    node_with, archive, tiny_model, tmp_path, capfd, caplog
):
    caplog.set_level(logging.INFO)
    host, frontal = ModelHost(str(tiny_model), cores=1), film(1)
    with node_with(archive.address, model=None, quiet_seconds=NEVER) as node:
        assert send(node.port, lateral(1), frontal) == [0, 0]
    with node_with(archive.address, model=host) as node:
        node.settle()
    [reading] = host.reader.read(saved(tmp_path / "films", frontal))
    assert [each.Modality for each in archive.received] == ["SR", "OT"]
    assert findings_in(archive.reports[0]) == findings_of(json.loads(reading.to_json())) != {}
    logged = "".join(capfd.readouterr()) + caplog.text
    assert not any(secret in logged for secret in ("Zebedee", PATIENT, "ACC0", study_uid(1)))


def test_images_are_gathered_across_associations_until_they_stop(node_with, archive, monkeypatch):
    with node_with(archive.address, quiet_seconds=NEVER) as node:
        send(node.port, lateral(1), film(2))
        send(node.port, film(1))
        assert waiting_count(node.store) == 2
        later = time.time() + 5 * NEVER
        monkeypatch.setattr("firstread.store.intake.time", SimpleNamespace(time=lambda: later))
        node.settle()
    assert sorted(each.StudyInstanceUID for each in archive.reports) == [study_uid(1), study_uid(2)]
    assert not any("not_read" in dict(texts_in(each)) for each in archive.reports)


def test_a_study_waits_longer_while_its_sender_may_have_more(node_with):
    def waits():
        return [round(row[0] / NEVER) for row in node.store.rows("SELECT due - updated FROM studies ORDER BY id")]

    with node_with(quiet_seconds=NEVER) as node:
        with association(node.port, [film(1)]) as opened:
            opened.send_c_store(film(1))
            opened.send_c_store(film(2))
            assert waits() == [1, 4]
        until(lambda: waits() == [1, 1])
        with association(node.port, [film(3)]) as opened:
            opened.send_c_store(film(3))
            opened.abort()
    with node_with(quiet_seconds=NEVER) as node:
        assert waits() == [1, 1, 4]


def test_nothing_is_doubled_and_a_new_image_gets_a_report_that_names_the_last(node_with, archive):
    note = film(1, 7, SOPClassUID=uid.BasicTextSRStorage)
    del note.Rows, note.PixelData
    with node_with(archive.address) as node:
        send(node.port, lateral(1))
        node.settle()
        assert send(node.port, lateral(1), note, *archive.received) == [0] * 4
        assert waiting_count(node.store) == 0
        send(node.port, film(1))
        node.settle()
        assert [study.image_count for study in worklist(node.store).studies] == [2]
    first, second = archive.reports
    assert "not_read" in dict(texts_in(first)) and findings_in(second)["pleural_effusion"][0] == "Present"
    [earlier] = second.PredecessorDocumentsSequence[0].ReferencedSeriesSequence[0].ReferencedSOPSequence
    assert earlier.ReferencedSOPInstanceUID == first.SOPInstanceUID and len(archive.received) == 4


def test_an_image_that_comes_while_its_study_is_read_joins_the_one_result(node_with, archive, model):
    preview, late = model.preview, [lateral(1)]

    async def send_the_rest(content, side):
        while late:
            await asyncio.to_thread(send, node.port, late.pop())
        return await preview(content, side)

    model.preview = send_the_rest
    with node_with(archive.address) as node:
        send(node.port, film(1))
        node.settle()
        assert len(list((node.store.folder / "files").iterdir())) == 4
    [report] = archive.reports
    assert (
        len(report.CurrentRequestedProcedureEvidenceSequence[0].ReferencedSeriesSequence)
        + len(report.get("PertinentOtherEvidenceSequence", []))
        == 2
    )


def test_an_outage_and_a_restart_only_delay_results(node_with, capfd):
    with Archive().running() as archive:
        pass
    with node_with(archive.address) as node:
        send(node.port, film(1))
        until(lambda: unsent_count(node.store) == 2)
        until(lambda: "Results wait in the store" in capfd.readouterr().err)
        assert node.is_working()
    with node_with(archive.address) as node, archive.running():
        node.settle()
    assert len(archive.received) == 2


def test_a_result_that_is_refused_holds_up_no_other_and_is_offered_again(node_with, archive):
    archive.answer = lambda result: 0xA700 if result.StudyInstanceUID == study_uid(1) else 0
    with node_with(archive.address) as node:
        send(node.port, film(1), film(2))
        until(lambda: len(archive.received) == 2 == unsent_count(node.store))
        archive.answer = lambda _: 0
        node.settle()
    assert len({each.SOPInstanceUID for each in archive.received}) == len(archive.received) == 4


def test_results_reach_a_dicomweb_server_and_only_its_receipt_counts(node_with):
    failed = json.dumps({"00081198": {"vr": "SQ", "Value": [{}]}}).encode()
    with web_server() as server, node_with(server.url) as node:
        server.replies += [(503,), (307,), (202, failed), (200, b"<p>Log in", "text/html")]
        send(node.port, film(1), film(2))
        node.settle()
    assert [path for path, _ in server.stored] == ["/dicom-web/studies"] * 4
    assert len({each.SOPInstanceUID for _, each in server.stored}) == 4


def test_a_destination_that_already_has_a_result_is_not_offered_it_for_ever(node_with, archive):
    duplicate = json.dumps({"00081198": {"vr": "SQ", "Value": [{"00081197": {"vr": "US", "Value": [0x0111]}}]}})
    archive.answer = lambda _: 0x0111
    with web_server() as server:
        server.replies += [(409, duplicate.encode())] * 2
        for study, destination in enumerate((archive.address, server.url)):
            with node_with(destination) as node:
                send(node.port, film(study))
                node.settle()
    assert server.replies == server.stored == archive.received == []


def test_an_absent_model_is_waited_for_and_a_failing_one_gets_a_result_that_says_so(node_with, archive, model):
    model.replies += [problem(503, "Away."), *[problem(500, "Broken.")] * 3]
    with node_with(archive.address) as node:
        send(node.port, film(1))
        node.settle()
    assert "The service failed on this image" in dict(texts_in(archive.reports[0]))["not_read"]


def test_every_syntax_that_we_decode_is_accepted_and_an_image_is_kept_as_it_came(node_with):
    offers = [
        SimpleNamespace(
            SOPClassUID=uid.DigitalXRayImageStorageForPresentation, file_meta=SimpleNamespace(TransferSyntaxUID=each)
        )
        for each in (*TRANSFER_SYNTAXES, uid.MPEG2MPML)
    ]
    image = film(1)
    image.compress(uid.RLELossless)
    with node_with(model=None) as node:
        with association(node.port, offers) as opened:
            assert opened.send_c_echo().Status == 0
            assert len(opened.accepted_contexts) == 1 + len(TRANSFER_SYNTAXES) and len(opened.rejected_contexts) == 1
        assert send(node.port, image) == [0]
        assert image.PixelData in image_content(node.store, 1)


def test_what_cannot_be_kept_is_not_acknowledged(node_with, monkeypatch):
    with node_with(model=None) as node:
        assert send(node.port, film(1, StudyInstanceUID="")) == [0xC000]
        with monkeypatch.context() as patch:
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**12, free=10**8))
            assert send(node.port, film(1)) == [0xA700]
        with monkeypatch.context() as patch:
            patch.setattr(receiving, "MAX_OBJECT_BYTES", 1000)
            assert send(node.port, film(1, pixels=np.zeros((3000, 3000), np.uint8))) == [None]
        assert not list((node.store.folder / "files").iterdir()) and not worklist(node.store).total
        assert send(node.port, film(1)) == [0]


def test_without_a_destination_studies_are_read_and_nothing_is_queued(node_with):
    with node_with() as node:
        send(node.port, film(1))
        node.settle()
        assert worklist(node.store).studies[0].status == "ok" and not node.store.rows("SELECT * FROM results")


@pytest.mark.parametrize("model", [None])
def test_the_node_is_not_at_work_until_it_reads(node_with, service):
    with node_with() as node, service(node=node) as client:
        assert client.get("/healthz").status_code == 503
        with node.reading_with(None):
            assert client.get("/healthz").status_code == 200
