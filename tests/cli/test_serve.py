import socket

import pytest

from firstread.cli.serve import serve
from firstread.core.errors import FirstreadError
from firstread.service import launch


@pytest.fixture(autouse=True)
def without_ray(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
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
        ({"dicom_port": 0}, "needs --store"),
        ({"keep_days": 1}, "needs --store"),
        ({"store": "s", "send_to": "PACS@127.0.0.1:104"}, "need --dicom-port"),
        ({"store": "s", "dicom_port": 0, "dicom_host": "0.0.0.0"}, "--allow-sender"),
        ({"store": "s", "dicom_port": 0, "allow_sender": ["PACS"]}, r"expected \[AET@\]ADDRESS"),
        ({"store": "s", "dicom_port": 0, "ae_title": "SEVENTEEN-LETTERS"}, "1 to 16"),
        ({"store": "s", "dicom_port": 0, "port": 0, "send_to": "127.0.0.1:104"}, "AET@HOST:PORT"),
        ({"store": "s", "dicom_port": 0, "port": 0, "dicom_cert": "missing.pem"}, "TLS needs PEM files"),
    ],
)
def test_a_wrong_call_is_named_before_ray_starts(tiny_model, flags, cause):
    with pytest.raises(FirstreadError, match=cause):
        serve(str(tiny_model), **flags)


def test_a_port_in_use_is_named(tiny_model):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(FirstreadError, match="another --port"):
        serve(str(tiny_model), port=taken.getsockname()[1])
