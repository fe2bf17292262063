"""Fault drills on a cluster of two nodes that share only S3.

    python -m benchmarks.bench_faults [--drills worker driver s3 publish sweep jobs] [--outage SECONDS]

The first three submit a small pretraining on phantoms, strike once a checkpoint in mid-epoch has appeared, and must
end with the weights of an unbroken run. `publish` kills the driver of a whole run while it uploads the model, and
`sweep` that of a sweep once a run has ended. `jobs` submits the other shipped specs, with no fault.
"""

import argparse
import csv
import json
import re
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.timing import FIRSTREAD, header, row
from safetensors.numpy import load
from tests.cluster.servers import BUCKET, s3_server, started, two_nodes, wait_until

from firstread.datasets.phantoms import write_phantoms

SETTINGS = {
    "preset": "demo",
    "data.val_fraction": 0.25,
    "model.image_size": 48,
    "model.stages": 1,
    "model.frozen_stages": 0,
    "model.width": 16,
    "pretrain.epochs": 3,
    "pretrain.batch_size": 1,
    "pretrain.checkpoint_s": 0,
}


class Drill:
    def __init__(self, name, cluster, s3, scratch):
        self.name, self.cluster, self.s3 = name, cluster, s3
        self.out, self.log = f"s3://{BUCKET}/{name}", Path(scratch, f"{name}.log")
        self.struck_at, self.ended = None, {}

    def submit(self, spec, strike=None, *more):
        """The job's exit status."""
        command = [*FIRSTREAD, "submit", spec, "--address", self.cluster.url, "--out", self.out]
        command += ["--data", f"s3://{BUCKET}/phantoms/pairs.csv", *(f"--set={k}={v}" for k, v in SETTINGS.items())]
        command += more
        with self.log.open("a") as log, started(command, env=self.cluster.environment, stdout=log, stderr=log) as job:
            if strike:
                strike(self, job)
            return job.wait(timeout=1800)

    def finish(self, spec, strike=None, *more):
        """How many submissions it took."""
        first = self.submit(spec, strike, *more)
        assert first == 0 or (strike and self.submit(spec, None, *more) == 0), self.log.read_text()
        print(self.log.read_text(), file=sys.stderr)
        return 2 if first else 1

    def start_from(self, other, *prefixes):
        for key in (key for prefix in prefixes for key in self.s3.keys(f"{other.name}/{prefix}")):
            self.s3.client.copy({"Bucket": BUCKET, "Key": key}, BUCKET, self.name + key.removeprefix(other.name))

    def stage_file(self, name):
        keys = [key for key in self.s3.keys(f"{self.name}/stages/pretrain") if name in key]
        return self.s3.read(keys[0]) if keys else None

    def wait_for(self, condition, job):
        wait_until(lambda: condition() or job.poll() is not None, "the moment to strike", 1800)
        assert job.poll() is None, self.log.read_text()

    def wait_for_mid_epoch(self, job):
        def reached():
            if checkpoint := self.stage_file("last.safetensors"):
                progress = json.loads(load(checkpoint)["progress"].tobytes())
                if progress["history"] and progress["step"] > progress["history"][-1]["step"]:
                    self.struck_at = progress["step"]
            return self.struck_at

        self.wait_for(reached, job)

    def kill_driver(self):
        (driver,) = self.cluster.running(f"--out={self.out} ")
        driver.kill()

    def result(self):
        history = json.loads(self.stage_file("summary.json"))["history"]
        return self.stage_file("network/weights.safetensors"), [epoch["val_auc"] for epoch in history]


def kill_worker(drill, job):
    drill.wait_for_mid_epoch(job)
    drill.cluster.running("ray::RayTrainWorker")[-1].kill()


def kill_driver(drill, job):
    drill.wait_for_mid_epoch(job)
    drill.kill_driver()
    wait_until(lambda: not drill.cluster.running("ray::RayTrainWorker"), "the workers to end with their driver")
    assert b"epoch/val_auc" in drill.stage_file("tfevents"), "the first epoch's TensorBoard log was lost"


def shut_s3(seconds, drill, job):
    drill.wait_for_mid_epoch(job)
    with drill.s3.gate.shut():
        time.sleep(seconds)


