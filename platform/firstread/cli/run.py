"""`firstread run`, and the commands that stop after one of its stages."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option


def _command(until: Any, summary: str) -> Callable[..., None]:
    def command(
        out: Annotated[str, Option(metavar="DIR", help="The run's folder. Finished stages in it are skipped.")],
        dataset: Annotated[str | None, Argument(help="A pairs table or an archive. Without one, phantoms.")] = None,
        preset: Annotated[str | None, Option(metavar="NAME", help="demo, cpu, gpu or paper.")] = None,
        changes: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")] = None,
        settings: Annotated[str | None, Option(metavar="FILE", help="Settings as YAML, such as best.yaml.")] = None,
        address: Annotated[str | None, Option(help="A running Ray cluster. Without one, Ray starts here.")] = None,
        one_study_per_patient: Annotated[
            bool, Option("--one-study-per-patient", help="Accept a table that has no patient ids.")
        ] = False,
        column: Annotated[list[str] | None, Option(metavar="NAME=THEIRS", help="Map a column's name.")] = None,
        encoding: Annotated[str | None, Option(metavar="NAME", help="The table's encoding, if not UTF-8.")] = None,
        images: Annotated[str | None, Option(metavar="DIR", help="The images, if not beside the table.")] = None,
        corrections: Annotated[str | None, Option(metavar="TABLE", help="Labels that override ours.")] = None,
        view_check: Annotated[str | None, Option(metavar="MODEL", help="Borrow this model's view check.")] = None,
    ) -> None:
        from firstread.cluster.executor import RayExecutor
        from firstread.core.tables import parse_columns
        from firstread.pipeline.run import run_stages
        from firstread.settings import resolve_settings
        from firstread.settings.overrides import flatten

        flags = {
            "cluster.address": address,
            "data.one_study_per_patient": one_study_per_patient,
            "data.columns": parse_columns(column or []),
            "data.encoding": encoding,
            "data.images": images,
            "data.corrections": corrections,
            "data.view_check": view_check,
        }
        overrides = flatten(changes or []) | {key: value for key, value in flags.items() if value}
        resolved = resolve_settings(preset, overrides, settings, default="cpu" if dataset else "demo")
        with RayExecutor(resolved.cluster, out=out, reads=[dataset] if dataset else []) as executor:
            if dataset and not preset and executor.has_gpu():
                resolved = resolve_settings(preset, overrides, settings, default="gpu")
            metrics = executor.outlasting_outages(lambda: run_stages(dataset, out, resolved, executor, until))
        if metrics:
            from firstread.evaluation.summary import summary_lines

            print(*summary_lines(metrics), f"Wrote {out}/model, metrics.json and report.html.", sep="\n")

    command.__doc__ = summary
    return command


run = _command("score", "The main job: label, train, index and score. Stages already done are skipped.")
prepare = _command("prepare", "Decode the images and label the reports into shards, and stop there.")
pretrain = _command("pretrain", "Run up to and including MAVL's pretraining.")
train_labels = _command("train-labels", "Run up to and including the fine-label predictor and its thresholds.")
index = _command("index", "Run up to and including the pattern database.")
