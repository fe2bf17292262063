"""How often `monitor` alerts falsely, and how soon rightly: python -m benchmarks.bench_monitor [DATA MODEL]

MODEL was trained on Open-i. Without it, only the simulated hospitals are run.
"""

import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image, ImageFilter
from tests.monitoring import hospital

from firstread.core.tables import Table
from firstread.images import changes, decode
from firstread.inference.models import load_model
from firstread.monitoring.log import Log
from firstread.monitoring.signals import Baseline
from firstread.monitoring.weeks import watch

SIZES, HOSPITALS, WEEKS = (50, 200, 1000), 20, 10
CALIBRATION_FILMS, CHANGED_FILMS = 300, 200
STEPS = (25, 50, 100, 150, 200)


def mildly_sharpened(pixels):
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.UnsharpMask(1, 50, 0)))


def read(model, films):
    return Log.of_readings([(date.max, reading) for reading in load_model(model).read(films)])


def real_logs(data, model):
    """No film was trained on."""
    openi = [row for row in Table(data / "openi/pairs.csv") if row["view"] == "frontal" and row["split"] != "train"]
    normal = {row["study_id"] for row in Table(data / "openi/labels.csv") if row["normal"] == "1"}
    nih, paths = list(Table(data / "nih_more/labels.csv"))[::2], [data / "openi" / row["image"] for row in openi]
    logs = {"Open-i": read(model, paths), "NIH": read(model, [data / "nih_more" / row["image"] for row in nih])}
    for name, rows in (("Open-i", openi), ("NIH", nih)):
        logs[name].studies[:] = [row["patient_id"] for row in rows]
    for name, change in (("Sharpened", changes.sharpened), ("Mildly sharpened", mildly_sharpened)):
        logs[name] = read(model, [change(decode(path).pixels) for path in paths[:CHANGED_FILMS]])
    is_normal = {"Open-i": [row["study_id"] in normal for row in openi], "NIH": [row["view"] == "PA" for row in nih]}
    return logs, {name: np.array(flags) for name, flags in is_normal.items()}, [row["view"] for row in nih]


class Site:
    """Some patients make the reference, and weeks are drawn from the others, each with all their films."""

    def __init__(self, log, is_well, seed):
        self.log, self.random = log, np.random.default_rng(seed)
        owner = np.unique(log.studies, return_inverse=True)[1]
        patients = [np.flatnonzero(owner == patient) for patient in self.random.permutation(owner.max() + 1)]
        used = np.searchsorted(np.cumsum([*map(len, patients)]), CALIBRATION_FILMS) + 1
        first = log.rows(np.concatenate(patients[:used]))
        reference = Baseline.of_first_films(first.rows(first.was_read)).reference
        self.reference = msgspec.structs.replace(reference, patients=int(used))
        self.patients, self.is_well = patients[used:], np.array([is_well[rows[0]] for rows in patients[used:]])

    def weeks(self, size, count):
        """The odds of a normal film, or of a PA one, are between half and twice the usual."""
        drawn = []
        for _ in range(count):
            odds = np.where(self.is_well, 2 ** self.random.uniform(-1, 1), 1)
            chosen = self.random.choice(len(odds), size, replace=size > len(odds), p=odds / odds.sum())
            drawn.append(np.concatenate([self.patients[patient] for patient in chosen])[:size])
        return self.log.rows(np.concatenate(drawn))

    def alerts(self, parts, size):
        log = Log.joined(parts)
        days = hospital.MONDAY + 7 * np.arange(len(log)) // size
        return watch(replace(log, days=days), self.reference, [], None, 2)["alerts"]


def false_alerts(log, is_well, size):
    sites = (Site(log, is_well, seed) for seed in range(HOSPITALS))
    weeks = [{alert["week"] for alert in site.alerts([site.weeks(size, WEEKS)], size)} for site in sites]
    return sum(map(len, weeks)) / (HOSPITALS * WEEKS)


def films_to_alert(site, changed, size):
    """The change comes in the middle of a week, on the same device."""
    before = site.weeks(size, 1 + CHANGED_FILMS // size)
    before, order = before.rows(np.arange(len(before) - size // 2)), site.random.permutation(len(changed))
    alerting = (
        step
        for step in STEPS
        if any(alert["current"] for alert in site.alerts([before, changed.rows(order[:step])], size))
    )
    return next(alerting, np.inf)


def row(title, cells):
    print("|", " | ".join([title, *cells]), "|", flush=True)


def simulated():
    for title, options in {
        "Simulated, one device": {"devices": {"room 1": hospital.DEVICES["room 1"]}},
        "Simulated, three devices": {},
        "The same, without a reference": {"has_reference": False},
    }.items():
        row(title, [f"{hospital.false_alert_share(HOSPITALS, size, count=WEEKS, **options):.1%}" for size in SIZES])


def real(logs, is_well, nih_views):
    by_view = replace(logs["NIH"], devices=np.array(nih_views, object))
    for title, log, well in (
        ("Open-i films", logs["Open-i"], is_well["Open-i"]),
        ("NIH films, with AP and PA as two devices", by_view, is_well["NIH"]),
    ):
        row(title, [f"{false_alerts(log, well, size):.1%}" for size in SIZES])
    print()
    row("Films until the alert: median, and most", [f"{size} films a week" for size in SIZES])
    for name in ("NIH", "Sharpened", "Mildly sharpened"):
        sites = [Site(logs["Open-i"], is_well["Open-i"], seed) for seed in range(HOSPITALS)]
        counts = [[films_to_alert(site, logs[name], size) for site in sites] for size in SIZES]
        row(name, [f"{np.quantile(each, 0.5, method='higher'):g}, {max(each):g}" for each in counts])


if __name__ == "__main__":
    row("Unchanged weeks with an alert", [f"{size} films a week" for size in SIZES])
    simulated()
    if sys.argv[1:]:
        real(*real_logs(Path(sys.argv[1]), sys.argv[2]))
