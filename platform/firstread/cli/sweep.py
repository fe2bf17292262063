"""`firstread sweep`: a search over settings, on Ray Tune."""

from typing import Annotated

from typer import Argument, Exit, Option

from firstread.cli import run_options as flags
from firstread.core.errors import FirstreadError


def sweep(
    spec: Annotated[str, Argument(help="A sweep spec's file, or a shipped one, as smoke, quick, loss-weights.")],
    out: Annotated[str, Option(metavar="DIR", help="The sweep's folder. Runs that are finished there are skipped.")],
    data: Annotated[str | None, Option(metavar="DATASET", help="As for `run`. Without it, phantoms.")] = None,
    preset: flags.Preset = None,
    changes: flags.Changes = None,
    address: flags.Address = None,
    one_study_per_patient: flags.OneStudyPerPatient = False,
    column: flags.Column = None,
    encoding: flags.Encoding = None,
    images: flags.Images = None,
) -> None:
    """Search settings by validation AUC. Writes trials.csv, report.html and best.yaml; exits with 1 if a run failed."""
    from firstread.cluster.executor import RayExecutor
    from firstread.core import storage
    from firstread.pipeline.sweep.plan import SweepPlan
    from firstread.pipeline.sweep.spec import load_sweep_spec

    overrides = flags.overrides_from(
        changes, address, column, one_study_per_patient=one_study_per_patient, encoding=encoding, images=images
    )
    loaded = load_sweep_spec(spec)
    plan = SweepPlan(loaded, preset, overrides, default_preset="cpu" if data else "demo")
    if data and not storage.exists(data):
        raise FirstreadError(f"There is no dataset at {data}.")

    from firstread.cluster.tuning import TuneRunner
    from firstread.core.locks import locked
    from firstread.pipeline.sweep.report import figures
    from firstread.pipeline.sweep.sweep import Sweep

    reads = [*filter(None, [data]), *loaded.test_sets.values()]
    with locked(out), RayExecutor(plan.base.cluster, out=out, reads=reads) as executor:
        if data and not (preset or loaded.preset):
            plan = SweepPlan(loaded, None, overrides, default_preset=flags.default_preset(executor))
        runner = TuneRunner(plan, executor)
        conclusion = executor.rerun_after_outages(lambda: Sweep(plan, data, out, executor, runner).run())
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
