"""Scores a corrected audit sheet for misses, overcalls and modifier errors, as the FFL paper's Table 2 does."""

import re
from collections import Counter

from firstread.core.errors import FirstreadError, suggestion
from firstread.core.records import Record, Status
from firstread.core.storage import Location
from firstread.core.tables import Row, Table
from firstread.lexicon import Lexicon
from firstread.reports.audit.sheet import ANSWER_COLUMNS

NONE = "none"
_UNTICKED = ("", "0", "n", "no", "false")


class AuditScore(Record):
    reports: int
    rows_checked: int
    rows_unchecked: int
    labels: int
    missed: int
    """Findings that the report asserts or suspects, and that the labeller left out or called absent."""
    overcalls: int
    """Labels of present or uncertain for what the report denies or does not say."""
    other_status_errors: int
    wrong_modifiers: int
    missed_modifiers: int
    precision: float | None
    recall: float | None
    modifier_precision: float | None
    modifier_recall: float | None
    errors_by_finding: dict[str, dict[str, int]]


def score_sheet(location: Location, lexicon: Lexicon, encoding: str = "utf-8") -> AuditScore:
    """Only rows that are ticked or corrected count, so a sheet nobody read cannot score well."""
    counts: Counter[str] = Counter()
    errors: dict[str, Counter[str]] = {}
    items = set()
    for row in Table(location, ["item", "finding", "status", "modifiers", *ANSWER_COLUMNS], encoding=encoding):
        if row["checked"].lower() in _UNTICKED and not any(row[column] for column in ANSWER_COLUMNS[1:]):
            counts["rows_unchecked"] += 1
            continue
        items.add(row["item"])
        counts.update(rows_checked=1, labels=int(bool(row["finding"])))
        for finding, outcome in _outcomes(row, lexicon):
            counts[outcome] += 1
            if not outcome.startswith("right"):
                errors.setdefault(finding, Counter())[outcome] += 1
    if not items:
        raise FirstreadError(f"No row of {location} is checked. Put an x under 'checked' in each row that was read.")

    def share(right: str, wrong: str) -> float | None:
        return round(counts[right] / (counts[right] + counts[wrong]), 4) if counts[right] + counts[wrong] else None

    return AuditScore(
        reports=len(items),
        rows_checked=counts["rows_checked"],
        rows_unchecked=counts["rows_unchecked"],
        labels=counts["labels"],
        missed=counts["missed"],
        overcalls=counts["overcalls"],
        other_status_errors=counts["other_status_errors"],
        wrong_modifiers=counts["wrong_modifiers"],
        missed_modifiers=counts["missed_modifiers"],
        precision=share("right_calls", "overcalls"),
        recall=share("right_calls", "missed"),
        modifier_precision=share("right_modifiers", "wrong_modifiers"),
        modifier_recall=share("right_modifiers", "missed_modifiers"),
        errors_by_finding={finding: dict(errors[finding]) for finding in sorted(errors)},
    )


def _outcomes(row: Row, lexicon: Lexicon) -> list[tuple[str, str]]:
    missed = [name.strip().lower().replace(" ", "_") for name in re.split("[,;]", row["missed"])]
    outcomes = [(name, "missed") for name in missed if name not in ("", NONE)]
    finding, given = row["finding"], row["status"]
    if not finding:
        if row["correct_status"] or row["correct_modifiers"]:
            raise row.error("it has no label to correct. Name a finding that was left out under 'missed'.")
        return outcomes
    right = row["correct_status"].lower() or given
    if right not in (*Status, NONE):
        raise row.error(
            f"correct_status must be present, absent, uncertain or none.{suggestion(right, [*Status, NONE])}"
        )
    called, is_there = given != Status.ABSENT, right not in (Status.ABSENT, NONE)
    if called != is_there:
        return [*outcomes, (finding, "overcalls" if called else "missed")]
    if right != given:
        outcomes.append((finding, "other_status_errors"))
    if is_there:
        ours = set(row["modifiers"].split())
        theirs = corrected_modifiers(row, lexicon) if row["correct_modifiers"] else ours
        outcomes.append((finding, "right_calls"))
        for outcome, values in (("right", ours & theirs), ("wrong", ours - theirs), ("missed", theirs - ours)):
            outcomes += [(finding, f"{outcome}_modifiers")] * len(values)
    return outcomes


def corrected_modifiers(row: Row, lexicon: Lexicon) -> set[str]:
    """The corrected values, however they are separated: "left lower lobe" is left and lower_lobe."""
    words, values = re.findall(r"[^\W_]+", row["correct_modifiers"].lower()), set()
    while words and words != [NONE]:
        length = next((n for n in range(len(words), 0, -1) if "_".join(words[:n]) in lexicon.kind_of), 0)
        if not length:
            raise row.error(
                f"correct_modifiers has a word that is not a modifier.{suggestion(words[0], lexicon.kind_of)}"
            )
        values.add("_".join(words[:length]))
        words = words[length:]
    return values
