"""The flags that commands share, and the settings that they spell."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from firstread.cluster.executor import RayExecutor
    from firstread.settings import Settings

Preset = Annotated[
    str | None,
    Option(
        metavar="NAME", help="demo, cpu, gpu or paper. Default: demo for phantoms, gpu where there is a GPU, else cpu."
    ),
]
Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting. May be repeated.")]
SettingsFile = Annotated[
    str | None, Option(metavar="FILE", help="A YAML file of settings, such as a sweep's best.yaml.")
]
Address = Annotated[
    str | None, Option(help="The address of a running Ray cluster, or `auto`. Default: run on this machine.")
]
OneStudyPerPatient = Annotated[
    bool,
    Option(
        "--one-study-per-patient",
        help="Accept a table without patient ids, and treat each study as a different patient.",
    ),
]
Column = Annotated[
    list[str] | None,
    Option(metavar="NAME=THEIRS", help="Name your table's header for a column, as in patient_id=MRN. May be repeated."),
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The table's text encoding. Default: UTF-8.")]
Images = Annotated[
    str | None, Option(metavar="DIR", help="The folder that image paths start from. Default: the table's folder.")
]
Corrections = Annotated[
    str | None, Option(metavar="TABLE", help="A table of corrected labels, which override the labeller's.")
]
ViewCheck = Annotated[
    str | None,
    Option(metavar="MODEL", help="Use this model's check for frontal chest films, in place of fitting a new one."),
]
From = Annotated[
    str | None, Option("--from", metavar="MODEL", help="Start from this model's weights and its drafts' wording.")
]
Weight = Annotated[
    list[str] | None,
    Option(
        metavar="TABLE=N", help="Show this table's images N times in each epoch, as in labels.csv=0.5. May be repeated."
    ),
]


def overrides_from(
    changes: list[str] | None, address: str | None, column: list[str] | None, start_from: str | None = None, **data: Any
) -> dict[str, Any]:
    """The settings that the flags change. `data` are flags named as their `data.` setting is."""
    from firstread.core.tables import parse_columns
    from firstread.settings.overrides import flatten

    flags = {"cluster.address": address, "data.columns": parse_columns(column), "start_from": start_from}
    flags |= {f"data.{name}": value for name, value in data.items()}
    return flatten(changes or []) | {key: value for key, value in flags.items() if value}


def weight_overrides(flags: list[str] | None, datasets: list[str]) -> dict[str, Any]:
    """The setting that `--weight TABLE=N` flags spell. A table with no flag has the weight 1."""
    from firstread.core import storage
    from firstread.core.errors import FirstreadError

    weights = dict.fromkeys(map(storage.absolute, datasets), "1")
    for flag in flags or ():
        table, _, weight = flag.rpartition("=")
        if not table or storage.absolute(table) not in weights:
            raise FirstreadError(f"--weight takes TABLE=N, with one of the command's tables; it was given '{flag}'.")
        weights[storage.absolute(table)] = weight
    return {"pretrain.source_weights": ",".join(weights.values())} if flags else {}


def default_preset(executor: "RayExecutor") -> str:
    """The preset for real films, where the user names none."""
    return "gpu" if executor.has_gpu() else "cpu"


@contextmanager
def planned(
    datasets: list[str], preset: str | None, overrides: dict[str, Any], file: str | None, out: str | None = None
) -> Iterator[tuple["Settings", "RayExecutor"]]:
    """A run's settings and its executor. A wrong setting or path is found before any cluster is asked.

    A run in `out` keeps its preset as it was, so that neither an upgrade nor another machine retrains it.
    """
    from firstread.cluster.executor import RayExecutor
    from firstread.datasets.locations import dataset_list
    from firstread.pipeline.record import kept_preset_name, kept_presets
    from firstread.settings import PRESETS, resolve_settings

    kept = kept_preset_name(out, phantoms=not datasets) if out else None
    presets = kept_presets(out) if out else PRESETS
    default = kept or ("cpu" if datasets else "demo")
    settings = resolve_settings(preset, overrides, file, default=default, presets=presets)
    reads = [*dataset_list(datasets), *filter(None, [settings.start_from])]
    with RayExecutor(settings.cluster, out=out, reads=reads) as executor:
        if datasets and not preset and not kept:
            settings = resolve_settings(None, overrides, file, default=default_preset(executor), presets=presets)
        yield settings, executor
