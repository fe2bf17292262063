import socket
from contextlib import contextmanager

import httpx
import pytest

from firstread.service.access import digest
from firstread.service.app import create_app
from firstread.service.hosts import IndexHost, ModelHost
from firstread.service.launch import answering
from firstread.service.limits import Limits


@contextmanager
def running(app):
    """The app on a loopback port, without Ray."""
    with socket.create_server(("127.0.0.1", 0)) as listener, answering(app, listener):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, timeout=120) as client:
            yield client


@pytest.fixture(scope="session")
def host(tiny_model):
    return ModelHost(str(tiny_model), cores=2)


@pytest.fixture(scope="session")
def service(host, tiny_model):
    """Starts an app with the given token, limits or hosts, and gives its client."""
    index = IndexHost(str(tiny_model))

    def start(token=None, model=host, index=index, others=None, store=None, node=None, **limits):
        token_digest = digest(token) if token else None
        options = {"token_digest": token_digest, "limits": Limits(**limits), "store": store, "node": node}
        return running(create_app(model, index, others or {}, **options))

    return start


@pytest.fixture(scope="session")
def client(service, host):
    with service(others={"twin": host}) as started:
        yield started


@pytest.fixture(scope="session")
def films(tiny_run, host):
    """The files of some phantoms that the model accepts."""
    paths = sorted((tiny_run / "shards" / "phantoms" / "images").iterdir())[:16]
    return [path for path, reading in zip(paths, host.reader.read(paths), strict=True) if reading.status == "ok"]
