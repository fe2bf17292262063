import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml
from pydantic import ValidationError
from ray import serve
from ray.serve.schema import ServeDeploySchema
from tests.service.calls import load, read, renamed_copy, until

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


@pytest.fixture
def serve_run(shared_ray, tmp_path):
    """Runs serve/local.yaml with another model or address, and gives the application's status once it has settled."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def run(model, address="127.0.0.1"):
        config = yaml.safe_load((CONFIGS / "local.yaml").read_text())
        config["http_options"] |= {"host": address, "port": port}
        config["applications"][0]["args"]["model"] = str(model)
        (tmp_path / "local.yaml").write_text(yaml.safe_dump(config))
        command = [Path(sys.executable).with_name("serve"), "run", "--non-blocking", tmp_path / "local.yaml"]
        subprocess.run(command, env=shared_ray, check=True, capture_output=True)
        until(lambda: serve.status().applications["firstread"].status in ("RUNNING", "DEPLOY_FAILED"))
        return serve.status().applications["firstread"]

    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=240) as client:
        yield run, client
    serve.shutdown()


@pytest.mark.drill
@pytest.mark.ray
def test_serve_run_answers_as_the_reader_does_and_rolls_in_a_new_model(serve_run, tmp_path, tiny_model, host, films):
    run, client = serve_run
    status = run(tiny_model)
    assert status.status == "RUNNING", status
    assert set(status.deployments) == {"Gateway", "Model", "Index"}
    until(lambda: client.get("/healthz").status_code == 200)
    assert client.get("/v1/model", headers={"Host": "xray.example"}).status_code == 403
    assert read(client, ("huge", bytes(103_000_000))).status_code == 413
    with load(client, host, films) as traffic:
        run(renamed_copy(tiny_model, tmp_path / "new", "second"))
        traffic.wait_for(lambda ids: ids.count("second") > 8)
    assert set(traffic.answered) == {host.model_id, "second"}


@pytest.mark.drill
@pytest.mark.ray
def test_serve_run_refuses_another_address_without_a_token(serve_run, tiny_model):
    # This spelling binds loopback, but firstread does not know it as such.
    status = serve_run[0](tiny_model, "127.1")
    assert status.status == "DEPLOY_FAILED"
    assert "needs an API token" in str(status)