def kill_while_publishing(drill, job):
    drill.wait_for(lambda: [key for key in drill.s3.keys(f"{drill.name}/model/") if not key.endswith("/")], job)
    drill.kill_driver()
    job.wait()
    assert not drill.s3.keys(f"{drill.name}/model/model.json"), "the strike came too late"
    refusal = drill.cluster.firstread("predict", f"{drill.out}/model", "any.png")
    assert refusal.returncode == 2 and "not a model folder" in refusal.stderr, refusal.stderr


def kill_in_mid_sweep(drill, job):
    def ended():
        records = {key: drill.s3.read(key) for key in drill.s3.keys("sweep/runs/") if key.endswith("run.json")}
        drill.ended = {key: record for key, record in records.items() if json.loads(record)["status"] == "done"}
        return drill.ended

    drill.wait_for(ended, job)
    drill.kill_driver()


def sweep_drill(drill, scratch):
    space = {"pretrain.alpha": [0.1, 0.5, 1.0], "drafts.side_accuracy": [0.6, 0.9]}
    (spec := Path(scratch, "spec.yaml")).write_text(json.dumps({"space": space}))
    submissions = drill.finish("sweep", kill_in_mid_sweep, f"--set=spec={spec}", "--set=pretrain.epochs=1")
    statuses = [trial["status"] for trial in csv.DictReader(drill.s3.read("sweep/trials.csv").decode().splitlines())]
    assert (submissions, statuses) == (2, ["done"] * 6)
    assert all(drill.s3.read(key) == record for key, record in drill.ended.items())
    print(f"A sweep whose driver was killed kept its {len(drill.ended)} ended run(s), and finished all 6.")


def other_jobs(cluster, model):
    pairs, labels = (f"s3://{BUCKET}/phantoms/{name}.csv" for name in ("pairs", "labels"))
    jobs = {
        "preflight": ["--data", pairs, "--set=preset=demo"],
        "prepare": ["--data", pairs],
        "predict": ["--data", pairs, f"--set=model={model}"],
        "label": ["--data", pairs],
        "finetune": ["--data", labels, f"--set=model={model}", "--set=finetune.epochs=1"],
    }
    for spec, flags in jobs.items():
        job = cluster.firstread("submit", spec, "--address", cluster.url, "--out", f"s3://{BUCKET}/{spec}", *flags)
        print(job.stderr, file=sys.stderr)
        assert job.returncode == 0
    print(f"These jobs succeeded: {', '.join(jobs)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drills", nargs="+", default=["worker", "driver", "s3", "publish", "sweep", "jobs"])
    parser.add_argument("--outage", type=float, default=40)
    options = parser.parse_args()
    strikes = {
        "worker": ("A worker killed", kill_worker),
        "driver": ("The driver killed", kill_driver),
        "s3": (f"S3 away for {options.outage:g} s", partial(shut_s3, options.outage)),
    }
    with tempfile.TemporaryDirectory() as scratch, s3_server() as s3, two_nodes(s3.environment) as cluster:
        write_phantoms(Path(scratch, "phantoms"), 90, 0)
        s3.upload(Path(scratch, "phantoms"), "phantoms")
        unbroken, faults = Drill("unbroken", cluster, s3, scratch), 0
        unbroken.finish("pretrain")
        header(
            "Fault", "Submissions", "Checkpoint before it", "Resumed at step", "Same weights", "Same validation AUCs"
        )
        for name, (title, strike) in strikes.items():
            if name in options.drills:
                drill = Drill(name, cluster, s3, scratch)
                drill.start_from(unbroken, "run.json", "shards/", "cache/")
                submissions = drill.finish("pretrain", strike)
                resumed = ", ".join(re.findall(r"resuming at step (\d+)", drill.log.read_text()))
                same = [ours == theirs for ours, theirs in zip(drill.result(), unbroken.result(), strict=True)]
                row(title, submissions, drill.struck_at, resumed, *("yes" if each else "NO" for each in same))
                faults += not all(same)
        if "publish" in options.drills:
            unbroken.finish("run", kill_while_publishing)
            assert s3.keys("unbroken/model/model.json")
            print("\nA model whose upload was cut short did not load, and a second submission completed it.")
        if "sweep" in options.drills:
            sweep_drill(Drill("sweep", cluster, s3, scratch), scratch)
        if "jobs" in options.drills:
            unbroken.finish("run")
            other_jobs(cluster, f"{unbroken.out}/model")
    sys.exit(int(faults > 0))


if __name__ == "__main__":
    main()
