"""`firstread check`: what a run would use and leave out, before any training."""

import json
from typing import Annotated

from typer import Argument, Option

from firstread.cli import run_options as options


def check(
    dataset: Annotated[str, Argument(help="A pairs table or an archive.")],
    left_out: Annotated[str | None, Option(metavar="FILE", help="List every row left out here, as CSV.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    preset: options.Preset = None,
    changes: options.Changes = None,
    settings: options.SettingsFile = None,
    address: options.Address = None,
    one_study_per_patient: options.OneStudyPerPatient = False,
    column: options.Column = None,
    encoding: options.Encoding = None,
    images: options.Images = None,
    corrections: options.Corrections = None,
    view_check: options.ViewCheck = None,
) -> None:
    """Say what a run would use and leave out, the cases of each finding, and how long it would take."""
    from firstread.cluster.executor import RayExecutor
    from firstread.pipeline.check import Outlook, survey_archive
    from firstread.settings import resolve_settings

    overrides = options.overrides_from(
        changes,
        address,
        column,
        one_study_per_patient=one_study_per_patient,
        encoding=encoding,
        images=images,
        corrections=corrections,
        view_check=view_check,
    )
    resolved = resolve_settings(preset, overrides, settings)
    with RayExecutor(resolved.cluster, reads=[dataset]) as executor:
        found = survey_archive(dataset, resolved, executor, left_out)
        if not preset and executor.has_gpu():
            resolved = resolve_settings(preset, overrides, settings, default="gpu")
    outlook = Outlook.of(found, resolved)
    print(json.dumps(outlook.to_dict()) if as_json else "\n".join(outlook.lines()))
