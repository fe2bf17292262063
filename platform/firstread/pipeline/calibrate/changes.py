"""What a calibration changed, as a record for the model's manifest and as lines for a terminal."""

import textwrap
from collections import defaultdict
from typing import Literal

import msgspec
import numpy as np

from firstread.core.names import words
from firstread.core.records import Call
from firstread.drafting.calls import patient_numbers
from firstread.drafting.decision import why_not_drafted
from firstread.drafting.evidence import Evidence
from firstread.drafting.phrasing import Phraser
from firstread.evaluation.observer import Observer
from firstread.evaluation.pages import counted, figure
from firstread.metrics.bootstrap import plain
from firstread.metrics.classification import auc
from firstread.pipeline.calibrate.fitting import Fit
from firstread.settings.drafts import DraftSettings

Standing = Literal["still assessed", "newly assessed", "no longer assessed", "not assessed"]
_STANDINGS: dict[tuple[bool, bool], Standing] = {
    (True, True): "still assessed",
    (False, True): "newly assessed",
    (True, False): "no longer assessed",
    (False, False): "not assessed",
}
_COUNTED = ((1, Call.PRESENT), (0, Call.PRESENT), (1, Call.ABSENT))
_WIDTH = 116


class FindingChange(msgspec.Struct, frozen=True):
    """Of one finding that the tables cover, on the site's own films. Pairs are before and after."""

    standing: Standing
    cases: int
    expected_before: float | None
    """The sum of the source's probabilities, where those were calibrated. The new ones sum to the cases."""
    auc: float | None
    stated: tuple[int, int]
    false_alarms: tuple[int, int]
    denied: tuple[int, int]
    """Cases called present, non-cases called present, and cases called absent."""
    reason: str | None
    more_cases: int | None
    """The further patients with the finding that validation needs. None where more would not help."""


class Outcome(msgspec.Struct, frozen=True):
    images: int
    patients: int
    set_aside: dict[str, int]
    """Images that are test images, or of patients that the model was trained on."""
    left_out: dict[str, int]
    findings: dict[str, FindingChange]
    unchecked: list[str]
    triage: dict[str, str]
    """What became of `abnormal` and `urgency`."""
    notes: list[str]
    cannot_cover: list[str] = []
    """The critical findings that the new model does not assess."""


def finding_changes(
    source: Observer, fit: Fit, logits: np.ndarray, settings: DraftSettings
) -> dict[str, FindingChange]:
    validation, rule, model, phraser = fit.validation, fit.rule, source.model, Phraser(source.lexicon)
    before, after = model.calibration.probabilities(logits[validation.rows]), validation.scores["probabilities"]
    calls = np.stack([model.rule.calls(before), rule.calls(after)])
    patients, changes = patient_numbers(validation.patients, 0), {}
    for column, name in enumerate(rule.findings):
        if (validation.targets[:, column] < 0).all():
            continue
        truth = np.where(
            np.isin(validation.sites, [0, *rule.borrowed.get(name, ())]), validation.targets[:, column], -1
        )
        reason, more = rule.not_assessed.get(name), None
        if reason and source.reader and (unworded := why_not_drafted(name, source.reader.vocabulary, phraser)):
            reason = unworded
        elif reason:
            more = Evidence(truth, after[:, column], patients).more_cases_needed(settings)
        stated, false_alarms, denied = (
            tuple((calls[:, truth == value, column] == call).sum(axis=1).tolist()) for value, call in _COUNTED
        )
        changes[name] = FindingChange(
            _STANDINGS[name in model.rule.thresholds, name in rule.thresholds],
            int((truth == 1).sum()),
            round(float(before[truth >= 0, column].sum()), 1) if name in model.calibrated else None,
            plain(auc(truth, after[:, column])),
            stated,
            false_alarms,
            denied,
            reason,
            more,
        )
    return changes


