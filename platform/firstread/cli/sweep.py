"""`firstread sweep`: a search over settings, on Ray Tune."""

from typing import Annotated

from typer import Argument, Exit, Option

from firstread.cli import run_options as flags
from firstread.core.errors import FirstreadError


def sweep(
    spec: Annotated[
        str, Argument(help="A YAML file that describes the sweep, or the name of a shipped one, such as quick.")
    ],
    out: Annotated[
        str, Option(metavar="DIR", help="The sweep's folder. Runs that are already finished in it are skipped.")
    ],
    data: Annotated[
        list[str] | None,
        Option(metavar="DATASET", help="A table, as for `run`. May be repeated. Default: synthetic images (phantoms)."),
    ] = None,
    preset: flags.Preset = None,
    changes: flags.Changes = None,
    address: flags.Address = None,
    one_study_per_patient: flags.OneStudyPerPatient = False,
    column: flags.Column = None,
    encoding: flags.Encoding = None,
    images: flags.Images = None,
    start_from: flags.From = None,
    weight: flags.Weight = None,
) -> None:
    """Train models with different settings, and choose the best on validation data.

    This writes trials.csv, report.html and best.yaml. The exit status is 1 if a run failed.
    """
    from firstread.cluster.executor import RayExecutor
    from firstread.datasets.locations import dataset_list
    from firstread.pipeline.record import SWEEP_RECORD, kept_presets
    from firstread.pipeline.sweep.plan import SweepPlan
    from firstread.pipeline.sweep.spec import load_sweep_spec

    overrides = flags.overrides_from(
        changes,
        address,
        column,
        start_from,
        one_study_per_patient=one_study_per_patient,
        encoding=encoding,
        images=images,
    )
    overrides |= flags.weight_overrides(weight, data or [])
    loaded, presets = load_sweep_spec(spec), kept_presets(out, SWEEP_RECORD)
    plan = SweepPlan(loaded, preset, overrides, default_preset="cpu" if data else "demo", presets=presets)
    tables = dataset_list(data)

    from firstread.cluster.tuning import TuneRunner
    from firstread.core.locks import locked
    from firstread.pipeline.sweep.report import figures
    from firstread.pipeline.sweep.sweep import Sweep

    reads = [*tables, *loaded.test_sets.values(), *filter(None, [plan.base.start_from])]
    with locked(out), RayExecutor(plan.base.cluster, out=out, reads=reads) as executor:
        if data and not (preset or loaded.preset):
            plan = SweepPlan(loaded, None, overrides, default_preset=flags.default_preset(executor), presets=presets)
        runner = TuneRunner(plan, executor)
        conclusion = executor.rerun_after_outages(lambda: Sweep(plan, tables, out, executor, runner).run())
    trials, best = conclusion.trials, conclusion.chosen
    if not best.values():
        raise FirstreadError(f"Every trial failed; the first with: {best.error}")
    values = ", ".join(f"{key}={value}" for key, value in best.point.items())
    print(f"Best of {len(trials)} trials: {values}, with {figures(best)}.")
    for remark in conclusion.remarks():
        print(remark)
    print(f"Wrote {out}/trials.csv, runs.csv, report.html and best.yaml.")
    if failed := sum(run.status == "failed" for trial in trials for run in trial.runs):
        print(f"{failed} run(s) failed; runs.csv has the causes. The same command tries them again.")
        raise Exit(1)
