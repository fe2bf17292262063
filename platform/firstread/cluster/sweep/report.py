"""A sweep's results as files: trials.csv, runs.csv, best.yaml and report.html."""

import json
from collections.abc import Sequence
from typing import Any

import yaml

from firstread.cluster.sweep import charts
from firstread.cluster.sweep.noise import CONFIDENCE, Noise, verdicts
from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.runs import acts_later
from firstread.cluster.sweep.summary import Group, Trial, levels, shown
from firstread.core import storage
from firstread.core.tables import write_csv
from firstread.evaluation.pages import write_page

# Each score's column in the tables, and its title on the page.
_PRETRAINING_SCORES = {
    "auc": ("val_auc", "Validation AUC"),
    "seen": ("val_seen_auc", "Seen findings"),
    "withheld": ("val_withheld_auc", "Withheld findings"),
    "location": ("val_location", "Location score"),
}
_DRAFT_SCORES = {
    "f1": ("val_f1", "Drafts' F1"),
    "ruled_out": ("val_ruled_out", "Rightly ruled out"),
    "false_denials": ("val_false_denials", "Falsely denied"),
}


def figures(group: Group) -> str:
    f1 = group.mean("f1")
    return f"validation AUC {group.mean():.3f}" + ("" if f1 is None else f" and F1 {f1:.3f}")


def column_names(keys: Sequence[str]) -> dict[str, str]:
    """Each setting without its section, unless that leaves it open which one is meant."""
    short = [key if key.startswith("labels.") else key.rpartition(".")[2] for key in keys]
    return {key: name if short.count(name) == 1 else key for key, name in zip(keys, short, strict=True)}


def write_results(out: str, plan: Plan, trials: Sequence[Trial], tests: dict[str, str], cautions: list[str]) -> None:
    """`tests` has each outside set's key, by its name."""
    scores = _PRETRAINING_SCORES | (_DRAFT_SCORES if plan.has_later_stages else {})
    names, trailing = column_names(list(plan.space)), verdicts(trials)
    _write_tables(out, {score: column for score, (column, _) in scores.items()}, tests, trials, names, trailing)
    best = storage.join(out, "best.yaml")
    if trials[0].values():
        storage.write_bytes(best, best_settings(plan, trials[0]).encode())
    else:
        storage.remove(best)
    runs = [run for trial in trials for run in trial.runs]
    titles = {score: title for score, (_, title) in scores.items()}
    noise = {"auc": Noise.of_auc(trials), "f1": Noise.of_f1(trials)}
    held_at = plan.baseline if plan.spec.search == "one_at_a_time" else None
    effects = []
    for key, name in names.items():
        if found := levels(key, trials, held_at):
            score = "f1" if acts_later(key) else "auc"
            chart = charts.effect(key, plan.space[key], found, score, trials, labels=(name, titles[score]))
            trails = noise[score].trails(found)
            # A later setting cannot move the pretraining's scores.
            rows = [*_DRAFT_SCORES] if acts_later(key) else [*titles]
            effects.append({"name": name, "levels": found, "rows": rows, "trails": trails, "chart": chart})
    write_page(
        storage.join(out, "report.html"),
        "sweep.html",
        plan=plan,
        # A score that no run has would be a row of dashes.
        scores={score: title for score, title in titles.items() if any(trial.values(score) for trial in trials)},
        tests=tests,
        cautions=cautions,
        names=names,
        shown=shown,
        held_at=held_at,
        trials=trials,
        trailing=trailing,
        noise=noise,
        confidence=CONFIDENCE,
        effects=effects,
        curves=charts.learning_curves(trials, names),
        withheld=sorted({name for run in runs for name in run.withheld_findings}),
        left_out=sorted({name for run in runs for name in run.left_out}),
    )


def _write_tables(
    out: str,
    columns: dict[str, str],
    tests: dict[str, str],
    trials: Sequence[Trial],
    names: dict[str, str],
    trailing: Sequence[bool | None],
) -> None:
    header = [*names.values(), *columns.values(), *(f"test_auc_{name}" for name in tests)]

    def cells(group: Group) -> list[Any]:
        values = [group.runs[0].point[key] for key in names]
        scores = [*map(group.mean, columns), *map(group.test_mean, tests.values())]
        return [json.dumps(value) if isinstance(value, list | dict) else value for value in values] + scores

    write_csv(
        storage.join(out, "trials.csv"),
        ["rank", "status", *header, "seeds", "val_auc_sd", "worse_beyond_noise", "error"],
        (
            [rank, trial.status, *cells(trial), len(trial.values()), trial.spread, verdict, trial.error]
            for rank, (trial, verdict) in enumerate(zip(trials, trailing, strict=True), 1)
        ),
    )
    write_csv(
        storage.join(out, "runs.csv"),
        ["rank", "repeat", "status", *header, "epochs_trained", "epoch_kept", "folder", "error"],
        (
            [
                *(rank, run.repeat, run.status, *cells(Group([run])), len(run.history)),
                *(run.kept and run.kept.epoch, f"runs/{run.pretraining}", run.error),
            ]
            for rank, trial in enumerate(trials, 1)
            for run in trial.runs
        ),
    )


def best_settings(plan: Plan, best: Trial) -> str:
    """Withholding findings served the ranking, and the cluster's settings served the sweep: neither carries over."""
    fixed = {key: value for key, value in plan.fixed.items() if not key.startswith(("cluster.", "pretrain.withheld"))}
    typed = plan.typed(plan.settings(best.point), fixed)
    settings = {"preset": plan.base.preset} | typed | best.point
    heading = f"# The sweep's best trial: {figures(best)}, over {len(best.values())} seed(s).\n"
    usage = "# firstread run DATASET --out DIR --settings best.yaml\n"
    return heading + usage + yaml.safe_dump(settings, sort_keys=False)
