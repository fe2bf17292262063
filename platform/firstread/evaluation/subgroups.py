"""The same scores within groups of images, to show where a model leans on a shortcut or serves some patients worse."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from firstread.core.tables.row import NOTHING
from firstread.evaluation.findings import estimate, finding_entry
from firstread.evaluation.outcomes import Outcomes
from firstread.images import View
from firstread.metrics.classification import case_counts

MIN_PATIENTS = 10
"""A value that fewer patients share is never shown, since it may identify them."""
MAX_GROUPS = 12
OTHER, BLANK = "(other)", "(blank)"
CHEST_TUBE = "pneumothorax_by_chest_tube"

_DATE = re.compile(
    r"((?:19|20)\d\d)(?:[-/.]\d\d?[-/.]\d|[01]\d[0-3]\d\b)|\w{1,9}[-/. ]\w{1,9},?[-/. ]((?:19|20)\d\d)\b"
)

Groups = dict[str, np.ndarray]
"""For each group's name, which images are in it."""


def _years(values: Sequence[str]) -> list[str]:
    return [BLANK if value in NOTHING else _year(value) for value in values]


def _year(text: str) -> str:
    """It is the same in whichever order a date gives its day and month."""
    if not (date := _DATE.match(text)):
        raise ValueError("It is not a date.")
    return date[1] or date[2]


def _quarters(values: Sequence[str]) -> list[str]:
    # DICOM writes an age as 058Y.
    numbers = np.array(["nan" if value in NOTHING else value.removesuffix("Y") for value in values], dtype=float)
    # Two digits at most, lest an edge be someone's record number.
    edges = sorted({float(f"{edge:.2g}") for edge in np.nanquantile(numbers, [0.25, 0.5, 0.75])})
    names = [f"under {edges[0]:g}", *(f"{a:g} to under {b:g}" for a, b in pairwise(edges)), f"{edges[-1]:g} or more"]
    places = np.searchsorted(edges, numbers, side="right")
    return [BLANK if np.isnan(number) else names[place] for number, place in zip(numbers, places, strict=True)]


def _coarsened(values: list[str]) -> list[str]:
    """Many distinct dates become years, and many distinct numbers become quarters."""
    if len(set(values)) > MAX_GROUPS:
        for coarsen in (_years, _quarters):
            try:
                return coarsen(values)
            except ValueError:
                continue
    return values


def group_names(values: Sequence[Any], patients: np.ndarray) -> np.ndarray:
    """The group of each image, from one column of the table."""
    names = np.array([BLANK if value is None else str(value).strip() or BLANK for value in values], dtype=object)
    names[names != BLANK] = _coarsened(names[names != BLANK].tolist())
    members: dict[str, set[str]] = {}
    for name, patient in zip(names, patients, strict=True):
        members.setdefault(name, set()).add(patient)
    largest = sorted(members, key=lambda name: (-len(members[name]), name))[:MAX_GROUPS]
    shown = {name for name in largest if len(members[name]) >= MIN_PATIENTS}
    return np.array([name if name in shown else OTHER for name in names])


def _reading_order(name: str) -> tuple[bool, float, str]:
    first = name.partition(" ")[0]
    number = float(first) if first.replace(".", "", 1).isdecimal() else -np.inf if first == "under" else np.inf
    return name in (OTHER, BLANK), number, name


def by_column(values: Sequence[Any], patients: np.ndarray) -> Groups:
    names = group_names(values, patients)
    return {name: names == name for name in sorted(set(names.tolist()), key=_reading_order)}


def _by_view(views: Sequence[str], patients: np.ndarray) -> Groups:
    groups = by_column(views, patients)
    return {view: groups[view] for view in (View.AP.value, View.PA.value)} if {View.AP, View.PA} <= set(groups) else {}


def _by_chest_tube(outcomes: Outcomes) -> Groups:
    """Each kind of pneumothorax against all images without one. A tube means that someone has already found it."""
    if not {"pneumothorax", "chest_tube"} <= set(outcomes.findings):
        return {}
    pneumothorax, tube = outcomes.only(["pneumothorax", "chest_tube"]).truth.T
    kinds = {"with a chest tube": tube == 1, "without a chest tube": tube == 0}
    cases = {name: kind & (pneumothorax == 1) for name, kind in kinds.items()}
    return (
        {name: rows | (pneumothorax == 0) for name, rows in cases.items()} if all(map(np.any, cases.values())) else {}
    )


def _score_groups(outcomes: Outcomes, groups: Groups) -> dict[str, Any]:
    """Means cover only the findings with both classes in every named group, so that they can be compared."""
    named = [case_counts(outcomes.truth[rows]) for name, rows in groups.items() if name not in (OTHER, BLANK)]
    in_mean = [name for column, name in enumerate(outcomes.findings) if all(counts[column] for counts in named)]
    scored = {}
    for name, rows in groups.items():
        group = outcomes.rows(rows)
        estimates = estimate(group, in_mean)
        mean = estimates.entries("mean_auc")
        comparable = case_counts(group.only(in_mean).truth).all()
        findings = {finding: finding_entry(group, estimates, column) for column, finding in enumerate(group.findings)}
        scored[name] = {**group.counts(), **(mean if comparable else dict.fromkeys(mean)), "findings": findings}
    return {"in_mean": in_mean, "groups": scored}


def score_subgroups(
    outcomes: Outcomes,
    *,
    findings: list[str],
    views: Sequence[str],
    columns: Mapping[str, Sequence[Any]],
    grounding: Callable[[np.ndarray], dict[str, Any]],
) -> dict[str, Any]:
    """Scores of `findings` by each of `columns`, and by view and by chest tube where the data has both groups.

    `grounding` gives the entries that score the regions of some of the images.
    """
    splits = {"view": _by_view(views, outcomes.patients)}
    splits |= {column: by_column(values, outcomes.patients) for column, values in columns.items()}
    scores = {}
    for title, groups in splits.items():
        if groups:
            scores[title] = _score_groups(outcomes.only(findings), groups)
            for name, rows in groups.items():
                scores[title]["groups"][name] |= grounding(rows)
    if groups := _by_chest_tube(outcomes):
        scores[CHEST_TUBE] = _score_groups(outcomes.only(["pneumothorax"]), groups)
    return scores
