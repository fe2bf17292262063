"""A model's calls against the reports that radiologists signed for the same studies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import MissingColumn, Table
from firstread.drafting.labels import is_critical
from firstread.evaluation.findings import estimate, finding_entry
from firstread.evaluation.outcomes import ABSENT, INDETERMINATE, NOT_ASSESSED, PRESENT, SUGGESTED, Outcomes
from firstread.inference.reference import Errors, Reference
from firstread.lexicon import Lexicon
from firstread.metrics.classification import MIN_CASES, case_counts
from firstread.monitoring.log import Log
from firstread.monitoring.signals import SHIFT, Kind, Signal, beyond_chance, chance_of, rate_matters
from firstread.reports import Labeller
from firstread.reports.parallel import map_in_order
from firstread.reports.targets import binary_truth, finding_targets

AUC_DROP = 0.1
"""Calibration's own AUC is uncertain and somewhat flattering, so a fall must be shown to exceed this."""
STUDIES_WINDOW = 500
"""A smaller week is judged together with the studies before it, since few of them are cases."""
DISAGREEMENTS = {
    (1, ABSENT): "reported, and called absent",
    (1, INDETERMINATE): "reported, and left open without a suggestion",
    (1, SUGGESTED): "reported, and only suggested",
    (0, PRESENT): "called present, and not reported",
}
"""By truth and call, the gravest first."""
_KEYS = ("accession_number", "accession", "study_id")


class Disagreement(NamedTuple):
    accession_number: str
    date: str
    finding: str
    disagreement: str
    probability: float
    device: str
    image: str
    report: str


def _reports_by_key(table: Table, log: Log) -> tuple[dict[str, str], np.ndarray]:
    """The last report of each study that the log has, and each film's key."""
    usable = [name for name in _KEYS if name in table.columns]
    if not usable:
        raise MissingColumn(
            f"{table.location} has no column 'accession_number'. Name yours with --column accession_number=THEIRS."
        )
    for column in usable:
        keys = log.studies if column == "study_id" else log.accessions
        known = {*keys[log.was_read]} - {""}
        if reports := {row[column]: row.cells["report"] for row in table if row[column] in known and row["report"]}:
            return reports, keys
    cause = (
        "Check that it covers the same dates, and that a spreadsheet has not dropped leading zeros."
        if any(log.accessions)
        else "The readings have no accession numbers. These come from DICOM tags, "
        "or from the table given to `batch predict`."
    )
    raise FirstreadError(f"No report in {table.location} has the accession number of a film that was read. {cause}")


