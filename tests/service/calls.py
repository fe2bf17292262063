"""Requests and comparisons that the service's tests share."""

import itertools
import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import msgspec
import pytest

from firstread.inference.folder import new_model_folder, read_manifest
from firstread.lexicon.descriptions import ASPECTS

TOKEN = "a-token-for-these-tests"
DESCRIPTION = {aspect: f"short thin lines, by their {aspect}" for aspect in ASPECTS}


def read(client, film, path="/v1/read", **fields):
    upload = film if isinstance(film, tuple) else (film.name, film.read_bytes())
    return client.post(path, files={"image": upload}, data=fields)


def expected(reader, film, **options):
    return json.loads(reader.read([film], names=[film.name], **options)[0].to_json())


def assert_same_reading(given, wanted):
    """Equal but for rounding: a film's sums are added in another order in another batch."""
    assert given | {"findings": None, "suggestions": None} == wanted | {"findings": None, "suggestions": None}
    assert [each["sentence"] for each in given["suggestions"]] == [each["sentence"] for each in wanted["suggestions"]]
    assert list(given["findings"]) == list(wanted["findings"])
    for field, tolerance in (("probability", 0.01), ("call", None)):
        ours, theirs = ([score[field] for score in record["findings"].values()] for record in (given, wanted))
        assert ours == (pytest.approx(theirs, abs=tolerance) if tolerance else theirs)


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


@contextmanager
def load(client, host, films, clients=4):
    """Clients upload without a pause, and every answer must be right. Gives the models' ids as they answer."""
    wanted = {film: expected(host.reader, film) for film in films[:6]}
    answered, done = [], threading.Event()

    def upload(offset):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count(offset)):
            film = films[number % len(wanted)]
            if number % 10 == 9:
                assert read(client, ("broken", film.read_bytes()[:500])).status_code == 422
            response = read(client, film)
            assert response.status_code == 200, response.text
            answered.append(response.headers["Firstread-Model"])
            assert_same_reading(response.json(), wanted[film] | {"model": response.headers["Firstread-Model"]})
            done.wait(0.1)

    def wait_for(condition):
        until(lambda: condition(answered) or any(future.done() for future in running))

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(upload, offset) for offset in range(clients)]
        try:
            wait_for(lambda ids: len(ids) >= 2 * clients)
            yield SimpleNamespace(answered=answered, wait_for=wait_for)
        finally:
            done.set()
    for future in running:
        future.result()


def renamed_copy(model, folder, model_id):
    with new_model_folder(folder, msgspec.structs.replace(read_manifest(model), id=model_id)) as local:
        shutil.copytree(model, local, dirs_exist_ok=True)
    return folder
