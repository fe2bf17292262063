"""Each site's part of comparison.json."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from firstread.evaluation.comparison.measures import Pairing, Side
from firstread.evaluation.comparison.verdict import (
    WORSE,
    Key,
    Question,
    Result,
    leans_worse,
    questions_of,
    results_of,
    verdict_of,
)
from firstread.evaluation.outcomes import ABSENT, PRESENT, SUGGESTED
from firstread.metrics.bootstrap import plain
from firstread.metrics.classification import case_counts
from firstread.metrics.paired import paired_entries


def _calls(side: Side, name: str) -> dict[str, Any]:
    own = side.outcomes.only([name])
    truth, probabilities, calls = own.truth[:, 0], own.probabilities[:, 0], own.calls[:, 0]
    on_cases = {"stated": PRESENT, "suggested": SUGGESTED, "denied": ABSENT}
    return {
        "assessed": name in side.assessed,
        "expected_cases": round(float(probabilities[truth >= 0].sum(dtype=float)), 1),
        **{what: int((calls[truth == 1] == call).sum()) for what, call in on_cases.items()},
        "false_alarms": int((calls[truth == 0] == PRESENT).sum()),
    }


def judge_sites(pairings: Mapping[str, Pairing], lost_critical: list[str]) -> tuple[str, dict[str, dict[str, Any]]]:
    """The verdict over all sites, and each one's figures. Only the old model assesses the `lost_critical` findings."""
    every: dict[Key, Result] = {}
    sites = {}
    for site, pairing in pairings.items():
        tests = questions_of(pairing)
        results = results_of(tests, pairing.known.patients, len(pairings))
        every |= {(site, *key): result for key, result in results.items()}
        sites[site] = _site_figures(pairing, tests, results, lost_critical)
    return verdict_of(every, bool(lost_critical)), sites


def _site_figures(
    pairing: Pairing, tests: Mapping[Key, Question], results: Mapping[Key, Result], lost_critical: list[str]
) -> dict[str, Any]:
    known, in_mean, assessed = pairing.known, pairing.in_mean(), pairing.assessed()
    pairs = {key: test.pair for key, test in tests.items()}
    shown = [name for name in known.findings if name in in_mean or name in assessed]
    for name, smaller_class in zip(shown, case_counts(known.only(shown).truth), strict=True):
        if smaller_class and ("critical", name, "auc") not in tests:
            pairs["other", name, "auc"] = pairing.auc([name])
    for column, groups in pairing.groups.items():
        pairs |= {("denials", column, group): pairing.denials(assessed, rows) for group, rows in groups.items()}
    entries = paired_entries(pairs, known.patients)
    for key, (verdict, chance) in results.items():
        leaning = verdict != WORSE and leans_worse(tests[key].measure, entries[key])
        entries[key] |= {"verdict": verdict, "chance": plain(chance), "leans_worse": leaning}

    def finding(name: str) -> dict[str, Any]:
        return {
            "cases": int((known.only([name]).truth == 1).sum()),
            "critical": name in pairing.critical,
            "auc": entries.get(("critical", name, "auc")) or entries.get(("other", name, "auc")),
            "false_denials": entries.get(("critical", name, "false_denials")),
            "old": _calls(pairing.old, name),
            "new": _calls(pairing.new, name),
        }

    def subgroup(column: str, group: str, rows: np.ndarray) -> dict[str, Any]:
        return known.rows(rows).counts() | {
            "in_mean": pairing.in_group_mean(rows),
            "mean_auc": entries.get(("subgroups", column, group)),
            "false_denials": entries["denials", column, group],
        }

    harmed = [key[1] for key, result in results.items() if key[0] == "critical" and result.verdict == WORSE]
    return {
        "verdict": verdict_of(results, bool(lost_critical)),
        "critical_worse": list(dict.fromkeys(harmed + lost_critical)),
        **known.counts(),
        "in_mean": in_mean,
        "measures": {key[1]: entry for key, entry in entries.items() if key[0] == "measures"},
        "findings": {name: finding(name) for name in shown},
        "subgroups": {
            column: {group: subgroup(column, group, rows) for group, rows in groups.items()}
            for column, groups in pairing.groups.items()
        },
    }
