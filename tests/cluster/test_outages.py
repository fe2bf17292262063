import os
import subprocess
import sys

import pytest
from tests.cluster.servers import BUCKET, SECRET_KEY, s3_server

from firstread.cluster.outages import patiently

# A process of its own, since pyarrow reads the AWS variables once.
PROGRAM = """
import sys
from firstread.cluster.outages import is_outage
from firstread.core import storage

for call in (lambda: storage.write_bytes(sys.argv[1], b"x"), lambda: storage.read_bytes(sys.argv[1])):
    try:
        call()
    except Exception as error:
        print(is_outage(error), type(error).__name__, repr(str(error)))
"""


def failures(server, location):
    environment = os.environ | server.environment | {"AWS_MAX_ATTEMPTS": "1"}
    result = subprocess.run([sys.executable, "-c", PROGRAM, location], env=environment, capture_output=True, text=True)
    assert SECRET_KEY not in result.stdout + result.stderr
    return [line.split()[:2] for line in result.stdout.splitlines()]


def test_a_server_that_is_away_is_told_from_one_that_refuses():
    with s3_server() as server:
        assert failures(server, "s3://no-such-bucket/file") == [["False", "OSError"], ["False", "FirstreadError"]]
        with server.gate.shut():
            assert failures(server, f"s3://{BUCKET}/file") == [["True", "OSError"]] * 2


def test_only_an_outage_is_waited_for_and_only_so_long():
    calls = []

    def failing(message, times):
        def call():
            calls.append(message)
            if calls.count(message) <= times:
                raise OSError(message)
            return "read"

        return call

    assert patiently(failing("AWS Error SLOW_DOWN", 1), wait_s=60) == "read"
    with pytest.raises(OSError, match="ACCESS_DENIED"):
        patiently(failing("AWS Error ACCESS_DENIED", 1), wait_s=60)
    with pytest.raises(OSError, match="NETWORK_CONNECTION"):
        patiently(failing("AWS Error NETWORK_CONNECTION", 1000), wait_s=0.05)
