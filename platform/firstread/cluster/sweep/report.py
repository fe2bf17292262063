"""A sweep's results as files: trials.csv, runs.csv, best.yaml and report.html."""

import base64
import io
import json
from collections.abc import Sequence
from typing import Any

import yaml
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.spec import Range
from firstread.cluster.sweep.summary import CONFIDENCE, Group, Noise, Trial, is_number, levels, shown, trails
from firstread.core import storage
from firstread.core.tables import write_csv
from firstread.evaluation.pages import write_page

SCORES = {"val_auc": "auc", "val_seen_auc": "seen", "val_withheld_auc": "withheld", "val_location": "location"}
_NAMED_CURVES = 6
_INK, _ACCENT = "#7d8a99", "#2f86d1"


def column_names(keys: Sequence[str]) -> dict[str, str]:
    """Each setting without its section, unless another swept one has the same name."""
    short = [key.rpartition(".")[2] for key in keys]
    return {key: name if short.count(name) == 1 else key for key, name in zip(keys, short, strict=True)}


def write_results(out: str, plan: Plan, trials: Sequence[Trial], tests: dict[str, str], *, synthetic: bool) -> None:
    """`tests` has each outside set's key, by its name."""
    names = column_names(list(plan.spec.space))
    noise = Noise.of(trials)
    _write_tables(out, tests, trials, names, trails(trials, noise))
    best = storage.join(out, "best.yaml")
    if trials and trials[0].aucs:
        storage.write_bytes(best, _best_settings(plan, trials[0]).encode())
    else:
        storage.remove(best)
    held_at = plan.baseline if plan.spec.search == "one_at_a_time" else None
    effects = []
    for key, name in names.items():
        if found := levels(key, trials, held_at):
            chart = _effect_chart(plan, key, name, found)
            effects.append({"name": name, "levels": found, "trails": trails(found, noise), "chart": chart})
    runs = [run for trial in trials for run in trial.runs]
    write_page(
        storage.join(out, "report.html"),
        "sweep.html",
        search=plan.spec.search,
        tests=tests,
        preset=plan.base.preset,
        synthetic=synthetic,
        names=names,
        shown=shown,
        held_at=held_at,
        trials=list(zip(trials, trails(trials, noise), strict=True)),
        noise=noise,
        confidence=CONFIDENCE,
        effects=effects,
        curves=_learning_curves(trials, names),
        withheld=sorted({name for run in runs for name in run.withheld_findings}),
        left_out=sorted({name for run in runs for name in run.left_out}),
    )


def _write_tables(
    out: str, tests: dict[str, str], trials: Sequence[Trial], names: dict[str, str], verdicts: Sequence[bool | None]
) -> None:
    header = [*names.values(), *SCORES, *(f"test_auc_{name}" for name in tests)]

    def cells(group: Group) -> list[Any]:
        values = [group.runs[0].point[key] for key in names]
        scores = [*map(group.mean, SCORES.values()), *map(group.test_mean, tests.values())]
        return [json.dumps(value) if isinstance(value, list | dict) else value for value in values] + scores

    write_csv(
        storage.join(out, "trials.csv"),
        ["rank", "status", *header, "seeds", "val_auc_sd", "worse_beyond_noise", "error"],
        (
            [rank, trial.status, *cells(trial), len(trial.aucs), trial.spread, verdict, trial.error]
            for rank, (trial, verdict) in enumerate(zip(trials, verdicts, strict=True), 1)
        ),
    )
    write_csv(
        storage.join(out, "runs.csv"),
        ["rank", "repeat", "status", *header, "epochs_trained", "epoch_kept", "folder", "error"],
        (
            [
                *(rank, run.repeat, run.status, *cells(Group([run])), len(run.history)),
                *(run.kept and run.kept.epoch, f"runs/{run.id}", run.error),
            ]
            for rank, trial in enumerate(trials, 1)
            for run in trial.runs
        ),
    )


def _best_settings(plan: Plan, best: Trial) -> str:
    """Withholding findings served the ranking, and the cluster's settings served the sweep: neither carries over."""
    fixed = {key: value for key, value in plan.fixed.items() if not key.startswith(("cluster.", "pretrain.withheld"))}
    typed = plan.typed(plan.settings(best.point), fixed)
    settings = {"preset": plan.base.preset} | typed | best.point
    heading = f"# The sweep's best trial: validation AUC {best.mean():.4f}, the mean of {len(best.aucs)} seed(s).\n"
    usage = "# firstread run DATASET --out DIR --settings best.yaml\n"
    return heading + usage + yaml.safe_dump(settings, sort_keys=False)


def _learning_curves(trials: Sequence[Trial], names: dict[str, str]) -> str:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    titles = {"seen": "AUC, seen findings", "withheld": "AUC, withheld findings", "location": "Location score"}
    for axes, (score, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for rank, trial in enumerate(trials):
            named = rank < _NAMED_CURVES
            label = f"{rank + 1}: " + ", ".join(f"{name} {shown(trial.point[key])}" for key, name in names.items())
            for run in trial.runs:
                axes.plot(
                    [scores.epoch for scores in run.history],
                    [getattr(scores, score) for scores in run.history],
                    color=f"C{rank}" if named else _INK,
                    alpha=0.9 if named else 0.3,
                    linewidth=1.3,
                    marker=".",
                    markersize=3,
                    zorder=-rank,
                    label=label if named and score == "seen" and run is trial.runs[0] else None,
                )
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if trials:
        figure.legend(loc="outside lower center", ncols=3, frameon=False, labelcolor=_INK)
    return _picture(figure)


def _effect_chart(plan: Plan, key: str, name: str, found: Sequence[Group]) -> str:
    """A dot for each run."""
    figure = Figure(figsize=(4.2, 2.5), layout="constrained")
    axes = figure.subplots()
    dots = [(run.point[key], auc) for level in found for run in level.runs for auc in Group([run]).aucs]
    numeric = all(is_number(value) for value, _ in dots)
    axes.plot([value if numeric else shown(value) for value, _ in dots], [auc for _, auc in dots], "o", color=_ACCENT)
    values = plan.spec.space[key]
    if isinstance(values, Range) and values.log:
        axes.set_xscale("log")
    axes.set(xlabel=name, ylabel="validation AUC")
    return _picture(figure)


def _picture(figure: Figure) -> str:
    """A data URL, in colours that show on a light page and on a dark one."""
    for axes in figure.axes:
        axes.tick_params(colors=_INK, which="both")
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(_INK)
        for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
            text.set_color(_INK)
    content = io.BytesIO()
    figure.savefig(content, format="svg", transparent=True, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}"
