from collections import Counter

import msgspec
import numpy as np
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from tests.images.files import dicom_file
from tests.studies import film

from firstread.core.records import Acquisition
from firstread.images.changes import sharpened
from firstread.monitoring.live import ALL, MOST_DEVICES, OTHERS, LiveWatch, device_id


def scraped(client, name, *labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return {tuple(sample.labels[label] for label in labels): sample.value for sample in samples}


def test_metrics_count_films_and_calls_and_alert_on_sharpening(service, tiny_run):
    paths = sorted((tiny_run / "shards/phantoms/images").iterdir())[:80]
    films, calls = [np.asarray(Image.open(path).convert("L")) for path in paths], Counter()
    with service() as client:

        def send(content):
            return client.post("/v1/read", files={"image": content}).json()

        for number, pixels in enumerate(films[:30]):
            findings = send(dicom_file(film(number, 1, pixels, StationName="Zebedee")))["findings"]
            calls.update((name, score["call"]) for name, score in findings.items() if score["call"] != "not_assessed")
        send(b"no image")
        assert scraped(client, "firstread_calls_total", "finding", "call") == calls
        outcomes = scraped(client, "firstread_films_total", "device", "outcome")
        assert outcomes == {(device_id("Zebedee"), "read"): 30, ("unnamed", "failed"): 1}
        assert set(scraped(client, "firstread_alert", "device", "kind").values()) == {0}

        for number, pixels in enumerate(films[30:]):
            send(dicom_file(film(number, 1, sharpened(pixels), StationName="Zebedee")))
        assert scraped(client, "firstread_alert", "device", "kind")[ALL, "images"] == 1
        assert scraped(client, "firstread_drift", "kind", "signal")["images", "sharpness"] > 0.4
        assert "Zebedee" not in client.get("/metrics").text


def test_a_live_watch_keeps_its_baseline_and_forgets_the_rest(host, films):
    reading, random, watch = host.reader.read(films[0])[0], np.random.default_rng(0), LiveWatch()

    def add(count, device, sharpness=0.5):
        made = (Acquisition({"sharpness": random.normal(sharpness, 0.05)}, device=device) for _ in range(count))
        return {watch.add(msgspec.structs.replace(reading, acquisition=each)) for each in made}

    add(300, "room 1"), add(3000, "room 2", 0.53)
    assert not any(judged.alerts for judged in watch.judged(None).values())
    add(150, "room 2", 0.6)
    assert [device for device, judged in watch.judged(None).items() if judged.alerts] == [device_id("room 2")]
    assert len(watch._log) == 300 + 1200
    ids = set().union(*(add(1, f"device {number}") for number in range(100)))
    assert (len(ids), OTHERS in ids) == (MOST_DEVICES - 1, True)
    assert len(watch.judged(None)) == MOST_DEVICES + 2
