"""Runs the drills of pacs_drills.py in a network namespace that has only loopback.

Orthanc's DICOM port listens on every interface, and has no switch for that.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from tests.export.results import need

ISOLATED = ["unshare", "--map-root-user", "--net"]


@pytest.mark.drill
def test_the_drills_against_orthanc_and_dcmtk(tiny_model, tmp_path):
    need("unshare", "ip", "curl", "Orthanc", "dsrdump", "dciodvfy")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no network namespace")
    in_namespace = [*ISOLATED, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    drills = [sys.executable, "-m", "pytest", "-xv", "--tb=short", Path(__file__).with_name("pacs_drills.py")]
    settings = {"DRILLED_MODEL": str(tiny_model), "PYTEST_ADDOPTS": f"-p no:cacheprovider --basetemp={tmp_path}/drills"}
    status = subprocess.run([*in_namespace, *drills], env=os.environ | settings).returncode
    assert status == 0, "the captured output says which drill failed"