@dataclass(frozen=True)
class SignedStudies:
    outcomes: Outcomes
    """A row for each study, by date. Of its films, the strongest call and the highest probability count."""
    films: Log
    """The first film of each."""
    reports: list[str]
    assessed: list[str]
    critical: list[str]

    @classmethod
    def join(
        cls, log: Log, reports: Location, lexicon: Lexicon, columns: Mapping[str, str], encoding: str
    ) -> "SignedStudies":
        table = Table(reports, ["report"], optional=_KEYS, columns=columns, encoding=encoding)
        texts, keys = _reports_by_key(table, log)
        rows = np.flatnonzero(log.was_read & np.array([key in texts for key in keys]))
        numbers: dict[str, int] = {}
        study = np.array([numbers.setdefault(key, len(numbers)) for key in keys[rows]])

        critical = [name for name in lexicon.findings if is_critical(name, lexicon)]
        called = [name for name in log.findings if name in lexicon.findings]
        findings, columns_of = list(dict.fromkeys(called + critical)), np.array([*map(log.findings.index, called)], int)
        probabilities = np.zeros((len(numbers), len(findings)))
        calls = np.full(probabilities.shape, NOT_ASSESSED, np.int8)
        calls[:, : len(called)] = ABSENT
        np.fmax.at(probabilities[:, : len(called)], study, log.probabilities[np.ix_(rows, columns_of)])
        np.minimum.at(calls[:, : len(called)], study, log.calls[np.ix_(rows, columns_of)])

        signed = [texts[key] for key in numbers]
        labelled = map_in_order(Labeller(lexicon).label, signed)
        truth = binary_truth(np.concatenate([finding_targets([report], findings) for report in labelled]))
        outcomes = Outcomes(findings, truth, probabilities, calls, np.array([*numbers]))
        first = log.rows(rows[np.unique(study, return_index=True)[1]])
        return cls(outcomes, first, signed, [name for name in log.assessed() if name in called], critical)

    def disagreements(self) -> Iterator[Disagreement]:
        """On critical findings, in both directions: the gravest kind first, and within it the latest."""
        outcomes, films = self.outcomes.only(self.critical), self.films
        for (truth, call), kind in DISAGREEMENTS.items():
            for row, column in np.argwhere((outcomes.truth == truth) & (outcomes.calls == call))[::-1].tolist():
                yield Disagreement(
                    accession_number=str(outcomes.patients[row]),
                    date=str(films.days[row]),
                    finding=outcomes.findings[column],
                    disagreement=kind,
                    probability=float(outcomes.probabilities[row, column]),
                    device=films.devices[row],
                    image=films.images[row],
                    report=self.reports[row],
                )

    def critical_counts(self, rows: np.ndarray) -> dict[str, int]:
        outcomes = self.outcomes.rows(rows).only(self.critical)
        calls = outcomes.calls[outcomes.truth == 1]
        named = {"stated": PRESENT, "suggested": SUGGESTED, "left_open": INDETERMINATE, "denied": ABSENT}
        counts = {name: int((calls == code).sum()) for name, code in (named | {"not_assessed": NOT_ASSESSED}).items()}
        false_alarms = int(((outcomes.truth == 0) & (outcomes.calls == PRESENT)).sum())
        return {"cases": len(calls), **counts, "false_alarms": false_alarms}

    def _mean_auc(self, rows: np.ndarray, findings: list[str]) -> dict[str, Any]:
        outcomes = self.outcomes.rows(rows).only(findings)
        enough = [name for name, count in zip(findings, case_counts(outcomes.truth), strict=True) if count >= MIN_CASES]
        if not enough:
            return {"mean_auc": None, "mean_auc_interval": None, "in_mean": []}
        return estimate(outcomes.only(enough), enough).entries("mean_auc") | {"in_mean": enough}

    def overall(self, reference: Reference | None) -> dict[str, Any]:
        every, outcomes = np.arange(len(self.reports)), self.outcomes
        shown = outcomes.only([name for name in outcomes.findings if name in self.assessed or name in self.critical])
        estimates, findings = estimate(shown, ()), {}
        for column, name in enumerate(shown.findings):
            known = reference.findings.get(name) if reference else None
            findings[name] = finding_entry(shown, estimates, column) | {
                "critical": name in self.critical,
                "assessed": name in self.assessed,
                "calibration_auc": known and known.errors.auc,
            }
            if name not in self.assessed:
                findings[name] |= dict.fromkeys(("auc", "auc_interval", "expected_cases"))
        return {"studies": len(every), "critical": self.critical_counts(every), "findings": findings}

    def week(self, rows: np.ndarray, reference: Reference | None) -> tuple[dict[str, Any], list[Signal]]:
        """The week's figures, and its alerts. Without a reference nothing says how well the model should do."""
        judged = np.arange(max(0, min(rows[0], rows[-1] + 1 - STUDIES_WINDOW)), rows[-1] + 1)
        known = {
            name: reference.findings[name].errors for name in self.assessed if reference and name in reference.findings
        }
        with_auc = {name: errors.auc for name, errors in known.items() if errors.auc is not None}
        ranking = self._mean_auc(judged, list(with_auc) or self.assessed)
        expected = (
            float(np.mean([*map(with_auc.__getitem__, ranking["in_mean"])]))
            if with_auc and ranking["in_mean"]
            else None
        )
        alerts = beyond_chance(list(self._error_signals(judged, known)), 1)
        if expected and ranking["mean_auc_interval"] and ranking["mean_auc_interval"][1] < expected - AUC_DROP:
            alerts.append(Signal("auc", "mean", "calibration", len(judged), ranking["mean_auc"], expected, True, 0.025))
        figures = {"studies": len(rows), "critical": self.critical_counts(rows), "studies_in_auc": len(judged)}
        return figures | ranking | {"calibration_auc": expected and round(expected, 4)}, alerts

    def _error_signals(self, rows: np.ndarray, known: Mapping[str, Errors]) -> Iterator[Signal]:
        outcomes = self.outcomes.rows(rows).only(list(known))
        for (name, before), truth, calls in zip(known.items(), outcomes.truth.T, outcomes.calls.T, strict=True):
            errors: dict[Kind, tuple[np.ndarray, int, int]] = {
                "denials": (calls[truth == 1] == ABSENT, before.denied, before.cases),
                "false_alarms": (calls[truth == 0] == PRESENT, before.false_alarms, before.non_cases),
            }
            for kind, (wrong, count, of) in errors.items():
                if len(wrong) and of:
                    found, expected = float(wrong.mean()), count / of
                    matters = found - expected >= SHIFT or (found > expected and rate_matters(found, expected))
                    chance = chance_of(found, len(wrong), expected, of) if matters else 1.0
                    yield Signal(kind, name, "calibration", len(wrong), found, expected, matters, chance)
