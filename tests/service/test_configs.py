import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import yaml
from pydantic import ValidationError
from ray import serve
from ray.serve.schema import ServeDeploySchema
from tests.service.calls import assert_same_reading, expected, read, until

from firstread.service.launch import free_port
from firstread.service.options import ServiceOptions

CONFIGS = Path(__file__).parents[2] / "serve"


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.name)
def test_a_shipped_config_is_valid_and_listens_on_loopback(path):
    config = ServeDeploySchema.model_validate(yaml.safe_load(path.read_text()))
    (application,) = config.applications
    assert config.http_options.host == "127.0.0.1"
    assert not config.logging_config.enable_access_log
    assert application.import_path == "firstread.service.deployments:build"
    assert {deployment.name for deployment in application.deployments} <= {"Gateway", "Model", "Index"}
    ServiceOptions.model_validate(application.args)


def test_a_misspelt_argument_is_named():
    with pytest.raises(ValidationError, match="batchsize"):
        ServiceOptions.model_validate({"model": "m", "batchsize": 4})


@contextmanager
def serve_run(environment, folder, model, address):
    config = yaml.safe_load((CONFIGS / "local.yaml").read_text())
    config["http_options"] |= {"host": address, "port": free_port("127.0.0.1", 0)}
    config["applications"][0]["args"]["model"] = str(model)
    (folder / "local.yaml").write_text(yaml.safe_dump(config))
    command = [Path(sys.executable).with_name("serve"), "run", "--non-blocking", folder / "local.yaml"]
    try:
        subprocess.run(command, env=environment, check=True, capture_output=True)
        until(lambda: status().status in ("RUNNING", "DEPLOY_FAILED"))
        with httpx.Client(base_url=f"http://127.0.0.1:{config['http_options']['port']}", timeout=120) as client:
            yield client
    finally:
        serve.shutdown()


def status():
    return serve.status().applications["firstread"]


@pytest.mark.ray
def test_serve_run_starts_the_local_config(shared_ray, tmp_path, tiny_model, host, films):
    with serve_run(shared_ray, tmp_path, tiny_model, "127.0.0.1") as client:
        assert status().status == "RUNNING", status()
        assert_same_reading(read(client, films[0]).json(), expected(host.reader, films[0]))
        assert client.get("/v1/model", headers={"Host": "xray.example"}).status_code == 403


@pytest.mark.ray
def test_serve_run_refuses_another_address_without_a_token(shared_ray, tmp_path, tiny_model):
    # This spelling binds loopback, but firstread does not know it as such.
    with serve_run(shared_ray, tmp_path, tiny_model, "127.1"):
        assert status().status == "DEPLOY_FAILED"
        assert "needs an API token" in str(status())
