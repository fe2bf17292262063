"""`firstread check`: what a run would use and leave out, before any training."""

import json
from typing import Annotated

from typer import Argument, Option

from firstread.cli import run_options as flags
from firstread.cli.outputs import claim_file


def check(
    datasets: Annotated[
        list[str], Argument(metavar="DATASET", help="The tables or archives that you would give to `run`.")
    ],
    left_out: Annotated[
        str | None, Option(metavar="FILE", help="Write a CSV file of the rows that are left out, with the reasons.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the result as one JSON object.")] = False,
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
    """Check your data before training.

    This says which rows a run would use and leave out, which findings its model could assess, and how long it would
    take.
    """
    from firstread.pipeline.check import check_datasets

    claim_file(left_out, b"row,reason,detail,image", "--left-out")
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
    overrides |= flags.weight_overrides(weight, datasets)
    with flags.planned(datasets, preset, overrides, settings) as (resolved, executor):
        outlook = check_datasets(datasets, resolved, executor, left_out)
    print(json.dumps(outlook.to_dict()) if as_json else "\n".join(outlook.lines()))
