"""Fault drills on a cluster of two nodes that share only S3. Each must end with the weights of an unbroken run.

    python -m tests.benchmarks.bench_faults [--drills worker driver s3 publish] [--outage SECONDS]

Every drill submits the same small phantom run as a job, and strikes when a checkpoint in mid-epoch has appeared.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from pathlib import Path

from safetensors.numpy import load

from firstread.datasets.phantoms import write_phantoms
from tests.cluster.servers import BUCKET, s3_server, started, two_nodes, wait_until

SETTINGS = {
    "preset": "demo",
    "data.val_fraction": 0.25,
    "model.image_size": 64,
    "model.stages": 2,
    "model.frozen_stages": 0,
    "pretrain.epochs": 4,
    "pretrain.batch_size": 1,
    "pretrain.checkpoint_s": 0,
}


class Drill:
    def __init__(self, name, cluster, s3, pairs, scratch):
        self.name, self.cluster, self.s3, self.pairs = name, cluster, s3, pairs
        self.out, self.log = f"s3://{BUCKET}/{name}", Path(scratch, f"{name}.log")
        self.struck_at = None

    def submit(self, strike=None):
        """The job's exit status."""
        command = [sys.executable, "-m", "firstread", "submit", "run", "--address", self.cluster.url]
        command += [
            "--data",
            self.pairs,
            "--out",
            self.out,
            *(f"--set={key}={value}" for key, value in SETTINGS.items()),
        ]
        with self.log.open("a") as log, started(command, env=self.cluster.environment, stdout=log, stderr=log) as job:
            if strike:
                strike(self, job)
            return job.wait(timeout=1800)

    def wait_for(self, condition, job):
        wait_until(lambda: condition() or job.poll() is not None, "the moment to strike", 1800)
        assert job.poll() is None, self.log.read_text()

    def saved_progress(self):
        keys = [key for key in self.s3.keys(f"{self.name}/stages/pretrain") if key.endswith("last.safetensors")]
        return json.loads(load(self.s3.read(keys[0]))["progress"].tobytes()) if keys else {"history": []}

    def wait_for_mid_epoch(self, job):
        def reached():
            progress = self.saved_progress()
            if progress["history"] and progress["step"] > progress["history"][-1]["step"]:
                self.struck_at = progress["step"]
            return self.struck_at

        self.wait_for(reached, job)

    def kill_driver(self):
        (driver,) = self.cluster.running(f"-m firstread run {self.pairs} --out={self.out} ")
        driver.kill()

    def result(self):
        metrics = json.loads(self.s3.read(f"{self.name}/metrics.json"))
        return self.s3.read(f"{self.name}/model/weights.safetensors"), metrics["test"]["mean_auc"]


def kill_worker(drill, job):
    drill.wait_for_mid_epoch(job)
    drill.cluster.running("ray::RayTrainWorker")[-1].kill()


def kill_driver(drill, job):
    drill.wait_for_mid_epoch(job)
    drill.kill_driver()
    wait_until(lambda: not drill.cluster.running("ray::RayTrainWorker"), "the workers to end with their driver")


def shut_s3(seconds):
    def strike(drill, job):
        drill.wait_for_mid_epoch(job)
        with drill.s3.gate.shut():
            time.sleep(seconds)

    return strike


def kill_while_publishing(drill, job):
    drill.wait_for(lambda: drill.s3.keys(f"{drill.name}/model/"), job)
    drill.kill_driver()
    job.wait()
    assert f"{drill.name}/model/model.json" not in drill.s3.keys(f"{drill.name}/model/"), "the strike came too late"
    refusal = drill.cluster.firstread("predict", f"{drill.out}/model", "any.png")
    assert refusal.returncode == 2 and "not a model folder" in refusal.stderr, refusal.stderr


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drills", nargs="+", default=["worker", "driver", "s3", "publish"])
    parser.add_argument("--outage", type=float, default=60)
    options = parser.parse_args()
    strikes = {
        "worker": ("A worker killed", kill_worker),
        "driver": ("The driver killed", kill_driver),
        "s3": (f"S3 away for {options.outage:g} s", shut_s3(options.outage)),
        "publish": ("The driver killed while it writes the model", kill_while_publishing),
    }
    with tempfile.TemporaryDirectory() as scratch, s3_server() as s3, two_nodes(s3.environment) as cluster:
        write_phantoms(Path(scratch, "phantoms"), 100, 0)
        pairs = f"{s3.upload(Path(scratch, 'phantoms'), 'phantoms')}/pairs.csv"
        unbroken = Drill("unbroken", cluster, s3, pairs, scratch)
        assert unbroken.submit() == 0, unbroken.log.read_text()
        print("| Fault | Submissions | Last checkpoint seen | Resumed at step | Same weights | Same test AUC |")
        print("|---|---|---|---|---|---|", flush=True)
        faults = 0
        for name in options.drills:
            title, strike = strikes[name]
            drill, submissions = Drill(name, cluster, s3, pairs, scratch), 1
            if drill.submit(strike):
                submissions += 1
                assert drill.submit() == 0, drill.log.read_text()
            resumed = ", ".join(re.findall(r"Pretraining: .* resuming at step ([\d,]*\d)", drill.log.read_text()))
            same = [ours == theirs for ours, theirs in zip(drill.result(), unbroken.result(), strict=True)]
            cells = [title, submissions, drill.struck_at or "", resumed, *("yes" if each else "NO" for each in same)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            print(drill.log.read_text(), file=sys.stderr)
            faults += not all(same)
    sys.exit(int(faults > 0))


if __name__ == "__main__":
    main()
