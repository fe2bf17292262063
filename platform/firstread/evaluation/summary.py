"""The main figures of a metrics.json, as lines for a terminal."""

from typing import Any

from firstread.datasets.files import Reason
from firstread.evaluation.pages import figure

_EXPECTED = (Reason.LATERAL, Reason.OTHER_VIEW, Reason.DUPLICATE_ROW, Reason.DUPLICATE_IMAGE, Reason.UNLABELLED)


def any_refused(metrics: dict[str, Any]) -> bool:
    """Whether an image that should have been scored was not. Any archive has laterals and repeats."""
    return any(reason not in _EXPECTED for reason in metrics["left_out"])


def with_interval(entry: dict[str, Any], name: str) -> str:
    ends = entry.get(f"{name}_interval")
    return figure(entry[name]) + (f" ({figure(ends[0])} to {figure(ends[1])})" if ends else "")


def summary_lines(metrics: dict[str, Any]) -> list[str]:
    scores = metrics[metrics["split"]]
    lines = [f"Scored {scores['images']:,} images of {scores['patients']:,} patients ({metrics['split']})."]
    if metrics["model"]["synthetic"]:
        lines.append("The model is synthetic: it was trained on phantoms.")
    if in_mean := scores["in_mean"]:
        width = max(map(len, [*in_mean, "finding"]))
        lines.append(f"  {'finding':<{width}}  {'cases':>6}  {'expected':>8}  {'F1':>5}  AUC (95% interval)")
        for name in in_mean:
            entry = scores["findings"][name]
            expected = figure(entry["expected_cases"] if entry["calibrated"] else None, 1)
            counts = f"{entry['cases']:>6}  {expected:>8}  {figure(entry['f1']):>5}"
            lines.append(f"  {name:<{width}}  {counts}  {with_interval(entry, 'auc')}")
        rest = f" (too few cases: {len(scores['too_few_cases'])} more)" if scores["too_few_cases"] else ""
        lines.append(f"Mean AUC {with_interval(scores, 'mean_auc')} over {len(in_mean)} findings{rest}.")
    if "grounding" in scores:
        lines.append(
            f"Pointing game {with_interval(scores, 'pointing_game')}, Dice {with_interval(scores, 'dice')}, "
            f"IoU {with_interval(scores, 'iou')} over {scores['grounding']['regions']:,} regions."
        )
    if "drafts" in scores:
        lines.append(f"Drafts' clinical F1 {with_interval(scores['drafts']['systems']['drafts'], 'core_f1')}.")
    lines.append(f"Source of truth: {metrics['truth']}.")
    if metrics["left_out"]:
        lines.append(f"Left out: {', '.join(f'{count:,} {reason}' for reason, count in metrics['left_out'].items())}.")
    return lines + metrics["notes"]
