import os

import pytest


@pytest.fixture(scope="package")
def moto_port():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture
def s3(moto_port, monkeypatch, tmp_path):
    """A bucket on loopback, and an environment that names nothing else."""
    from tests.cluster.servers import S3

    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    server = S3(moto_port)
    server.folder = f"s3://archive/{tmp_path.name}"
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    yield server
    server.gate.close()
