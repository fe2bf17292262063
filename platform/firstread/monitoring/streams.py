"""The films that are judged together: all of them, and each device's. Each stream has its own baselines."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firstread.inference.reference import Reference
from firstread.monitoring.log import Log
from firstread.monitoring.signals import Baseline, Signal, beyond_chance, refusals

WINDOW = 200
"""So many films make a baseline, and so many of the latest are judged by themselves."""
_WEEK = np.timedelta64(7, "D")


def mondays(days: np.ndarray) -> np.ndarray:
    """NumPy's own weeks start on a Thursday."""
    starts: np.ndarray = np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    return starts


class Since(NamedTuple):
    """A baseline, and the first row of the log that may be set against it."""

    baseline: Baseline
    start: int


class Judgement(NamedTuple):
    drift: list[Signal]
    """Of the period's own films from the overall baseline. For a device among several it is shown, and is no alert."""
    alerts: list[Signal]


@dataclass(frozen=True)
class Stream:
    log: Log
    device: str | None
    """None for all films."""
    rows: np.ndarray
    overall: Since | None
    """The model's reference, or else the log's first films."""
    own: Since | None = None
    """One device's first films."""
    devices: int = 1

    def _after(self, since: Since, rows: np.ndarray) -> Log:
        return self.log.rows(rows[(rows >= since.start) & self.log.was_read[rows]])

    def _tested(self, rows: np.ndarray) -> list[Signal]:
        # A file that cannot be opened names no device, so films without one would seem to fail all the time.
        signals = list(refusals(self.log.rows(rows))) if self.device != "" else []
        if self.overall:
            measure = self.overall.baseline.drift if self.device is None else self.overall.baseline.outside
            signals += measure(self._after(self.overall, rows))
        return signals + (list(self.own.baseline.drift(self._after(self.own, rows))) if self.own else [])

    def _drift(self, rows: np.ndarray) -> list[Signal]:
        return list(self.overall.baseline.drift(self._after(self.overall, rows))) if self.overall else []

    def _alerts(self, signals: list[Signal]) -> list[Signal]:
        """Each stream is tested twice a week."""
        return beyond_chance(signals, 2 * (self.devices + (self.devices > 1)))

    @property
    def _is_mixture(self) -> bool:
        return self.device is None and self.devices > 1

    def _latest(self, end: int) -> np.ndarray:
        """The mix of devices changes from day to night, so a mixture is judged by whole weeks and not by a count."""
        rows = self.rows[self.rows < end]
        if self._is_mixture:
            return rows[self.log.days[rows] > self.log.days[end - 1] - _WEEK]
        read = np.flatnonzero(self.log.was_read[rows])
        return rows[read[-WINDOW] :] if len(read) > WINDOW else rows

    def judge(self, start: int, end: int) -> Judgement:
        """The log's rows from `start` to before `end`: whole, and by the latest films, which may start earlier."""
        period, latest = self.rows[(self.rows >= start) & (self.rows < end)], self._latest(end)
        signals = self._tested(period)
        alerts = self._alerts(self._tested(latest)) if len(period) else []
        if len(latest) and latest[0] < start:
            # A fault that has been put right must not blame the films after it.
            lasting = {signal.key for signal in signals if signal.matters}
            alerts = [signal for signal in alerts if signal.key in lasting]
        if not self._is_mixture:
            alerts += self._alerts(signals)
        return Judgement(self._drift(period), list({signal.key: signal for signal in alerts}.values()))

    def judge_latest(self) -> Judgement:
        """Without dates, as the service sees it. Only refusals can then be judged for a mixture of devices."""
        latest = self.rows[-WINDOW:] if self._is_mixture else self._latest(len(self.log))
        alerts = self._alerts(self._tested(latest))
        kept = [signal for signal in alerts if signal.kind == "refusals" or not self._is_mixture]
        return Judgement(self._drift(latest), kept)


def _first_films(log: Log, rows: np.ndarray, least: int = WINDOW) -> Since | None:
    first = rows[log.was_read[rows]][:least]
    return Since(Baseline.of_first_films(log.rows(first)), int(first[-1]) + 1) if len(first) == least else None


def streams_of(log: Log, reference: Reference | None) -> list[Stream]:
    """All films first. A lone device has no stream of its own."""
    everything = np.arange(len(log))
    devices = sorted({*log.devices[log.was_read], *filter(None, log.devices)})
    if reference:
        overall: Since | None = Since(Baseline(reference, "calibration"), 0)
    else:
        first_week = log.was_read & (log.days < log.days[0] + _WEEK)
        whole_week = len(devices) > 1 and log.days[-1] >= log.days[0] + _WEEK
        overall = _first_films(log, everything, max(WINDOW, int(first_week.sum()) * whole_week))
    streams = [Stream(log, None, everything, overall, devices=max(1, len(devices)))]
    for device in devices if len(devices) > 1 else ():
        rows = np.flatnonzero(log.devices == device)
        streams.append(Stream(log, device, rows, overall, _first_films(log, rows), len(devices)))
    return streams
