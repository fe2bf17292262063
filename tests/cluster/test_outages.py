import os
import subprocess
import sys
from pathlib import Path

import pytest
from tests.cluster.servers import BUCKET, SECRET_KEY, s3_server

from firstread.core.errors import StorageUnavailable
from firstread.core.outages import retry_during_outage

# Processes of their own, since pyarrow reads the AWS variables once.
FAILURES = """
import sys
from firstread.core.outages import is_outage
from firstread.core import storage

for call in (lambda: storage.write_bytes(sys.argv[1], b"x"), lambda: storage.read_bytes(sys.argv[1])):
    try:
        call()
    except Exception as error:
        print(is_outage(error), type(error).__name__, repr(str(error)))
"""


# Replaces a model again and again, each time getting one file further before it is cut off.
CUT_UPLOADS = """
import itertools, shutil, sys
from firstread.core import s3, storage
from firstread.core.errors import FirstreadError
from firstread.inference.folder import new_model_folder, read_manifest

source, target = sys.argv[1:]
upload = s3.upload

def publish(most):
    sent = itertools.count()
    s3.upload = lambda *file: upload(*file) if next(sent) < most else sys.exit()
    with new_model_folder(target, read_manifest(source)) as local:
        shutil.copytree(source, local, dirs_exist_ok=True)

files = storage.list_files(source)
for most in [len(files), *range(len(files) + 1)]:
    try:
        publish(most)
    except SystemExit:
        pass
    try:
        read_manifest(target)
        print("loads", storage.list_files(target) == files)
    except FirstreadError:
        print("refused", len(storage.list_files(target)))
"""

KILLED_LOG = """
import os, sys
from firstread.pipeline.training_log import training_log

with training_log("Training", sys.argv[1]) as log:
    log({"event": "epoch", "epoch": 1, "step": 5, "val_auc": 0.75})
    os._exit(0)
"""


@pytest.fixture(scope="module")
def server():
    with s3_server() as started:
        yield started


def printed(server, program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    environment = os.environ | server.environment | {"AWS_MAX_ATTEMPTS": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert SECRET_KEY not in result.stdout + result.stderr
    return [" ".join(line.split()[:2]) for line in result.stdout.splitlines()]


def test_a_server_that_is_away_is_told_from_one_that_refuses(server):
    assert printed(server, FAILURES, "s3://no-such-bucket/file") == ["False OSError", "False FirstreadError"]
    with server.gate.shut():
        assert printed(server, FAILURES, f"s3://{BUCKET}/file") == ["True StorageUnavailable"] * 2


@pytest.mark.drill
def test_a_model_whose_upload_is_cut_at_any_file_is_refused_and_can_be_written_again(server):
    model = Path(__file__).parents[1] / "inference/format_1/model"
    count = sum(path.is_file() for path in model.rglob("*"))
    outcomes = printed(server, CUT_UPLOADS, model, f"s3://{BUCKET}/model")
    assert outcomes == ["loads True", *(f"refused {sent}" for sent in range(count)), "loads True"]


def test_an_epochs_tensorboard_log_is_in_s3_although_the_driver_dies(server):
    printed(server, KILLED_LOG, f"s3://{BUCKET}/tensorboard")
    (log,) = server.keys("tensorboard/events.out.tfevents")
    assert b"epoch/val_auc" in server.read(log)


def test_only_an_outage_is_waited_for_and_only_so_long():
    calls = []

    def failing(kind, times):
        def call():
            calls.append((kind, times))
            if calls.count((kind, times)) <= times:
                raise kind("Could not read")
            return "read"

        return call

    assert retry_during_outage(failing(StorageUnavailable, 1), wait_s=60) == "read"
    with pytest.raises(OSError, match="Could not read"):
        retry_during_outage(failing(OSError, 1), wait_s=60)
    with pytest.raises(StorageUnavailable):
        retry_during_outage(failing(StorageUnavailable, 1000), wait_s=0.05)
