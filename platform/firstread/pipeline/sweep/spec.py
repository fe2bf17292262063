"""A sweep's spec: which settings vary, over which values, and how the search goes."""

import math
from typing import Annotated, Any, Literal

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.settings import specs

MAX_TRIALS = 10_000
Count = Annotated[int, msgspec.Meta(ge=1, le=MAX_TRIALS)]


class Range(msgspec.Struct, forbid_unknown_fields=True):
    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if not (0 if self.log else -math.inf) < self.low < self.high < math.inf:
            raise ValueError("low must be below high, and must be above 0 if log is true")


class SweepSpec(msgspec.Struct):
    space: dict[str, Any]
    """For each setting, a list of values or, for Optuna, a Range."""
    search: Literal["grid", "one_at_a_time", "optuna"] = "grid"
    trials: Count | None = None
    preset: str | None = None
    set: dict[str, Any] = {}
    seeds: Count = 1
    repeat_best: Count | None = None
    """How many of the best pretrainings get the further seeds. By default, all that finished."""
    stop_early_after: Count | None = None
    """From this epoch on, and at each doubling of it, the worse half of the trials stops."""
    parallel: Count | None = None
    """Trials at a time. By default, as many as the cluster has room for."""
    withhold: Annotated[int, msgspec.Meta(ge=0)] = 2
    """How many findings to keep out of training, where `pretrain.withheld` names none."""
    test_sets: dict[str, str] = {}


def load_sweep_spec(name: str) -> SweepSpec:
    location = specs.locate(name, "tune")
    document = specs.read(location)
    try:
        for field in document:
            if field not in SweepSpec.__struct_fields__:
                raise FirstreadError(f"There is no field '{field}'.{suggestion(field, SweepSpec.__struct_fields__)}")
        spec = msgspec.convert(document, SweepSpec, strict=False)
        spec.space = {key: _values(key, values, spec.search) for key, values in spec.space.items()}
        _check(spec)
    except (msgspec.ValidationError, FirstreadError) as error:
        raise FirstreadError(f"{location}: {str(error).replace('`$.', '`')}") from None
    folder = storage.parent(location)
    spec.test_sets = {name: storage.join(folder, table) for name, table in spec.test_sets.items()}
    return spec


def _values(key: str, values: Any, search: str) -> list[Any] | Range:
    if isinstance(values, list) and values:
        return values
    if not isinstance(values, dict) or search != "optuna":
        raise FirstreadError(f"space: {key} needs a list of values, or with `search: optuna` a range {{low, high}}.")
    try:
        return msgspec.convert(values, Range, strict=False)
    except msgspec.ValidationError as error:
        raise FirstreadError(f"space: {key}: {error}.") from None


def _check(spec: SweepSpec) -> None:
    if not spec.space:
        raise FirstreadError("space names no setting to vary.")
    if (spec.search == "optuna") != (spec.trials is not None):
        raise FirstreadError("`search: optuna` needs `trials`, and no other search takes it.")
    if spec.search == "grid" and (size := math.prod(map(len, spec.space.values()))) > MAX_TRIALS:
        raise FirstreadError(f"space is a grid of {size:,} trials; the limit is {MAX_TRIALS:,}. Try `search: optuna`.")
