"""The flags that `run`, its stages and `check` share."""

from typing import Annotated, Any

from typer import Option

Preset = Annotated[str | None, Option(metavar="NAME", help="demo, cpu, gpu or paper.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")]
SettingsFile = Annotated[str | None, Option(metavar="FILE", help="Settings as YAML, such as best.yaml.")]
Address = Annotated[str | None, Option(help="A running Ray cluster. Without one, Ray starts here.")]
OneStudyPerPatient = Annotated[bool, Option("--one-study-per-patient", help="Accept a table that has no patient ids.")]
Column = Annotated[list[str] | None, Option(metavar="NAME=THEIRS", help="Map a column's name.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The table's encoding, if not UTF-8.")]
Images = Annotated[str | None, Option(metavar="DIR", help="The images, if not beside the table.")]
Corrections = Annotated[str | None, Option(metavar="TABLE", help="Labels that override ours.")]
ViewCheck = Annotated[str | None, Option(metavar="MODEL", help="Borrow this model's view check.")]


def overrides_from(
    changes: list[str] | None, address: str | None, column: list[str] | None, **data: Any
) -> dict[str, Any]:
    """The settings that the flags change. `data` are flags named as their `data.` setting is."""
    from firstread.core.tables import parse_columns
    from firstread.settings.overrides import flatten

    flags = {"cluster.address": address, "data.columns": parse_columns(column)}
    flags |= {f"data.{name}": value for name, value in data.items()}
    return flatten(changes or []) | {key: value for key, value in flags.items() if value}
