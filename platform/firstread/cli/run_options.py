"""The flags that commands share, and the settings that they spell."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from firstread.cluster.executor import RayExecutor
    from firstread.settings import Settings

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


def default_preset(executor: "RayExecutor") -> str:
    """The preset for real films, where the user names none."""
    return "gpu" if executor.has_gpu() else "cpu"


@contextmanager
def planned(
    dataset: str | None, preset: str | None, overrides: dict[str, Any], file: str | None, out: str | None = None
) -> Iterator[tuple["Settings", "RayExecutor"]]:
    """A run's settings and its executor. A wrong setting or path is found before any cluster is asked."""
    from firstread.cluster.executor import RayExecutor
    from firstread.core import storage
    from firstread.core.errors import FirstreadError
    from firstread.settings import resolve_settings

    settings = resolve_settings(preset, overrides, file, default="cpu" if dataset else "demo")
    if dataset is not None and not storage.exists(dataset):
        raise FirstreadError(f"There is no dataset at {dataset}.")
    with RayExecutor(settings.cluster, out=out, reads=[dataset] if dataset else []) as executor:
        if dataset and not preset:
            settings = resolve_settings(None, overrides, file, default=default_preset(executor))
        yield settings, executor
