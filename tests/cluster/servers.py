"""An S3 server and a Ray cluster of two nodes, on loopback, for tests and drills."""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import psutil
import requests

from firstread.cluster.session import private_environment

SECRET_KEY = "dummy-secret-that-must-never-be-written"
BUCKET = "archive"

# As ray.cluster_utils adds a node. `ray start --address` is for nodes that listen on the network.
SECOND_NODE = """
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams

ports = {"node_manager_port": 0, "min_worker_port": 0, "max_worker_port": 0, "dashboard_agent_listen_port": 0}
own = {"num_cpus": 1, "object_store_memory": 500_000_000, "runtime_env_dir_name": "second_node"}
own["num_gpus"] = int(sys.argv[2])
Node(RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", include_log_monitor=False, **ports, **own))
signal.pause()
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, timeout_s=300):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return result


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def started(command, **options):
    """A process that is ended, with all that it started, when the block ends."""
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


class Gate:
    """Relays a port, and while it is shut drops every connection, as a server that is away would."""

    def __init__(self, target):
        self._target, self._shut, self._open = target, False, set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self._shut:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self._target))
                self._open |= {client, server}
                for ends in ((client, server), (server, client)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while chunk := source.recv(1 << 20):
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        self._open.discard(source)
        source.close()

    @contextmanager
    def shut(self):
        self._shut = True
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        try:
            yield
        finally:
            self._shut = False

    def close(self):
        self._listener.close()


class S3:
    def __init__(self, port):
        self.gate = Gate(port)
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.gate.port}",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.client(
            "s3",
            endpoint_url=f"http://127.0.0.1:{port}",
            aws_access_key_id="dummy",
            aws_secret_access_key=SECRET_KEY,
            region_name="us-east-1",
        )
        self.client.create_bucket(Bucket=BUCKET)

    def upload(self, folder, prefix):
        for path in Path(folder).rglob("*"):
            if path.is_file():
                self.client.upload_file(str(path), BUCKET, f"{prefix}/{path.relative_to(folder)}")
        return f"s3://{BUCKET}/{prefix}"

    def keys(self, prefix):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        return [entry["Key"] for page in pages for entry in page.get("Contents", [])]

    def read(self, key):
        return self.client.get_object(Bucket=BUCKET, Key=key)["Body"].read()


@contextmanager
def s3_server():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with started(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: answers(port), "the S3 server")
        server = S3(port)
        try:
            yield server
        finally:
            server.gate.close()


def can_hide_folders():
    with suppress(FileNotFoundError):
        return subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode == 0
    return False


class Cluster:
    def __init__(self, url, environment, nodes, own_disk):
        self.url, self.environment, self.nodes, self.own_disk = url, environment, nodes, own_disk

    def firstread(self, *arguments, **options):
        command = [sys.executable, "-m", "firstread", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=1200, **options)

    def running(self, word):
        """The processes of each node, in turn, whose command has this word."""
        found = []
        for node in self.nodes:
            for process in psutil.Process(node.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    found += [process] if word in " ".join(process.cmdline()) else []
        return found


@contextmanager
def two_nodes(variables, false_gpus=0):
    """A head and a second node with one CPU each. On the second, Ray counts `false_gpus`, which torch does not find.

    Where this user may mount, each has its own `own_disk`, which is also its temporary folder and holds its caches.
    """
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fr-", dir="/tmp")))
        own_disk = scratch / "disk"
        own_disk.mkdir()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        environment |= variables | private_environment(scratch)
        environment |= {"HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))}
        environment |= {"CUDA_VISIBLE_DEVICES": "99", "RAY_ANNOTATIONS_ENABLED": "1"}
        # These nodes meet over TCP, as a real cluster's do.
        del environment["FIRSTREAD_RAY_SCRATCH"]
        gcs, dashboard = free_port(), free_port()

        def start(name, *arguments):
            command = [sys.executable, *arguments]
            if can_hide_folders():
                script = f"mount -t tmpfs disk {own_disk} && exec {shlex.join(command)}"
                command = ["unshare", "--mount", "sh", "-c", script]
            log = stack.enter_context((scratch / f"{name}.log").open("w"))
            own = environment | {"TMPDIR": str(own_disk), "XDG_CACHE_HOME": str(own_disk), "RAY_TMPDIR": str(scratch)}
            return stack.enter_context(started(command, env=own, stdout=log, stderr=log, cwd=scratch))

        def joined():
            assert all(node.poll() is None for node in nodes), [log.read_text() for log in scratch.glob("*.log")]
            with suppress(requests.RequestException, KeyError):
                token = {"Authorization": f"Bearer {environment['RAY_AUTH_TOKEN']}"}
                reply = requests.get(f"http://127.0.0.1:{dashboard}/api/v0/nodes", headers=token, timeout=30)
                return reply.json()["data"]["result"]["total"] == len(nodes)
            return False

        head = ["-m", "ray.scripts.scripts", "start", "--head", "--block", "--num-cpus=1", f"--port={gcs}"]
        head += ["--node-ip-address=127.0.0.1", "--dashboard-host=127.0.0.1", f"--dashboard-port={dashboard}"]
        head += ["--object-store-memory=500000000", "--disable-usage-stats", "--dashboard-agent-listen-port=0"]
        head += ["--min-worker-port=0", "--max-worker-port=0"]
        nodes = [start("head", *head, f"--ray-client-server-port={free_port()}", f"--temp-dir={scratch}")]
        wait_until(joined, "the head node")
        nodes.append(start("second", "-c", SECOND_NODE, f"127.0.0.1:{gcs}", str(false_gpus)))
        wait_until(joined, "the second node")
        yield Cluster(f"http://127.0.0.1:{dashboard}", environment, nodes, own_disk)
