import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.requests import HTTPConnection
from starlette.testclient import TestClient
from tests.service.calls import TOKEN, read, until

from firstread.core.errors import FirstreadError
from firstread.service import access, app
from firstread.service.limits import Limits
from firstread.service.options import ServiceOptions
from firstread.service.remote import remote_app
from firstread.service.replies import json_reply, problem


class SlowModel:
    """Holds each request until it is released."""

    def __init__(self):
        self.entered, self.release = threading.Semaphore(0), threading.Event()

    async def read(self, upload):
        self.entered.release()
        await asyncio.to_thread(self.release.wait)
        return json_reply({})

    async def card(self):
        await asyncio.sleep(60)


def status_of_headers_alone(client, path, length):
    """The answer to a request whose body is announced and never sent."""
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=60) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode())
        return int(connection.recv(100).split()[1])


def test_with_a_token_every_route_but_health_needs_it(service):
    with service(token=TOKEN) as client:
        paths = client.get("/openapi.json").json()["paths"]
        operations = [(method, path.format(name="a")) for path in paths for method in paths[path] if path != "/healthz"]
        assert len(operations) == 8
        for header in (
            "",
            "Bearer",
            f"Bearer {TOKEN}x",
            f"Basic {TOKEN}",
            f"Bearer {access.digest(TOKEN)}",
            b"Bearer \xff",
        ):
            for method, path in operations:
                response = client.request(method, path, headers={"Authorization": header})
                assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert status_of_headers_alone(client, "/v1/read", 1000) == 401
        assert [client.get(path).status_code for path in ("/healthz", "/", "/docs")] == [200] * 3
        elsewhere = {"Authorization": f"bearer {TOKEN}", "Host": "xray.example"}
        assert client.get("/v1/model", headers=elsewhere).status_code == 200


@pytest.mark.parametrize(
    ("peer", "headers", "admitted"),
    [
        ("127.0.0.1", {"host": "127.0.0.1:8000"}, True),
        ("::1", {"host": "[::1]:8000"}, True),
        ("127.0.0.1", {"host": "localhost:8000", "origin": "http://localhost:8000"}, True),
        ("192.0.2.7", {"host": "127.0.0.1:8000"}, False),
        ("127.0.0.1", {"host": "xray.example"}, False),
        ("127.0.0.1", {"host": "localhost:8000", "origin": "http://xray.example"}, False),
    ],
)
def test_without_a_token_only_this_machine_is_admitted(peer, headers, admitted):
    raw = [(name.encode(), value.encode()) for name, value in headers.items()]
    request = HTTPConnection({"type": "http", "path": "/v1/model", "client": (peer, 5), "headers": raw})
    assert (access.denial(request, None) is None) == admitted


def test_the_app_turns_away_a_foreign_page(client):
    assert client.get("/v1/model", headers={"Host": "xray.example"}).status_code == 403


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", None, "192.0.2.7", "localhost.example"])
def test_only_loopback_may_be_bound_without_a_token(address):
    with pytest.raises(FirstreadError, match="FIRSTREAD_API_TOKEN"):
        access.check_binding(address, None)
    access.check_binding(address, access.digest(TOKEN))


@pytest.mark.parametrize("token", ["short", "long enough but with spaces", "ä" * 20])
def test_a_weak_or_unsendable_token_is_refused(monkeypatch, token):
    monkeypatch.setenv(access.TOKEN_VARIABLE, token)
    with pytest.raises(FirstreadError, match="16 or more"):
        access.configured_token_digest()


@pytest.mark.parametrize("path", ["/v1/read", "/v1/preview", "/v1/label", "/v1/retrieve"])
def test_a_body_past_the_limit_is_refused_before_it_is_sent(client, path):
    assert status_of_headers_alone(client, path, Limits().body_bytes(path) + 1) == 413


@pytest.mark.parametrize(
    ("limits", "status"),
    [({"image_bytes": 1000}, 413), ({"pending_bytes": 10**6}, 429), ({"pending_bytes": 10**7}, 422)],
)
def test_a_body_of_unknown_length_meets_the_limits_as_it_grows(service, limits, status):
    opening = b'--edge\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'
    with service(**limits) as client:
        response = client.post(
            "/v1/read",
            content=iter([opening, *[bytes(100_000)] * 25, b"\r\n--edge--"]),
            headers={"Content-Type": "multipart/form-data; boundary=edge"},
        )
    assert response.status_code == status


@pytest.mark.parametrize("limits", [{"pending_requests": 2}, {"pending_bytes": 25_000}])
def test_overload_gets_429_until_there_is_room(service, limits):
    model, upload = SlowModel(), ("film", bytes(10_000))
    with service(model=model, **limits) as client, ThreadPoolExecutor() as pool:
        try:
            held = [pool.submit(read, client, upload) for _ in range(2)]
            assert all(model.entered.acquire(timeout=60) for _ in held)
            turned_away, metrics = read(client, upload), client.get("/metrics").text
        finally:
            model.release.set()
        assert (turned_away.status_code, turned_away.headers["Retry-After"]) == (429, "2")
        assert turned_away.json()["status"] == "error"
        assert metrics.splitlines()[-1].endswith(" 2.0")
        assert [future.result().status_code for future in held] == [200, 200]
        assert read(client, upload).status_code == 200


def test_a_stalled_upload_gives_up_its_place(service):
    with service(stall_seconds=0.1, pending_requests=1) as client:
        assert status_of_headers_alone(client, "/v1/label", 1000) == 408
        until(lambda: client.get("/metrics").text.endswith(" 0.0\n"))


def test_until_the_model_has_loaded_callers_are_told_to_come_back():
    with TestClient(remote_app({}, ServiceOptions(model="model"), access.digest(TOKEN))) as client:
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        for response in (client.get("/healthz"), read(client, ("film", b"1"))):
            assert (response.status_code, response.headers["Retry-After"]) == (503, "2")


def test_health_follows_the_models(service, client, monkeypatch):
    class LostModel:
        async def card(self):
            return problem(503, "Gone.")

    assert client.get("/healthz").json() == {"status": "ok"}
    monkeypatch.setattr(app, "HEALTH_SECONDS", 0.2)
    for hosts in ({"model": SlowModel()}, {"others": {"lost": LostModel()}}):
        with service(**hosts) as ailing:
            response = ailing.get("/healthz")
        assert (response.status_code, response.headers["Retry-After"]) == (503, "2")


def test_a_fault_is_logged_without_its_message(service, caplog):
    class FaultyModel:
        async def read(self, upload):
            raise ValueError(upload.name)

    with service(model=FaultyModel()) as client:
        response = read(client, ("Zebedee.dcm", b"1"))
    assert response.status_code == 500
    assert "ValueError" in caplog.text
    assert "Zebedee" not in caplog.text + response.text


def test_large_uploads_take_turns_and_small_ones_pass_them(service):
    model = SlowModel()
    with service(model=model, bytes_in_hand=5_000_000) as client, ThreadPoolExecutor(8) as pool:
        try:
            held = [pool.submit(read, client, ("large", bytes(2_000_000))) for _ in range(5)]
            until(lambda: client.get("/metrics").text.endswith(" 5.0\n"))
            held.append(pool.submit(read, client, ("small", b"1")))
            assert all(model.entered.acquire(timeout=60) for _ in range(3)) and not model.entered.acquire(timeout=0.3)
        finally:
            model.release.set()
        assert [future.result().status_code for future in held] == [200] * 6
