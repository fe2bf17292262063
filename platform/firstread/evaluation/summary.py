"""The main figures of a metrics.json, as lines for a terminal."""

from typing import Any

from firstread.core.names import words
from firstread.datasets.files import Reason
from firstread.evaluation.overview import (
    Scores,
    by_auc,
    coverage_warning,
    model_remarks,
    site_remarks,
    sites_of,
    with_interval,
)
from firstread.evaluation.pages import counted, figure, listed

_EXPECTED = (Reason.LATERAL, Reason.OTHER_VIEW, Reason.DUPLICATE_ROW, Reason.DUPLICATE_IMAGE, Reason.UNLABELLED)
_IN_THE_TABLE = ("Strong", "Weak")


def any_refused(metrics: dict[str, Any]) -> bool:
    """Whether an image that should have been scored was not. Any archive has laterals and repeats."""
    return any(reason not in _EXPECTED for reason in metrics["left_out"])


def _findings_table(scores: Scores) -> list[str]:
    if not (in_mean := scores["in_mean"]):
        return []
    width = max(map(len, [*in_mean, "finding"]))
    lines = [f"  {'finding':<{width}}  {'cases':>6}  {'AUC (95% interval)':<22}  cases: present  suggested  absent"]
    for name in by_auc(scores, in_mean):
        entry = scores["findings"][name]
        called, suggested = entry["safety"]["cases"], entry["safety"]["suggested"]["cases"]
        calls = f"{called['present']:>14,}  {suggested:>9,}  {called['absent']:>6,}"
        calls = "not assessed" if entry["not_assessed"] else calls
        lines.append(f"  {name:<{width}}  {figure(entry['cases'], 0):>6}  {with_interval(entry, 'auc'):<22}  {calls}")
    mean = f"Mean AUC {with_interval(scores, 'mean_auc')} over the {counted(len(in_mean), 'finding')} in this table."
    if few := len(scores["too_few_cases"]):
        mean += f" It leaves out {counted(few, 'finding')} with too few cases here."
    if same := [words(name) for name in scores["same_cases_as"]]:
        mean += f" It does not repeat {listed(same)}, whose cases are those of a subtype."
    return [*lines, mean]


def _site_lines(site: str, scores: Scores, split: str) -> list[str]:
    scored = f"{counted(scores['images'], 'image')} of {counted(scores['patients'], 'patient')} ({split})."
    lines = [f"{site}: scored {scored}" if site else f"Scored {scored}", *_findings_table(scores)]
    lines += [f"{topic}: {text}" for topic, text, _ in site_remarks(scores) if topic not in _IN_THE_TABLE]
    lines.append(f"Source of truth: {scores['truth']}.")
    if scores["left_out"]:
        lines.append(f"Left out: {', '.join(f'{count:,} {reason}' for reason, count in scores['left_out'].items())}.")
    return lines + scores["notes"]


def summary_lines(metrics: dict[str, Any]) -> list[str]:
    """Each site in turn, and then what holds for the model anywhere. The gravest comes last, where it is seen."""
    model, sites, lines = metrics["model"], sites_of(metrics), []
    for site, scores in sites.items():
        lines += _site_lines(site, scores, metrics["split"]) + ([""] if site else [])
    lines += metrics["notes"] + [remark.text for remark in model_remarks(model)]
    if model["synthetic"]:
        lines.append("The model is synthetic: it was trained on phantoms.")
    warning = coverage_warning(model)
    return [*lines, f"Warning: {warning}"] if warning else lines
