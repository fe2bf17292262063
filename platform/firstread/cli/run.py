"""`firstread run`, and the commands that stop after one of its stages."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from firstread.cli import run_options as flags


def _command(until: Any, summary: str) -> Callable[..., None]:
    def command(
        out: Annotated[str, Option(metavar="DIR", help="The run's folder. Finished stages in it are skipped.")],
        dataset: Annotated[str | None, Argument(help="A pairs table or an archive. Without one, phantoms.")] = None,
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
    ) -> None:
        from firstread.pipeline.run import run_stages

        overrides = flags.overrides_from(
            changes,
            address,
            column,
            one_study_per_patient=one_study_per_patient,
            encoding=encoding,
            images=images,
            corrections=corrections,
            view_check=view_check,
        )
        # Every preset prepares alike, and asking for a GPU would import torch.
        chosen = preset or ("cpu" if dataset and until == "prepare" else None)
        with flags.planned(dataset, chosen, overrides, settings, out) as (resolved, executor):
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
