import asyncio
import gc
import json
import os
import signal
import time
from types import FunctionType, ModuleType

import pytest
from tests.images.files import dicom, dicom_file
from tests.service.calls import DESCRIPTION, assert_same_reading, expected

from firstread.core.errors import RefusedImage
from firstread.drafting import NormalTemplate
from firstread.images import decode, load_film
from firstread.lexicon.descriptions import Description
from firstread.service.decoding import Decoders
from firstread.service.hosts import FilmRequest, IndexHost, ModelHost
from firstread.service.schemas import Upload


def job(host, film, heat_maps=False, describe=()):
    return FilmRequest(film.name, load_film(film, host.reader.image_size), heat_maps, describe)


def test_each_film_of_a_mixed_batch_gets_its_own_answer(host, films):
    clash = (("cardiomegaly", Description(**DESCRIPTION)),)
    jobs = [
        job(host, films[0]),
        job(host, films[1], heat_maps=True),
        job(host, films[2], describe=clash),
        job(host, films[3]),
    ]
    replies = asyncio.run(host.read_batch(jobs))
    assert [reply.status for reply in replies] == [200, 200, 422, 200]
    assert [b"heat_map" in reply.body for reply in replies] == [False, True, False, False]
    for place in (0, 1, 3):
        assert_same_reading(json.loads(replies[place].body), expected(host.reader, films[place]))


def test_a_bad_upload_is_refused_alone(host, films, monkeypatch):
    monkeypatch.setattr(host, "_decoders", Decoders(1))
    uploads = [Upload(film.name, film.read_bytes()) for film in films[:2]]
    replies = asyncio.run(host.read_all([uploads[0], Upload("bad", b"1"), uploads[1]]))
    assert [(reply.status, json.loads(reply.body)["image"]) for reply in replies] == [
        (200, films[0].name),
        (422, "bad"),
        (200, films[1].name),
    ]


def test_a_film_that_breaks_the_model_fails_alone_and_prompts_a_health_check(host, films, monkeypatch, caplog):
    read_films = host.reader.read_films

    def brittle(given, names, **options):
        if films[2].name in names:
            raise RuntimeError(films[2].name)
        return read_films(given, names, **options)

    monkeypatch.setattr(host.reader, "read_films", brittle)
    replies = asyncio.run(host.read_batch([job(host, film) for film in films[:3]]))
    assert [reply.status for reply in replies] == [200, 200, 500]
    assert films[2].name not in caplog.text
    monkeypatch.setattr(host.reader, "observe", lambda pixels: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        asyncio.run(host.check())


def test_a_decoder_that_dies_hangs_or_prints_harms_no_other_upload(films, capfd):
    async def attempts():
        decoders = Decoders(2)
        await decoders.start()
        return await asyncio.gather(
            decoders.run(signal.raise_signal, signal.SIGKILL),
            Decoders(1, seconds=0.5).run(time.sleep, 600),
            decoders.run(os.write, 2, b"Zebedee"),
            decoders.run(load_film, films[0].read_bytes(), 64),
            return_exceptions=True,
        )

    died, hung, printed, film = asyncio.run(attempts())
    assert isinstance(died, RefusedImage) and "stopped the decoder" in str(died)
    assert isinstance(hung, RefusedImage) and "0.5 seconds" in str(hung)
    assert (printed, film.pixels.shape) == (7, (64, 64))
    assert "Zebedee" not in capfd.readouterr().err


def test_a_labelled_report_is_not_kept(tiny_model):
    index = IndexHost(str(tiny_model))
    assert asyncio.run(index.label("Effusion discussed with Zebedee.", None)).status == 200
    seen, reachable = set(), [index._labeller]
    for held in reachable:
        assert not (isinstance(held, str) and "zebedee" in held.lower())
        if id(held) not in seen and not isinstance(held, (type, FunctionType, ModuleType)):
            seen.add(id(held))
            reachable += [*gc.get_referents(held), *(held if isinstance(held, dict) else ())]


def test_a_host_takes_a_template_and_reads_children_only_when_allowed(host, tiny_model, films, monkeypatch):
    child = Upload("child", dicom_file(dicom(decode(films[0]).pixels, PatientAge="004Y")))
    monkeypatch.setattr(host, "_decoders", Decoders(1))
    assert asyncio.run(host.read(child)).status == 422
    allowing = ModelHost(str(tiny_model), 1, NormalTemplate("The bones are intact."), allow_children=True)
    reading = json.loads(asyncio.run(allowing.read(child)).body)
    assert "[The bones are intact.]" in reading["report"] and "children" in reading["warnings"][0]
