"""`firstread calibrate`: a copy of a model, fitted to another site's patients."""

from typing import Annotated

from typer import Argument, Option

from firstread.cli import run_options as flags
from firstread.cli.outputs import claim_file


def calibrate(
    model: Annotated[str, Argument(help="A model folder from `run`, `finetune` or `calibrate`.")],
    tables: Annotated[
        list[str], Argument(metavar="TABLE", help="Tables of your images, with reports, labels, boxes or masks.")
    ],
    out: Annotated[str, Option(metavar="DIR", help="A folder for the new model.")],
    describe: Annotated[
        str | None,
        Option(metavar="FILE", help="A YAML file that describes findings to add. The tables must label them."),
    ] = None,
    lexicon: Annotated[
        str | None, Option(metavar="FILE", help="A YAML file of your own terms, for labelling the reports.")
    ] = None,
    left_out: Annotated[
        str | None, Option(metavar="FILE", help="Write a CSV file of the rows that are left out, with the reasons.")
    ] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a `drafts.` setting. May be repeated.")
    ] = None,
    corrections: flags.Corrections = None,
    one_study_per_patient: flags.OneStudyPerPatient = False,
    column: flags.Column = None,
    encoding: flags.Encoding = None,
    images: flags.Images = None,
) -> None:
    """Fit a model's probabilities, thresholds and assessed findings to your patients, without training.

    All rows are used, except `test` rows and patients whom the model is known to have been trained on.
    """
    from firstread.core.tables import parse_columns
    from firstread.inference.folder import CARD_PAGE, read_manifest
    from firstread.lexicon.descriptions import load_descriptions
    from firstread.settings.overrides import flatten

    # Mistakes in the call are found before torch is imported.
    read_manifest(model)
    claim_file(left_out, b"row,reason,detail,image", "--left-out")
    described, columns, changed = (
        load_descriptions(describe) if describe else {},
        parse_columns(column),
        flatten(changes or []),
    )

    from firstread.pipeline.calibrate.calibrate import CalibrationOptions, calibrate_model
    from firstread.pipeline.calibrate.changes import summary_lines

    options = CalibrationOptions(
        describe=described,
        lexicon=lexicon,
        changes=changed,
        corrections=corrections,
        one_study_per_patient=one_study_per_patient,
        columns=columns,
        encoding=encoding or "utf-8",
        images=images,
        left_out=left_out,
    )
    lines = summary_lines(calibrate_model(model, tables, out, options))
    print(*lines, f"Wrote the model {out}, with its card {CARD_PAGE}. Score it with `firstread evaluate`.", sep="\n")
