"""Sweeps with made-up scores in place of training."""

import math

import yaml

from firstread.core import storage
from firstread.pipeline.sweep.choice import Conclusion
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.runs import DraftScores, Scores, pretraining_part
from firstread.pipeline.sweep.search import Search
from firstread.pipeline.sweep.spec import load_sweep_spec

ALPHA, BETA, GAMMA = "pretrain.alpha", "pretrain.beta", "pretrain.gamma"
SIDE = "drafts.side_accuracy"


def plan_of(folder, changes=None, **fields):
    (folder / "sweep.yaml").write_text(yaml.safe_dump(fields, sort_keys=False))
    return SweepPlan(load_sweep_spec(str(folder / "sweep.yaml")), None, changes or {}, default_preset="demo")


def finish(run, seen, withheld=None, location=0.5):
    run.status, run.kept = "done", Scores(1, seen, withheld, location)
    run.history = [run.kept]
    return run


def identify(point, repeat):
    return f"{storage.fingerprint(pretraining_part(point), repeat)}-{storage.fingerprint(point)}"


def searched(plan, score, earlier=None, most=math.inf, later=None):
    """The search after at most so many runs, and those that it made. `score` gives a run's AUC, or None to fail it."""
    search, made = Search(plan, identify, earlier or {}), []
    for phase in (search.listed, lambda: search.proposed(lambda point: True), search.repeats):
        for run in phase():
            if len(made) == most:
                return search, made
            made.append(run)
            if score(run) is None:
                run.status = "failed"
            else:
                finish(run, score(run)).drafts = later and later(run)
    return search, made


def drafts(edits=0.95, precision=0.6, f1=0.3, detail_f1=0.2, ruled_out=0.5, false_denials=0.04):
    return DraftScores(edits, precision, f1, detail_f1, ruled_out, false_denials)


def concluded(plan, score, **options):
    return Conclusion.of(searched(plan, score, **options)[0].trials(), plan.baseline)
