"""Requests and comparisons that the service's tests share."""

import json
import time

import pytest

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
    assert given | {"findings": None} == wanted | {"findings": None}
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
