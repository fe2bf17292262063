"""monitor.json: a log week by week and device by device, with its alerts. It holds nothing of any one patient."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from firstread.evaluation.outcomes import ABSENT, PRESENT
from firstread.inference.reference import Reference
from firstread.metrics.bootstrap import plain
from firstread.monitoring.live import device_id
from firstread.monitoring.log import Fate, Log
from firstread.monitoring.signals import Signal
from firstread.monitoring.signed import SignedStudies
from firstread.monitoring.streams import Stream, mondays, streams_of

FORMAT = 1


def _entry(signal: Signal) -> dict[str, Any]:
    names = {name: getattr(signal, name) for name in ("kind", "name", "against", "films", "cut")}
    return names | {name: plain(getattr(signal, name)) for name in ("found", "expected", "gap")}


def _counts(films: Log, critical: Collection[str]) -> dict[str, Any]:
    present = films.calls[films.was_read] == PRESENT
    rates = {"any_finding": present, "critical_finding": present[:, np.isin(films.findings, list(critical))]}
    return {
        "films": len(films),
        **{fate.name.lower(): int((films.fates == fate).sum()) for fate in Fate},
        **{name: plain(calls.any(axis=1).mean()) if len(calls) else None for name, calls in rates.items()},
    }


def _largest(signals: Iterable[Signal], kind: str, against: str | None) -> dict[str, Any] | None:
    fitting = [signal for signal in signals if (signal.kind, signal.against) == (kind, against)]
    return _entry(max(fitting, key=lambda signal: abs(signal.gap))) if fitting else None


def _weeks(stream: Stream, bounds: dict[str, tuple[int, int]], critical: Collection[str]) -> dict[str, Any]:
    weeks, against = {}, stream.overall and stream.overall.baseline.against
    for week, (start, end) in bounds.items():
        if len(rows := stream.rows[(stream.rows >= start) & (stream.rows < end)]):
            judged = stream.judge(start, end)
            weeks[week] = _counts(stream.log.rows(rows), critical) | {
                **{kind: _largest(judged.drift, kind, against) for kind in ("images", "scores")},
                "alerts": [*map(_entry, judged.alerts)],
            }
    return weeks


def _call_rates(films: Log, reference: Reference | None) -> dict[str, Any]:
    rates = {}
    for name in films.assessed() if films.was_read.any() else ():
        calls, known = (
            films.calls[films.was_read, films.findings.index(name)],
            reference and reference.findings.get(name),
        )
        rates[name] = {
            "present": plain(np.mean(calls == PRESENT)),
            "absent": plain(np.mean(calls == ABSENT)),
            "expected_present": known.present if known else None,
            "expected_absent": known.absent if known else None,
        }
    return rates


def watch(
    log: Log, reference: Reference | None, critical: Collection[str], signed: SignedStudies | None, current_weeks: int
) -> dict[str, Any]:
    """Alerts are current in the last `current_weeks` calendar weeks of the log."""
    starts, firsts = np.unique(mondays(log.days), return_index=True)
    bounds = dict(
        zip(map(str, starts), zip(firsts.tolist(), [*firsts[1:].tolist(), len(log)], strict=True), strict=True)
    )
    since = max(starts[0], starts[-1] - np.timedelta64(7 * (current_weeks - 1), "D"))
    everything, *devices = streams_of(log, reference)
    baseline, is_current = everything.overall, log.days >= since
    result: dict[str, Any] = {
        "format": FORMAT,
        "first_day": str(log.days[0]),
        "last_day": str(log.days[-1]),
        "current_since": str(since),
        "baseline": baseline and {"against": baseline.baseline.against, "films": baseline.baseline.reference.films},
        "has_statistics": bool(np.isfinite(log.statistics).any()),
        "total": _counts(log, critical),
        "current": _counts(log.rows(is_current), critical),
        "judged_films": int((is_current & log.was_read)[baseline.start :].sum()) if baseline else 0,
        "call_rates": _call_rates(log.rows(is_current), baseline and baseline.baseline.reference),
        "weeks": _weeks(everything, bounds, critical),
        "devices": {
            str(stream.device): {"id": device_id(str(stream.device)), "weeks": _weeks(stream, bounds, critical)}
            for stream in devices
        },
        "reports": signed and _against_reports(signed, reference),
    }
    tables = [(None, result["weeks"]), *((name, device["weeks"]) for name, device in result["devices"].items())]
    tables += [(None, result["reports"]["weeks"])] if signed else []
    alerts = [
        {"week": week, "device": device, "current": week >= str(since), **alert}
        for device, weeks in tables
        for week, entry in weeks.items()
        for alert in entry["alerts"]
    ]
    return {"alert": any(alert["current"] for alert in alerts), "alerts": alerts} | result


def _against_reports(signed: SignedStudies, reference: Reference | None) -> dict[str, Any]:
    weeks, of_study = {}, mondays(signed.films.days)
    for monday in np.unique(of_study):
        figures, alerts = signed.week(np.flatnonzero(of_study == monday), reference)
        weeks[str(monday)] = figures | {"alerts": [*map(_entry, alerts)]}
    return signed.overall(reference) | {"weeks": weeks}
