"""The real command on a real Ray Serve. One start serves the tests of this file, which run in order."""

import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from tests.images.files import dicom, dicom_file
from tests.service.calls import TOKEN, assert_same_reading, expected, load, read, renamed_copy, until

from firstread.cluster.session import SCRATCH_VARIABLE
from firstread.images import decode

pytestmark = [pytest.mark.ray, pytest.mark.drill]


@pytest.fixture(scope="module")
def served(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    link, log = folder / "current", folder / "log"
    link.symlink_to(tiny_model)
    environment = os.environ | {"FIRSTREAD_API_TOKEN": TOKEN, "RAY_ADDRESS": "local"}
    with log.open("w") as output:
        command = [sys.executable, "-m", "firstread", "serve", link, "--port", "0", "--also", f"twin={tiny_model}"]
        process = psutil.Popen(command, stdout=output, stderr=output, env=environment)

    def said(pattern):
        assert process.poll() is None, log.read_text()
        return re.search(pattern, log.read_text())

    try:
        url = until(lambda: said(r"at (http://\S+)"))[1]
        with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=240) as client:
            yield SimpleNamespace(client=client, process=process, link=link, log=log, said=said)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        process.wait(120)


def replicas(served, deployment):
    found = []
    for child in served.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if re.match(rf"ray::ServeReplica:firstread-[^:]+:{deployment}(\.|\s|$)", " ".join(child.cmdline())):
                found.append(child)
    return found


def point(link, folder):
    link.with_name("next").symlink_to(folder)
    link.with_name("next").replace(link)


def test_every_deployment_answers_as_the_reader_does(served, host, films):
    client = served.client
    assert httpx.get(client.base_url.join("/healthz")).status_code == 200
    assert httpx.get(client.base_url.join("/v1/model")).status_code == 401
    assert "<title>firstread" in client.get("/").text
    for path in ("/v1/read", "/v1/models/twin/read"):
        assert_same_reading(read(client, films[0], path).json(), expected(host.reader, films[0]))
    assert client.post("/v1/label", json={"report": "No pneumothorax."}).json()["labels"]["pneumothorax"] == "absent"
    matches = client.post("/v1/retrieve", json={"labels": ["nodule"], "k": 2}).json()["matches"]
    assert matches == [match.to_dict() for match in host.reader.database.retrieve(["nodule"], 2)]
    assert read(client, ("huge", bytes(103_000_000))).status_code == 413
    listening = [each.laddr for each in served.process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert ("127.0.0.1", client.base_url.port) in listening


def test_no_log_holds_a_name_a_report_or_the_token(served, films):
    with pytest.warns(UserWarning):
        tags = {"PatientName": "Zebedee", "StudyInstanceUID": "Zebedee"}
        content = dicom_file(dicom(decode(films[0]).pixels, BodyPartExamined="chest Zebedee", **tags))
    statuses = [
        read(served.client, ("Zebedee.dcm", content)).status_code,
        read(served.client, ("Zebedee.dcm", content[:900])).status_code,
        read(served.client, ("Zebedee.dcm", content), "/v1/models/Zebedee/read?Zebedee").status_code,
        served.client.post("/v1/label", json={"report": "Zebedee has an effusion."}).status_code,
        served.client.post("/v1/retrieve", json={"labels": ["Zebedee|"]}).status_code,
    ]
    assert statuses == [200, 422, 404, 200, 422]
    scratch = next(filter(None, (child.environ().get(SCRATCH_VARIABLE) for child in served.process.children())))
    logs = [path for path in Path(scratch, "session_latest", "logs").rglob("*") if path.is_file()]
    assert any(path.name.startswith("replica_") for path in logs)
    for path in (served.log, *logs):
        assert not re.search(f"Zebedee|{TOKEN}", path.read_text(errors="replace")), path


def test_a_replica_killed_under_load_is_replaced_and_no_request_fails(served, host, films):
    with load(served.client, host, films) as traffic:
        (replica,) = replicas(served, "Model")
        decoders = replica.children()
        replica.kill()
        before = len(traffic.answered)
        traffic.wait_for(lambda ids: len(ids) > before + 12)
    assert len(replicas(served, "Model")) == 1
    assert served.client.get("/healthz").status_code == 200
    until(lambda: not any(map(is_alive, decoders)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_new_model_rolls_in_and_no_request_fails(served, host, films, tiny_model, tmp_path):
    with load(served.client, host, films) as traffic:
        old = replicas(served, "Model") + replicas(served, "Index")
        point(served.link, renamed_copy(tiny_model, tmp_path / "new", "second"))
        traffic.wait_for(lambda ids: ids.count("second") > 8 and not any(map(is_alive, old)))
    assert set(traffic.answered) == {host.model_id, "second"}
    assert served.client.post("/v1/retrieve", json={"labels": []}).json()["model"] == "second"


def test_a_damaged_model_does_not_displace_the_one_that_works(served, films, tiny_model, tmp_path):
    working = served.client.get("/v1/model").json()["id"]
    damaged = renamed_copy(tiny_model, tmp_path / "damaged", "third")
    (damaged / "weights.safetensors").write_bytes(b"")
    point(served.link, damaged)
    until(lambda: served.said("did not load.*damaged"))
    assert read(served.client, films[0]).json()["model"] == working
    assert served.client.post("/v1/retrieve", json={"labels": []}).json()["model"] == working


def test_sigterm_ends_every_process(served):
    children = served.process.children(recursive=True)
    served.process.send_signal(signal.SIGTERM)
    served.process.wait(120)
    until(lambda: not any(map(is_alive, children)), seconds=30)
    assert "Traceback" not in served.log.read_text()
