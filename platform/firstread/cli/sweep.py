"""`firstread sweep`: a search over settings, on Ray Tune."""

from typing import Annotated

from typer import Argument, Exit, Option

from firstread.core.errors import FirstreadError


def sweep(
    spec: Annotated[str, Argument(help="A sweep spec's file, or a shipped one: smoke, loss-weights, paper-tables.")],
    out: Annotated[str, Option(metavar="DIR", help="The sweep's folder. Runs that are finished there are skipped.")],
    data: Annotated[str | None, Option(metavar="DATASET", help="As for `run`. Without it, phantoms.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="demo, cpu, gpu or paper.")] = None,
    changes: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of all trials.")] = None,
    address: Annotated[str | None, Option(help="A running Ray cluster. Without one, Ray starts here.")] = None,
    one_study_per_patient: Annotated[
        bool, Option("--one-study-per-patient", help="Accept a table that has no patient ids.")
    ] = False,
    column: Annotated[list[str] | None, Option(metavar="NAME=THEIRS", help="Map a column's name.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The table's encoding, if not UTF-8.")] = None,
) -> None:
    """Search settings by validation AUC. Writes trials.csv, report.html and best.yaml; exits with 1 if a run failed."""
    from firstread.cluster.executor import RayExecutor
    from firstread.cluster.sweep.plan import Plan
    from firstread.cluster.sweep.spec import load_sweep_spec
    from firstread.core import storage
    from firstread.core.tables import parse_columns
    from firstread.settings.overrides import flatten

    flags = {
        "cluster.address": address,
        "data.one_study_per_patient": one_study_per_patient,
        "data.columns": parse_columns(column),
        "data.encoding": encoding,
    }
    overrides = flatten(changes or []) | {key: value for key, value in flags.items() if value}
    loaded = load_sweep_spec(spec)
    plan = Plan(loaded, preset, overrides, default_preset="cpu" if data else "demo")
    if data and not storage.exists(data):
        raise FirstreadError(f"There is no dataset at {data}.")

    from firstread.cluster.sweep.sweep import Sweep

    reads = [*filter(None, [data]), *loaded.test_sets.values()]
    with RayExecutor(plan.base.cluster, out=out, reads=reads) as executor:
        if data and not (preset or loaded.preset) and executor.has_gpu():
            plan = Plan(loaded, preset, overrides, default_preset="gpu")
        trials = executor.outlasting_outages(lambda: Sweep(plan, data, out, executor).run())
    best = trials[0]
    if not best.aucs:
        raise FirstreadError(f"Every trial failed; the first with: {best.error}")
    values = ", ".join(f"{key}={value}" for key, value in best.point.items())
    print(f"Best of {len(trials)} trials: {values}, with validation AUC {best.mean():.3f}.")
    print(f"Wrote {out}/trials.csv, runs.csv, report.html and best.yaml.")
    if failed := sum(run.status == "failed" for trial in trials for run in trial.runs):
        print(f"{failed} run(s) failed; runs.csv has the causes. The same command tries them again.")
        raise Exit(1)