def triage_changes(fit: Fit) -> dict[str, str]:
    triage = fit.triage
    assessed = {
        name: "unchecked at this site"
        if name in triage.unchecked
        else f"assessed, with an AUC of {score.auc:.2f} on {counted(score.cases, 'patient')} with a finding"
        for name, score in triage.assessed.items()
    }
    return dict(
        sorted((assessed | {name: f"not assessed: {why}" for name, why in triage.not_assessed.items()}).items())
    )


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=indent, subsequent_indent=f"{indent}  ")


def _table(changes: dict[str, FindingChange]) -> list[str]:
    """The findings that are or were assessed."""
    shown = {name: change for name, change in changes.items() if change.standing != "not assessed"}
    if not shown:
        return []
    width = max(map(len, [*shown, "finding"]))
    titles = "".join(f"{title:>14}" for title in ("cases stated", "false alarms", "cases denied"))
    lines = ["", f"  {'finding':<{width}}  {'cases':>6}  expected before   AUC{titles}"]
    for name, change in sorted(shown.items(), key=lambda item: (item[1].reason is not None, -item[1].cases)):
        pairs = (change.stated, change.false_alarms, change.denied)
        calls = "".join(f"{f'{was:,} -> {now:,}':>14}" for was, now in pairs)
        lines.append(
            f"  {words(name):<{width}}  {change.cases:>6,}  {figure(change.expected_before, 0):>15}  "
            f"{figure(change.auc, 2):>4}{calls}  {change.standing}"
        )
    return [*lines, "  Each arrow goes from the source model to the new one, on these images."]


def _needs(changes: dict[str, FindingChange]) -> list[str]:
    by_count: dict[int, list[str]] = defaultdict(list)
    by_reason: dict[str, list[str]] = defaultdict(list)
    for name, change in changes.items():
        if change.more_cases:
            by_count[change.more_cases].append(words(name))
        elif change.reason:
            by_reason[change.reason].append(
                words(name) + (f" (AUC {change.auc:.2f})" if change.auc is not None else "")
            )
    lines = ["", "Not assessed. Each needs about this many more patients who have it:"] if by_count else []
    for count, names in sorted(by_count.items()):
        lines += _wrapped(f"{count:,}: {', '.join(names)}", "  ")
    lines += ["", "Not assessed, and more cases are unlikely to help:"] if by_reason else []
    for reason, names in by_reason.items():
        lines += _wrapped(f"{reason.capitalize()}: {', '.join(names)}", "  ")
    return lines


def summary_lines(outcome: Outcome) -> list[str]:
    standings = [change.standing for change in outcome.findings.values()]
    kept, gained, lost = (standings.count(each) for each in ("still assessed", "newly assessed", "no longer assessed"))
    unchecked, aside = outcome.unchecked, outcome.set_aside
    lines = [
        f"Calibrated on {counted(outcome.images, 'image')} of {counted(outcome.patients, 'patient')}. Set aside: "
        f"{aside['test']:,} test images, and {aside['train']:,} that the model is known to have been trained on."
    ]
    if outcome.left_out:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in outcome.left_out.items())
        lines.append(f"Left out: {reasons}. --left-out FILE lists them.")
    lines.append(
        f"The model now assesses {counted(kept + gained + len(unchecked), 'finding')}: {kept} as before, {gained} for "
        f"the first time, and {len(unchecked)} unchecked at this site. It stops assessing {lost}."
    )
    lines += [*_table(outcome.findings), *_needs(outcome.findings), ""]
    if unchecked:
        lines += _wrapped(
            "Unchecked at this site, since the tables do not cover them. They keep the source's probabilities and "
            f"thresholds: {', '.join(map(words, unchecked))}."
        )
    lines += [f"`{name}` is {standing}." for name, standing in outcome.triage.items()]
    if blind := ", ".join(map(words, outcome.cannot_cover)):
        lines += _wrapped(f"No call or score covers these critical findings, which the model cannot judge: {blind}.")
    return lines + [line for note in outcome.notes for line in _wrapped(note)]
