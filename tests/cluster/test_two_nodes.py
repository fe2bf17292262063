"""Jobs on a real cluster of two nodes that share only S3, through the commands that a user would type."""

import csv
import json
import re
import subprocess
import sys

import pytest
from tests.cluster.servers import BUCKET, SECRET_KEY, can_hide_folders, free_port, s3_server, two_nodes, wait_until

from firstread.core.tables import write_csv
from firstread.datasets.phantoms import write_phantoms

pytestmark = [pytest.mark.ray, pytest.mark.drill]

SMALL = ["data.val_fraction=0.3", "model.image_size=64", "model.stages=2", "model.frozen_stages=2", "pretrain.epochs=2"]


@pytest.fixture(scope="module")
def s3():
    with s3_server() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(s3):
    with two_nodes(s3.environment, false_gpus=1) as nodes:
        yield nodes


@pytest.fixture(scope="module")
def tables(s3, tmp_path_factory):
    """North has reports. South has labels and boxes, of other patients."""
    folder = tmp_path_factory.mktemp("phantoms")
    write_phantoms(folder, 64, 0)
    for name, site in (("pairs", "north"), ("labels", "south"), ("boxes", "south")):
        rows = [row | {"site": site} for row in csv.DictReader((folder / f"{name}.csv").read_text().splitlines())]
        rows = [row for row in rows if (row["patient_id"] < "phantom00040") == (site == "north")]
        write_csv(folder / f"{name}.csv", list(rows[0]), [list(row.values()) for row in rows])
    uploaded = s3.upload(folder, "phantoms")
    return [f"{uploaded}/{name}.csv" for name in ("pairs", "labels", "boxes")]


def test_a_job_trains_on_reports_labels_and_boxes_on_both_nodes_and_makes_a_cut_shard_again(cluster, s3, tables):
    out, changes = f"s3://{BUCKET}/run", [f"--set={change}" for change in ("preset=demo", *SMALL)]
    prepared = cluster.firstread("prepare", *tables, "--out", out, *changes[1:])
    assert prepared.returncode == 0, prepared.stderr
    part = min(key for key in s3.keys("run/shards/parts/") if key.endswith(".parquet"))
    s3.client.put_object(Bucket=BUCKET, Key=part, Body=s3.read(part)[:100])

    data = [*(f"--data={table}" for table in tables), f"--weight={tables[1]}=2"]
    job = cluster.firstread("submit", "run", "--address", cluster.url, *data, "--out", out, *changes)
    assert job.returncode == 0, job.stderr
    assert f"s3://{BUCKET}/{part} is incomplete or damaged, so the shards are made again" in job.stderr
    north, south = (json.loads(s3.read("run/metrics.json"))["sites"][site] for site in ("north", "south"))
    assert "drafts" in north and "drafts" not in south and 0 <= south["pointing_game"] <= 1
    # A node has one CPU and so has a worker: two workers mean both nodes.
    assert "on 2 worker(s), global batch 32, learning rate 0.002" in job.stderr
    trained, images = json.loads(s3.read("run/pretrain.json")), json.loads(s3.read("run/shards/shards.json"))
    north, south = (images["summary"]["sites"][site]["train"] for site in ("north", "south"))
    assert (trained["workers"], trained["images_seen"]) == (2, 2 * (north + 2 * south))
    assert job.stderr.count("Working on the CPUs, since the GPUs of node") == 1
    annotations = "".join(
        log.read_text() for log in cluster.own_disk.parent.glob("session_latest/logs/**/annotations_*")
    )
    assert "val_auc" in annotations, "what Ray's dashboard shows of `ray.train.report`"

    image = next(key for key in s3.keys("phantoms") if key.endswith(".png") and "mask" not in key)
    predicted = cluster.firstread("predict", f"{out}/model", f"s3://{BUCKET}/{image}")
    assert predicted.returncode == 0, predicted.stderr
    assert 0 <= json.loads(predicted.stdout)["findings"]["cardiomegaly"]["probability"] <= 1

    status = cluster.firstread("job", "status", job.stdout.strip(), "--address", cluster.url).stdout
    assert json.loads(status)["status"] == "succeeded"
    written = [(job.stdout + job.stderr + status).encode(), *map(s3.read, s3.keys("run/"))]
    for secret in (SECRET_KEY, cluster.environment["RAY_AUTH_TOKEN"]):
        assert not any(secret.encode() in content for content in written)


@pytest.mark.skipif(not can_hide_folders(), reason="giving each node its own disk needs the right to mount")
def test_an_out_that_only_one_node_has_is_refused(cluster, tables):
    out = cluster.own_disk / "labels"
    job = cluster.firstread("submit", "label", "--address", cluster.url, "--data", tables[0], "--out", out)
    assert job.returncode == 2, job.stderr
    assert f"cannot reach {out}" in job.stderr


def test_both_nodes_listen_on_loopback_alone(cluster):
    hosts = {end.laddr.ip for process in cluster.running("raylet") for end in process.net_connections("inet")}
    assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}


def test_a_request_past_the_cluster_fails_with_the_jobs_status(cluster):
    job = cluster.firstread("submit", "preflight", "--address", cluster.url, "--set", "cluster.use_gpu=true")
    assert job.returncode == 2, job.stderr
    assert "0 GPUs and 2 CPUs on 2 node(s)" in job.stderr


def test_a_detached_job_can_be_stopped(cluster):
    out = f"s3://{BUCKET}/stopped"
    job_id = cluster.firstread("submit", "smoke", "--address", cluster.url, "--out", out, "--detach").stdout.strip()
    assert re.fullmatch(r"firstread-run-\w+", job_id)
    stopped = json.loads(cluster.firstread("job", "stop", job_id, "--address", cluster.url).stdout)
    assert (stopped["status"], stopped["exit_status"]) == ("stopped", 130)
    wait_until(lambda: not cluster.running(f"--out={out}"), "the driver to end")


@pytest.mark.parametrize("wrong", ["token", "address"])
def test_a_wrong_token_or_address_gets_one_line(cluster, wrong):
    url = f"http://127.0.0.1:{free_port()}" if wrong == "address" else cluster.url
    command = [sys.executable, "-m", "firstread", "job", "status", "--address", url]
    # RAY_ADDRESS must not overrule --address.
    environment = cluster.environment | {"RAY_AUTH_TOKEN": "0" * 64, "RAY_ADDRESS": cluster.url}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert {"token": "did not accept the token", "address": "No Ray dashboard answers"}[wrong] in line
