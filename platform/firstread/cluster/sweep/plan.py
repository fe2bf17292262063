"""The settings of each trial. All of them are checked before anything runs."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import msgspec

from firstread.cluster.sweep.runs import Point
from firstread.cluster.sweep.spec import Range, SweepSpec
from firstread.core.errors import FirstreadError
from firstread.settings import Settings, resolve_settings
from firstread.settings.overrides import flatten


class Plan:
    """`changes` are the command's --set flags, which go over the spec's own `set`."""

    def __init__(self, spec: SweepSpec, preset: str | None, changes: Mapping[str, Any], *, default_preset: str) -> None:
        self.spec = spec
        self.fixed = flatten(spec.set) | dict(changes)
        self.base = resolve_settings(preset or spec.preset, self.fixed, default=default_preset)
        for key, values in spec.space.items():
            if key == "preset" or key.startswith("cluster."):
                raise FirstreadError(f"space: {key} is the same for all trials, so it cannot be swept.")
            if key.startswith(("labels.", "drafts.")):
                raise FirstreadError(f"space: {key} acts after pretraining, so the AUC that ranks trials ignores it.")
            if key in changes and spec.search != "one_at_a_time":
                raise FirstreadError(f"{key} is swept, so --set cannot fix it. Take it out of the spec's space.")
            for value in (values.low, values.high) if isinstance(values, Range) else values:
                self.settings({key: value})
        self.baseline = self.typed(self.base)
        listed = [] if spec.search == "optuna" else spec.points(self.baseline)
        points = [self.typed(self.settings(point)) for point in listed]
        self.points = list({msgspec.json.encode(point): point for point in points}.values())
        """Those of a search that is known in advance."""

    def settings(self, point: Point, **more: Any) -> Settings:
        return resolve_settings(self.base.preset, self.fixed | point | more)

    def typed(self, settings: Settings, keys: Iterable[str] | None = None) -> Point:
        """Settings, by default the swept ones, as plain values of their own types, however the spec wrote them."""
        point = {key: reduce(getattr, key.split("."), settings) for key in (self.spec.space if keys is None else keys)}
        plain: Point = msgspec.json.decode(msgspec.json.encode(point))
        return plain
