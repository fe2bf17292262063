import io
import json
import tempfile

import numpy as np
import pytest
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from tests.images.files import dicom, dicom_file, picture_file
from tests.pipeline.test_finetune import run
from tests.service.calls import DESCRIPTION, assert_same_reading, expected, read

import firstread
from firstread.images import decode
from firstread.lexicon.descriptions import Description
from firstread.service.hosts import IndexHost, ModelHost
from firstread.service.limits import MAX_DESCRIBED, MAX_REPORT_CHARACTERS


def test_read_gives_the_readers_record(client, host, films):
    response = read(client, films[0])
    assert response.status_code == 200
    assert_same_reading(response.json(), expected(host.reader, films[0]))
    assert response.json()["model"] == response.headers["Firstread-Model"] == host.reader.manifest.id
    assert "heat_map" not in response.json()["findings"]["cardiomegaly"]


def test_read_gives_heat_maps_and_described_findings_on_request(client, host, films):
    given = read(client, films[0], heat_maps="true", describe=json.dumps({"Kerley B lines": DESCRIPTION})).json()
    wanted = expected(host.reader, films[0], heat_maps=True, describe={"kerley_b_lines": Description(**DESCRIPTION)})
    assert_same_reading(given, wanted)
    ours, theirs = (np.array(record["findings"]["kerley_b_lines"]["heat_map"]) for record in (given, wanted))
    assert ours == pytest.approx(theirs, abs=0.005)
    assert ours.sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("describe", "cause"),
    [
        ("{", "must be JSON"),
        ('{"lines": "thin"}', "must be JSON"),
        ("[" * 100_000, "must be JSON"),
        ('{"lines": {"border": "sharp"}}', "no text for"),
        (json.dumps({"cardiomegaly": DESCRIPTION}), "already knows"),
        (json.dumps({f"lines {n}": DESCRIPTION for n in range(MAX_DESCRIBED + 1)}), "the limit is"),
    ],
    ids=range(6),
)
def test_a_wrong_description_is_refused_with_its_cause(client, films, describe, cause):
    response = read(client, films[0], describe=describe)
    assert response.status_code == 422
    assert cause in response.json()["reason"]


def bad_uploads(film):
    pixels = decode(film).pixels
    return {
        "empty": b"",
        "not an image": b"Dear colleague",
        "truncated": film.read_bytes()[:2000],
        "CT": dicom_file(dicom(pixels, Modality="CT")),
        "lateral": dicom_file(dicom(pixels, ViewPosition="LL")),
        "chest radiograph": picture_file(np.random.default_rng(0).integers(0, 255, (200, 200), np.uint8)),
    }


def test_a_refused_image_gets_the_readers_record_with_422(client, host, films):
    for cause, content in bad_uploads(films[0]).items():
        response = read(client, ("upload", content))
        assert (response.status_code, response.json()["status"]) == (422, "refused")
        assert cause in response.json()["reason"]
        assert response.json() == host.reader.read([content], names=["upload"])[0].to_dict()


def test_too_many_pixels_get_the_record_with_413(client):
    file = io.BytesIO()
    Image.new("1", (9000, 9000)).save(file, "PNG")
    response = read(client, ("huge.png", file.getvalue()))
    assert (response.status_code, response.json()["image"]) == (413, "huge.png")
    assert "limit" in response.json()["reason"]


def test_preview_is_the_decoded_picture_without_its_tags(client, films):
    pixels = decode(films[0]).pixels
    content = dicom_file(dicom(255 - pixels, photometric="MONOCHROME1", PatientName="Quill^Zebedee"))
    response = read(client, ("film.dcm", content), "/v1/preview")
    assert np.array_equal(Image.open(io.BytesIO(response.content)), pixels)
    assert b"Zebedee" not in response.content
    assert read(client, ("film.dcm", b"no"), "/v1/preview").status_code == 422


