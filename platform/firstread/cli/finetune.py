"""`firstread finetune classify|segment`: transfer a model's backbone to a labelled set."""

from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option, Typer

from firstread.cli import run_options as flags

finetune = Typer(help="Train a classifier or a segmenter that starts from a model's backbone.", no_args_is_help=True)


class Start(StrEnum):
    MODEL = "model"
    IMAGENET = "imagenet"
    SCRATCH = "scratch"


def _command(kind: Any) -> Callable[..., None]:
    def command(
        model: Annotated[str, Argument(help="A model folder from `firstread run`.")],
        tables: Annotated[
            list[str],
            Argument(metavar="TABLE", help="Tables of labels for a classifier, or of masks or boxes for a segmenter."),
        ],
        out: Annotated[str, Option(metavar="DIR", help="The folder for model/, metrics.json and report.html.")],
        fraction: Annotated[
            float | None, Option(help="The fraction of the training patients to use, such as 0.1. Default: all.")
        ] = None,
        start: Annotated[
            Start | None, Option(help="The weights that the backbone starts from. Default: the model's.")
        ] = None,
        finding: Annotated[
            list[str] | None,
            Option(
                metavar="NAME",
                help="Learn only this finding. May be repeated. Masks with no `finding` column get this name.",
            ),
        ] = None,
        seed: Annotated[
            int | None,
            Option(help="The seed for the fraction, the new weights and the batches, but not for the splits."),
        ] = None,
        preset: flags.Preset = None,
        changes: flags.Changes = None,
        settings: Annotated[str | None, Option(metavar="FILE", help="A YAML file of settings.")] = None,
        address: flags.Address = None,
        one_study_per_patient: flags.OneStudyPerPatient = False,
        column: flags.Column = None,
        encoding: flags.Encoding = None,
        images: flags.Images = None,
    ) -> None:
        from firstread.cluster.executor import RayExecutor
        from firstread.core.tables import parse_columns
        from firstread.datasets.locations import dataset_list
        from firstread.evaluation.summary import summary_lines
        from firstread.pipeline.finetune import finetune as transfer
        from firstread.pipeline.start import read_start
        from firstread.settings.finetune import resolve_finetune
        from firstread.settings.overrides import flatten, read_file

        named_by_flags = {
            "cluster.address": address,
            "finetune.fraction": fraction,
            "finetune.start": start and start.value,
            "finetune.findings": finding or None,
            "finetune.seed": seed,
            "finetune.one_study_per_patient": one_study_per_patient or None,
            "finetune.columns": parse_columns(column) or None,
            "finetune.encoding": encoding,
            "finetune.images": images,
        }
        given = {key: value for key, value in named_by_flags.items() if value is not None}
        overrides: dict[str, Any] = (read_file(settings) if settings else {}) | flatten(changes or []) | given
        named = overrides.pop("preset", None)
        source = read_start(model)
        chosen = preset or named or ("demo" if source.synthetic else None)
        job = resolve_finetune(kind, chosen or "cpu", overrides, source.settings["pretrain"])
        with RayExecutor(job.cluster, out=out, reads=dataset_list(tables)) as executor:
            if not chosen:
                job = resolve_finetune(kind, flags.default_preset(executor), overrides, source.settings["pretrain"])
            metrics = executor.rerun_after_outages(lambda: transfer(kind, model, tables, out, job.finetune, executor))
        print(*summary_lines(metrics), f"Wrote {out}/model, metrics.json and report.html.", sep="\n")

    return command


finetune.command("classify", help="Train a classifier on a table with a 0/1 column for each finding.")(
    _command("classifier")
)
finetune.command("segment", help="Train a segmenter (a ResUNet) on a table of masks or boxes.")(_command("segmenter"))
