import os
import signal
import subprocess
import sys

import pytest
from tests.cluster.servers import started

# Stands in for any command that keeps thumbnails in the temporary folder while it works.
COMMAND = """
import sys, tempfile
from firstread.cli import main

def work(arguments):
    with tempfile.TemporaryDirectory():
        print("working", flush=True)
        sys.stdin.readline()

main._run = work
main.main()
"""


@pytest.mark.parametrize(
    ("launcher", "number", "status"),
    [([], signal.SIGHUP, 130), ([], signal.SIGTERM, 130), (["nohup"], signal.SIGHUP, 0)],
)
def test_a_signal_clears_the_temporary_folder_and_nohup_is_obeyed(tmp_path, launcher, number, status):
    command = [*launcher, sys.executable, "-c", COMMAND]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with started(command, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL), **options) as process:
        assert process.stdout.readline() == b"working\n" and list(tmp_path.iterdir())
        process.send_signal(number)
        process.communicate(b"\n")
        assert process.returncode == status and not list(tmp_path.iterdir())
