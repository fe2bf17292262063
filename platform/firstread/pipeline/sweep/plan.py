"""The settings of each trial. All of them are checked before anything runs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from itertools import islice, product
from typing import Any

import msgspec

from firstread.core.errors import FirstreadError
from firstread.pipeline.sweep.runs import Point, acts_later
from firstread.pipeline.sweep.spec import Range, SweepSpec
from firstread.settings import PRESETS, Settings, resolve_settings
from firstread.settings.overrides import flatten

_COMPANIONS_TRIED = 200


class SweepPlan:
    """`changes` are the command's --set flags, which go over the spec's own `set`."""

    def __init__(
        self,
        spec: SweepSpec,
        preset: str | None,
        changes: Mapping[str, Any],
        *,
        default_preset: str,
        presets: Mapping[str, Settings] = PRESETS,
    ) -> None:
        self.spec, self.presets = spec, presets
        self.fixed = flatten(spec.set) | dict(changes)
        self.base = resolve_settings(preset or spec.preset, self.fixed, default=default_preset, presets=presets)
        self.cluster = replace(self.base.cluster, workers=self.base.cluster.workers or 1)
        """Of each run."""
        self.has_later_stages = any(map(acts_later, spec.space))
        self.varies_pretraining = not all(map(acts_later, spec.space))
        for key in spec.space:
            if key.startswith("cluster."):
                raise FirstreadError(
                    f"space: {key} says where trials run, not what they learn, so it cannot be swept. "
                    "For the effect of more workers, sweep pretrain.batch_size."
                )
            if (key in changes or (key == "preset" and preset)) and spec.search != "one_at_a_time":
                raise FirstreadError(
                    f"{key} is swept, so a flag cannot also set it. Drop the flag, or take it out of the spec's space."
                )
        self._ends = {
            key: [values.low, values.high] if isinstance(values, Range) else values
            for key, values in spec.space.items()
        }
        self.space = {key: self._typed_values(key) for key in spec.space}
        """The spec's, with each value of its setting's type."""
        self.baseline = self.typed(self.base)
        self.points = list({msgspec.json.encode(point): point for point in map(self.checked, self._listed())}.values())
        """Those of a search that is known in advance; of Optuna's, one that it could propose."""

    def samples(self) -> Iterator[Point]:
        """A valid point for each swept value, or each end of a range."""
        return (self._first_valid({key: [value]}) for key, values in self._ends.items() for value in values)

    def settings(self, point: Point) -> Settings:
        return resolve_settings(point.get("preset", self.base.preset), self.fixed | point, presets=self.presets)

    def typed(self, settings: Settings, keys: Iterable[str] | None = None) -> Point:
        """Settings, by default the swept ones, as plain values of their own types, however the spec wrote them."""
        point = {key: reduce(getattr, key.split("."), settings) for key in (self.spec.space if keys is None else keys)}
        plain: Point = msgspec.json.decode(msgspec.json.encode(point))
        return plain

    def checked(self, point: Point) -> Point:
        return self.typed(self.settings(point))

    def _listed(self) -> Iterable[Point]:
        if self.spec.search == "grid":
            return _combinations(self.space)
        if self.spec.search == "optuna":
            return [self._first_valid({})]
        steps = [self.baseline | {key: value} for key, values in self._ends.items() for value in values]
        return [self.baseline, *steps]

    def _typed_values(self, key: str) -> list[Any] | Range:
        values, given = [self._first_valid({key: [value]})[key] for value in self._ends[key]], self.spec.space[key]
        return Range(values[0], values[1], given.log) if isinstance(given, Range) else values

    def _first_valid(self, held: dict[str, list[Any]]) -> Point:
        """A value may be valid only beside certain values of other settings, as frozen stages are within stages."""
        errors = []
        others = self._ends if self.spec.search != "one_at_a_time" else {}
        for point in islice(_combinations(others | held), _COMPANIONS_TRIED):
            try:
                return self.typed(self.settings(point), point)
            except FirstreadError as error:
                errors.append(error)
        raise errors[0]


def _combinations(space: Mapping[str, Any]) -> Iterator[Point]:
    return (dict(zip(space, values, strict=True)) for values in product(*space.values()))
