"""A sweep's results as files: trials.csv, runs.csv, best.yaml and report.html."""

import json
from typing import Any

import msgspec
import yaml

from firstread.core import storage
from firstread.core.tables import write_csv
from firstread.evaluation.pages import write_page
from firstread.pipeline.sweep import charts
from firstread.pipeline.sweep.choice import Conclusion
from firstread.pipeline.sweep.measures import DRAFT_MEASURES, MEASURES, PRETRAINING_MEASURES, lead_score
from firstread.pipeline.sweep.noise import CONFIDENCE
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.runs import pretraining_part
from firstread.pipeline.sweep.summary import RunSet, column_names, families, levels, point_in_words
from firstread.settings import Settings, resolve_settings
from firstread.settings.overrides import flatten

_NOT_CARRIED = ("cluster.", "pretrain.withheld")
_LOSS_WEIGHTS = {
    "pretrain.alpha": "the contrastive loss, which matches each finding's part of a film to its description. "
    "It is what lets the model recognise a finding that it was never trained on",
    "pretrain.beta": "the supervised loss, which teaches whether each trained finding is present",
    "pretrain.gamma": "the location loss, which teaches where in the chest each finding is",
}


def figures(runs: RunSet) -> str:
    edits = runs.mean("edits")
    return f"validation AUC {runs.mean():.3f}" + ("" if edits is None else f" and {edits:.3f} of a template's edits")


def write_results(
    out: str, plan: SweepPlan, conclusion: Conclusion, tests: dict[str, str], cautions: list[str]
) -> None:
    """`tests` has each outside set's key, by its name."""
    _write_tables(out, plan, conclusion, tests)
    best = storage.join(out, "best.yaml")
    if conclusion.chosen.values():
        storage.write_bytes(best, best_settings(plan, conclusion).encode())
    else:
        storage.remove(best)
    _write_page(storage.join(out, "report.html"), plan, conclusion, tests, cautions)


def _write_page(
    location: str, plan: SweepPlan, conclusion: Conclusion, tests: dict[str, str], cautions: list[str]
) -> None:
    trials, names = conclusion.trials, column_names(list(plan.space))
    runs = [run for trial in trials for run in trial.runs]
    # A score that no run has would be a column of dashes.
    measures = {score: each for score, each in MEASURES.items() if any(trial.values(score) for trial in trials)}
    if "withheld" not in measures:
        measures.pop("seen", None)
    pretrainings = [family[0] for family in families(trials) if any(run.history for run in family[0].runs)]
    write_page(
        location,
        "sweep.html",
        plan=plan,
        conclusion=conclusion,
        measures=measures,
        titles=lambda scores: [MEASURES[score].title for score in scores],
        pretraining_scores=[score for score in PRETRAINING_MEASURES if score in measures],
        draft_scores=[score for score in DRAFT_MEASURES if score in measures],
        tests=tests,
        cautions=cautions,
        names=names,
        point_in_words=point_in_words,
        weights={name: _LOSS_WEIGHTS[key] for key, name in names.items() if key in _LOSS_WEIGHTS},
        confidence=CONFIDENCE,
        effects=[effect for key, name in names.items() if (effect := _effect(key, name, plan, conclusion))],
        curves={
            measures[score].title: charts.learning_curves(pretrainings, score, measures[score].title)
            for score in PRETRAINING_MEASURES
            if score in measures and (score != "auc" or "seen" not in measures)
        },
        legend=[
            (colour, trials.index(trial) + 1, point_in_words(pretraining_part(trial.point)))
            for colour, trial in zip(charts.CURVE_COLOURS, pretrainings, strict=False)
        ],
        withheld=sorted({name for run in runs for name in run.withheld_findings}),
        left_out=sorted({name for run in runs for name in run.left_out}),
    )


def _effect(key: str, name: str, plan: SweepPlan, conclusion: Conclusion) -> dict[str, Any] | None:
    trials, score = conclusion.trials, lead_score(key)
    found = levels(key, trials, plan.baseline if plan.spec.search == "one_at_a_time" else None)
    if not any(level.values(score) for level in found):
        return None
    # Optuna moves all settings at once, so a difference between levels need not be this setting's doing.
    is_confounded = plan.spec.search == "optuna" and len(plan.space) > 1
    return {
        "name": name,
        "score": score,
        "levels": found,
        "trails": [None] * len(found) if is_confounded else conclusion.noise[score].trails(found),
        "chart": charts.effect(key, plan.space[key], found, score, trials, labels=(name, MEASURES[score].title)),
    }


def _write_tables(out: str, plan: SweepPlan, conclusion: Conclusion, tests: dict[str, str]) -> None:
    trials, trailing, names = conclusion.trials, conclusion.trailing, column_names(list(plan.space))
    measures = MEASURES if plan.has_later_stages else PRETRAINING_MEASURES
    header = [*names.values(), *(each.column for each in measures.values()), *(f"test_auc_{name}" for name in tests)]

    def cells(group: RunSet) -> list[Any]:
        values = [group.runs[0].point[key] for key in names]
        scores = [*map(group.mean, measures), *map(group.test_mean, tests.values())]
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
                *(rank, run.repeat, run.status, *cells(RunSet([run])), len(run.history)),
                *(run.kept and run.kept.epoch, f"runs/{run.pretraining}", run.error),
            ]
            for rank, trial in enumerate(trials, 1)
            for run in trial.runs
        ),
    )


def _flat(settings: Settings) -> dict[str, Any]:
    return flatten(msgspec.json.decode(msgspec.json.encode(settings)))


def best_settings(plan: SweepPlan, conclusion: Conclusion) -> str:
    """Withholding findings served the ranking, and the cluster's settings served the sweep: neither carries over."""
    best = conclusion.chosen
    fixed = {key: value for key, value in plan.fixed.items() if not key.startswith(_NOT_CARRIED)}
    typed = plan.typed(plan.settings(best.point), fixed)
    settings = {"preset": plan.base.preset} | typed | best.point
    # The sweep keeps its presets as they were when it began, and `run` takes today's.
    swept, today = (_flat(each) for each in (plan.settings(best.point), resolve_settings(None, settings)))
    settings |= {key: value for key, value in swept.items() if value != today[key] and not key.startswith(_NOT_CARRIED)}
    heading = f"# The sweep's best trial: {figures(best)}, over {len(best.values())} seed(s).\n"
    remarks = "".join(f"# {' '.join(remark.split())}\n" for remark in conclusion.remarks())
    usage = "# firstread run DATASET --out DIR --settings best.yaml\n"
    return heading + remarks + usage + yaml.safe_dump(settings, sort_keys=False)
