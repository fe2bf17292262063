"""Orthanc and `firstread serve` as real processes, which a drill may stop or kill."""

import io
import json
import os
import shutil
import sys
from contextlib import suppress

import httpx
import psutil
import pydicom
from tests.service.calls import until

from firstread.cluster.session import SCRATCH_VARIABLE


class Program:
    command, ready_url = None, None

    def __init__(self, folder):
        self.folder, self.log, self.process = folder, folder / "log", None

    def start(self, *arguments):
        environment = {
            name: value for name, value in os.environ.items() if name not in ("FIRSTREAD_API_TOKEN", "RAY_ADDRESS")
        }
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                [*self.command, *arguments], stdout=log, stderr=log, env=environment, cwd=self.folder
            )
        until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(self.ready_url, timeout=60, trust_env=False).is_success

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(120)


class Orthanc(Program):
    """Configured by the file that docs/pacs.md shows."""

    command, ready_url = ("Orthanc", "orthanc.json"), "http://127.0.0.1:8042/system"
    DICOM, DICOMWEB = "ORTHANC@127.0.0.1:4242", "http://127.0.0.1:8042/dicom-web"

    def __init__(self, folder, configuration):
        super().__init__(folder)
        (folder / "orthanc.json").write_text(configuration)

    def call(self, method, path, **options):
        return httpx.request(
            method, f"http://127.0.0.1:8042{path}", timeout=240, trust_env=False, **options
        ).raise_for_status()

    def add(self, *paths):
        """Orthanc's ids of their studies."""
        return sorted(
            {self.call("POST", "/instances", content=path.read_bytes()).json()["ParentStudy"] for path in paths}
        )

    def push(self, studies):
        self.call("POST", "/modalities/firstread/store", content=json.dumps(studies))

    def results(self, study):
        """Those of firstread in a study, as datasets."""
        series = self.call("GET", f"/studies/{study}/series").json()
        ours = [each for each in series if each["MainDicomTags"].get("Manufacturer") == "firstread"]
        files = (
            self.call("GET", f"/instances/{instance}/file").content for each in ours for instance in each["Instances"]
        )
        return sorted((pydicom.dcmread(io.BytesIO(file)) for file in files), key=lambda each: each.SeriesNumber)


class Service(Program):
    ready_url = "http://127.0.0.1:8000/healthz"
    PORT = 11112

    def __init__(self, folder, model):
        super().__init__(folder)
        self.command = [
            sys.executable,
            "-m",
            "firstread",
            "serve",
            model,
            "--store",
            "store",
            "--dicom-port",
            str(self.PORT),
        ]

    def backlog(self):
        """How many studies wait to be read, and how many results to be sent."""
        lines = httpx.get("http://127.0.0.1:8000/metrics", timeout=60, trust_env=False).text.splitlines()
        values = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return float(values["firstread_waiting_studies"]), float(values["firstread_unsent_results"])

    def settle(self):
        until(lambda: self.backlog() == (0, 0))

    def kill(self):
        """As a power cut would: every process at once, with no clearing up."""
        family = [self.process, *self.process.children(recursive=True)]
        scratch = next(filter(None, (child.environ().get(SCRATCH_VARIABLE) for child in self.process.children())))
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        shutil.rmtree(scratch, ignore_errors=True)