def test_a_large_upload_never_touches_the_disk(client, films, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", None)
    content = picture_file(np.kron(decode(films[0]).pixels, np.ones((10, 10), np.uint8)), "TIFF")
    assert len(content) > 2**20
    assert read(client, ("large.tif", content)).status_code == 200


@pytest.mark.parametrize("report", ["Small left pleural effusion. No pneumothorax.", "", "<b>\x00 =1+1"])
def test_label_gives_the_labellers_record(client, report):
    response = client.post("/v1/label", json={"report": report, "study_id": "007"})
    assert response.json() == {"study_id": "007"} | json.loads(firstread.label(report).to_json())


def test_the_longest_report_is_labelled_and_a_longer_one_is_refused_unquoted(client):
    longest = json.dumps({"report": "\U0001fac1" * MAX_REPORT_CHARACTERS})
    assert client.post("/v1/label", content=longest, headers={"Content-Type": "application/json"}).status_code == 200
    response = client.post("/v1/label", json={"report": "Zebedee " * MAX_REPORT_CHARACTERS})
    assert response.status_code == 422
    assert str(MAX_REPORT_CHARACTERS) in response.text
    assert "Zebedee" not in response.text


@pytest.mark.parametrize(
    "body", [b"", b"{", b"\xff", b'{"report": NaN}', b'{"report": "\\ud800"}', b"[" * 100_000], ids=range(6)
)
def test_a_malformed_body_is_the_callers_fault(client, body):
    response = client.post("/v1/label", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert response.json()["reason"]


def test_retrieve_gives_the_databases_matches(client, host):
    found = client.post("/v1/retrieve", json={"labels": ["cardiomegaly"], "k": 3}).json()
    assert found["matches"] == [match.to_dict() for match in host.reader.database.retrieve(["cardiomegaly"], 3)]
    assert (len(found["matches"]), found["model"]) == (3, host.model_id)
    misspelt = client.post("/v1/retrieve", json={"labels": ["cardiomegally"]})
    assert misspelt.status_code == 422
    assert "cardiomegaly" in misspelt.json()["reason"]


def test_models_are_described_and_reached_by_name(client, host, films):
    card = client.get("/v1/model").json()
    assert (card["id"], card["synthetic"], card["findings"]) == (host.model_id, True, host.reader.findings)
    assert client.get("/v1/models").json() == {"twin": card}
    assert read(client, films[0], "/v1/models/twin/read").json()["status"] == "ok"
    assert read(client, films[0], "/v1/models/other/read").status_code == 404


def test_a_fine_tuned_segmenter_is_served_with_its_masks(service, tiny_run, tiny_model, films, tmp_path):
    run("segmenter", tiny_model, tiny_run / "shards" / "phantoms" / "masks.csv", tmp_path, fraction=0.2)
    model = ModelHost(str(tmp_path / "model"), cores=1)
    with service(model=model, index=IndexHost(str(tmp_path / "model"))) as client:
        given = read(client, films[0]).json()
        assert_same_reading(given, expected(model.reader, films[0]))
        assert all(score["mask"]["counts"] for score in given["findings"].values())
        assert read(client, films[0], describe=json.dumps({"lines": DESCRIPTION})).status_code == 422
        assert client.post("/v1/retrieve", json={"labels": []}).status_code == 404
        assert client.post("/v1/label", json={"report": "Normal chest."}).status_code == 200


def test_metrics_count_by_route_and_hold_nothing_from_a_request(service, host):
    with service() as fresh:
        for _ in range(2):
            fresh.post("/v1/label", json={"report": "Normal."})
        fresh.post("/v1/models/Zebedee/read")
        fresh.get("/Zebedee")
        text = fresh.get("/metrics").text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    counts = {
        (sample.labels["route"], sample.labels["status"], sample.labels["model"]): sample.value
        for sample in samples
        if sample.name == "firstread_requests_total"
    }
    assert counts == {
        ("/v1/label", "200", host.model_id): 2,
        ("/v1/models/{name}/read", "422", ""): 1,
        ("other", "404", ""): 1,
    }
    assert "Zebedee" not in text


@pytest.mark.parametrize("path", ["/v1/read", "/v1/preview", "/v1/models/twin/read"])
@pytest.mark.parametrize("second", ["image", "lateral"])
def test_a_second_image_is_refused_and_never_dropped(client, films, path, second):
    parts = [(name, (film.name, film.read_bytes())) for name, film in zip(("image", second), films, strict=False)]
    response = client.post(path, files=parts)
    assert (response.status_code, response.json()["status"]) == (422, "refused")
    assert "2 images" in response.json()["reason"]
