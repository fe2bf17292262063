"""`firstread check`: what a run would use and leave out, before any training."""

import json
from typing import Annotated

from typer import Argument, Option

from firstread.cli import run_options as flags
from firstread.cli.outputs import claim_file


def check(
    dataset: Annotated[str, Argument(help="A pairs table or an archive.")],
    left_out: Annotated[str | None, Option(metavar="FILE", help="List every row left out here, as CSV.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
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
    """Say what a run would use and leave out, the cases of each finding, and how long it would take."""
    from firstread.datasets.files import LeftOut
    from firstread.pipeline.check import Outlook, survey_archive

    claim_file(left_out, ",".join(LeftOut._fields).encode(), "--left-out")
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
    with flags.planned(dataset, preset, overrides, settings) as (resolved, executor):
        found = survey_archive(dataset, resolved, executor, left_out)
    outlook = Outlook.of(found, resolved)
    print(json.dumps(outlook.to_dict()) if as_json else "\n".join(outlook.lines()))
