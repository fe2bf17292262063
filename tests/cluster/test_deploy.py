"""The Dockerfile and the KubeRay manifests, as far as they can be checked with no engine and no cluster."""

import re
import shlex
import tomllib
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import kubernetes_validate
import msgspec
import pytest
import typer
import yaml

from firstread.cli.main import build_app
from firstread.core.gpus import HIDE_UNCLAIMED_GPUS

ROOT = Path(__file__).parents[2]
Count = Annotated[int, msgspec.Meta(ge=0)]


# The fields of KubeRay's ray.io/v1 types that the manifests use, with the rules that its operator adds to them.
# Pod templates go to Kubernetes' own schema.
class Strict(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class Head(Strict):
    ray_start_params: dict[str, str]
    template: dict[str, Any]


class Workers(Head):
    group_name: str
    replicas: Count
    min_replicas: Count
    max_replicas: Count

    def __post_init__(self):
        assert self.min_replicas <= self.replicas <= self.max_replicas


class Auth(Strict):
    mode: Literal["token"]


class RayCluster(Strict):
    ray_version: str
    auth_options: Auth
    head_group_spec: Head
    worker_group_specs: list[Workers]
    enable_in_tree_autoscaling: bool = False


class RayJob(Strict):
    entrypoint: str
    backoff_limit: Count
    shutdown_after_job_finishes: Literal[True]
    """A time to live needs it."""
    ttl_seconds_after_finished: Count
    ray_cluster_spec: RayCluster


class RayService(Strict):
    serve_config_v2: str
    ray_cluster_config: RayCluster


def manifest(kind):
    document = yaml.safe_load((ROOT / f"deploy/kuberay/{kind.__name__.lower()}.yaml").read_text())
    assert (document["apiVersion"], document["kind"]) == ("ray.io/v1", kind.__name__)
    assert re.fullmatch(r"[a-z]([a-z0-9-]*[a-z0-9])?", document["metadata"]["name"])
    return msgspec.convert(document["spec"], kind)


@pytest.mark.parametrize(("kind", "field"), [(RayJob, "ray_cluster_spec"), (RayService, "ray_cluster_config")])
def test_clusters_fit_the_schemas_and_the_locked_ray(kind, field):
    cluster = getattr(manifest(kind), field)
    assert cluster.ray_version == version("ray")
    for group in [cluster.head_group_spec, *cluster.worker_group_specs]:
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, **group.template}
        kubernetes_validate.validate(pod, "1.33", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(pod | {"spec": pod["spec"] | {"container": []}}, "1.33", strict=True)


def test_the_job_is_a_valid_command_that_asks_for_the_clusters_gpus():
    job = manifest(RayJob)
    words = shlex.split(job.entrypoint)
    name, *arguments = words[words.index("firstread") + 1 :]
    given = typer.main.get_command(build_app([name])).commands[name].make_context(name, arguments).params
    (group,) = job.ray_cluster_spec.worker_group_specs
    gpus = group.replicas * int(group.template["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"])
    assert f"cluster.workers={gpus}" in given["changes"]


def test_the_service_fits_ray_serves_schema_and_every_pod_has_the_api_token():
    from ray.serve.schema import ServeDeploySchema

    service = manifest(RayService)
    (application,) = ServeDeploySchema(**yaml.safe_load(service.serve_config_v2)).applications
    (shipped,) = ServeDeploySchema(**yaml.safe_load((ROOT / "serve/cluster.yaml").read_text())).applications
    assert application.import_path == shipped.import_path
    assert application.args.keys() <= shipped.args.keys()
    assert {each.name for each in application.deployments} == {each.name for each in shipped.deployments}
    for group in [service.ray_cluster_config.head_group_spec, *service.ray_cluster_config.worker_group_specs]:
        assert {"secretRef": {"name": "firstread-api"}} in group.template["spec"]["containers"][0]["envFrom"]


def gpus_during_a_roll(config):
    """At full load, with each of the model's replicas beside its successor."""
    (application,) = config["applications"]
    (model,) = (each for each in application["deployments"] if each["name"] == "Model")
    return 2 * model["autoscaling_config"]["max_replicas"] * model["ray_actor_options"]["num_gpus"]


def test_a_new_model_has_room_to_load_beside_the_old_one():
    assert gpus_during_a_roll(yaml.safe_load((ROOT / "serve/cluster.yaml").read_text())) <= 1
    service = manifest(RayService)
    (group,) = service.ray_cluster_config.worker_group_specs
    gpus = group.max_replicas * int(group.template["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"])
    assert gpus_during_a_roll(yaml.safe_load(service.serve_config_v2)) <= gpus


def test_the_image_finds_gkes_driver_and_unclaimed_gpus_are_hidden_everywhere():
    variables = dict(re.findall(r"^\s*(?:ENV )?([A-Z_]+)=(\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE))
    assert "/usr/local/nvidia/lib64" in variables["LD_LIBRARY_PATH"].split(":")
    assert variables[HIDE_UNCLAIMED_GPUS] == "1"
    for path in (ROOT / "serve").glob("*.yaml"):
        (application,) = yaml.safe_load(path.read_text())["applications"]
        assert application["runtime_env"]["env_vars"][HIDE_UNCLAIMED_GPUS] == "1"


def test_the_image_gets_all_that_the_wheel_needs_and_nothing_else():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    allowed = {rule.strip("!/") for rule in rules if rule.startswith("!")}
    assert "*" in rules
    assert {path.split("/")[0] for path in [*wheel["packages"], *wheel["force-include"]]} <= allowed
    assert all((ROOT / name).exists() for name in allowed)
