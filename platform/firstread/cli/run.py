"""`firstread run`, and the commands that stop after one of its stages."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from firstread.cli import run_options as flags


def _command(until: Any, summary: str) -> Callable[..., None]:
    def command(
        out: Annotated[
            str, Option(metavar="DIR", help="The run's folder. Stages that are already finished in it are skipped.")
        ],
        datasets: Annotated[
            list[str] | None,
            Argument(
                metavar="DATASET",
                help="Tables of images with reports, labels, boxes or masks, or the folders of public data sets. "
                "Default: synthetic images (phantoms).",
            ),
        ] = None,
        preset: flags.Preset = None,
        changes: flags.Changes = None,
        settings: flags.SettingsFile = None,
        address: flags.Address = None,
        one_study_per_patient: flags.OneStudyPerPatient = False,
        column: flags.Column = None,
        encoding: flags.Encoding = None,
        images: flags.Images = None,
        corrections: flags.Corrections = None,
        view_check: flags.ViewCheck = None,
        start_from: flags.From = None,
        weight: flags.Weight = None,
    ) -> None:
        from firstread.pipeline.run import run_stages

        overrides = flags.overrides_from(
            changes,
            address,
            column,
            start_from,
            one_study_per_patient=one_study_per_patient,
            encoding=encoding,
            images=images,
            corrections=corrections,
            view_check=view_check,
        )
        tables = datasets or []
        overrides |= flags.weight_overrides(weight, tables)
        # Every preset prepares alike, and asking for a GPU would import torch.
        chosen = preset or ("cpu" if tables and until == "prepare" else None)
        with flags.planned(tables, chosen, overrides, settings, out) as (resolved, executor):
            metrics = executor.rerun_after_outages(lambda: run_stages(tables, out, resolved, executor, until))
        if metrics:
            from firstread.evaluation.summary import summary_lines

            print(*summary_lines(metrics), f"Wrote {out}/model, metrics.json and report.html.", sep="\n")

    command.__doc__ = summary
    return command


run = _command("score", "Label the reports, train a model and score it. This runs every stage.")
prepare = _command("prepare", "Run only the first stage, which decodes the images and labels the reports.")
pretrain = _command("pretrain", "Run the stages up to and including the training of the main network (MAVL).")
train_labels = _command(
    "train-labels", "Run the stages up to and including the fine-label predictor and its thresholds."
)
index = _command("index", "Run the stages up to and including the database of sentences that drafts use.")
