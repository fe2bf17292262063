"""A simulated hospital, whose weeks differ in size and case mix and whose devices differ from each other."""

from dataclasses import replace

import numpy as np

from firstread.drafting import CallRule
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, PRESENT
from firstread.images.statistics import STATISTICS
from firstread.inference.reference import Reference
from firstread.metrics.calibration import sigmoid
from firstread.monitoring.log import Fate, Log
from firstread.monitoring.weeks import watch

MONDAY = np.datetime64("2026-01-05")
FINDINGS = ["pneumothorax", "pleural_effusion", "cardiomegaly", "atelectasis", "pulmonary_edema", "consolidation"]
RULE = CallRule(
    findings=FINDINGS,
    thresholds=dict.fromkeys(FINDINGS, 0.5),
    rule_outs=dict.fromkeys(FINDINGS, 0.02),
    critical=FINDINGS[:1],
)
SPREAD = 0.05
"""Of each statistic between the films of one device."""
DEVICES = {"room 1": (0.6, 0.0, 0.0), "room 2": (0.25, 1.5, 0.0), "portable": (0.15, -1.5, 1.0)}
"""Each one's share of the films, its offset in spreads, and how much sicker its patients are."""


def films(random, count, day=MONDAY, devices=DEVICES, sicker=0.0):
    """A log of one week, and its truth. Each patient has two films on average."""
    shares, offsets, sickness = np.array([*devices.values()]).T
    patient = random.integers(max(1, count // 2), size=count)
    device = random.choice(len(devices), count, p=shares / shares.sum())[patient]
    sick = (random.normal(size=count)[patient] + sickness[device] + sicker)[:, None]
    own = random.normal(size=(count, len(FINDINGS)))[patient]
    probabilities = sigmoid(sick + 1.5 * own + 0.3 * random.normal(size=own.shape) - 3.5)
    build = random.normal(size=(count, len(STATISTICS)))[patient] + random.normal(size=(count, len(STATISTICS)))
    log = Log(
        FINDINGS,
        probabilities,
        np.select([probabilities >= 0.5, probabilities < 0.02], [PRESENT, ABSENT], INDETERMINATE).astype(np.int8),
        0.5 + SPREAD * (0.7 * build + 0.3 * sick + offsets[device, None]),
        fates=random.choice([Fate.READ, Fate.FAILED], count, p=[0.98, 0.02]).astype(np.int8),
        days=day + np.sort(random.integers(7, size=count)),
        devices=np.array([*devices], object)[device],
        accessions=np.array([f"{day}-{number}" for number in range(count)], object),
        studies=np.full(count, "", object),
        images=np.array([f"{day}-{number}.png" for number in range(count)], object),
    )
    return log, (random.random(own.shape) < probabilities).astype(int)


def reference(random, count=600, devices=DEVICES):
    log, truth = films(random, count, devices=devices)
    statistics = [dict(zip(STATISTICS, film, strict=True)) for film in log.statistics]
    return Reference.of(statistics, log.probabilities, truth, np.arange(count) // 2, RULE)


def weeks(random, sizes, devices=DEVICES):
    """The log and truth of each week."""
    return [films(random, size, MONDAY + 7 * week, devices, random.normal(0, 0.15)) for week, size in enumerate(sizes)]


def sharpened(log, spreads, rows=True):
    change = np.outer(np.ones(len(log)) * rows, np.array(STATISTICS) == "sharpness")
    return replace(log, statistics=log.statistics + spreads * SPREAD * change)


def watched(logs, known, signed=None, current_weeks=2):
    return watch(Log.joined(logs), known, RULE.critical, signed, current_weeks)


def false_alert_share(hospitals, size, devices=DEVICES, has_reference=True, count=10):
    """Of the unchanged weeks of so many hospitals, each with its own reference."""
    alerted = 0
    for seed in range(hospitals):
        random = np.random.default_rng([seed, size])
        known = reference(random, devices=devices) if has_reference else None
        logs = [log for log, _ in weeks(random, [size] * count, devices)]
        alerted += len({alert["week"] for alert in watched(logs, known)["alerts"]})
    return alerted / (hospitals * count)
