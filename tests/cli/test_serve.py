import socket

import pytest

from firstread.cli.serve import serve
from firstread.core.errors import FirstreadError
from firstread.service import launch


@pytest.fixture(autouse=True)
def without_ray(monkeypatch):
    monkeypatch.setattr(launch, "ray_session", None)
    for variable in ("FIRSTREAD_API_TOKEN", "RAY_ADDRESS"):
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"host": "0.0.0.0"}, "needs an API token"),
        ({"also": ["no-folder"]}, "NAME=MODEL"),
        ({"also": ["a/b=folder"]}, "NAME=MODEL"),
        ({"also": ["twice=one", "twice=two"]}, "each NAME once"),
        ({"also": ["lost=nowhere"]}, "not a model folder"),
    ],
)
def test_a_wrong_call_is_named_before_ray_starts(tiny_model, flags, cause):
    with pytest.raises(FirstreadError, match=cause):
        serve(str(tiny_model), **flags)


def test_a_port_in_use_is_named(tiny_model):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FirstreadError, match="another --port"):
        serve(str(tiny_model), port=taken.getsockname()[1])
