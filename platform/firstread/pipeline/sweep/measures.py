"""The scores that a sweep reports, and how each counts in its choice."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    column: str
    title: str
    meaning: str
    margin: float | None
    """A smaller difference does not matter in practice. A score without a margin never moves the choice."""
    sign: int = 1
    """-1 where lower is better."""


PRETRAINING_MEASURES = {
    "auc": Measure("val_auc", "Validation AUC", "How well findings are recognised, where 0.5 is chance.", 0.02),
    "seen": Measure("val_seen_auc", "Seen AUC", "The mean AUC of the findings that were trained.", 0.05),
    "withheld": Measure(
        "val_withheld_auc", "Withheld AUC", "The mean AUC of findings known only by their descriptions.", 0.05
    ),
    "location": Measure(
        "val_location", "Location score", "The share of present findings whose stated position ranks first.", 0.1
    ),
}
DRAFT_MEASURES = {
    "edits": Measure(
        "val_edits",
        "Edits",
        "The findings that a radiologist must delete from the drafts or add to them, as a ratio to those for a "
        "normal template. Below 1, the drafts save work.",
        0.02,
        sign=-1,
    ),
    "precision": Measure("val_precision", "Precision", "The share of stated findings that the report has.", 0.1),
    "f1": Measure("val_f1", "Finding F1", "The F1 of the stated findings.", 0.1),
    # It rises as the guards on sides and details are loosened, so it must not choose between them.
    "detail_f1": Measure("val_detail_f1", "Detail F1", "The F1 of findings with their side, size and the like.", None),
    "ruled_out": Measure(
        "val_ruled_out",
        "Ruled out",
        "The share of critical findings that are called absent, among those that the films do not have.",
        0.1,
    ),
    "false_denials": Measure(
        "val_false_denials",
        "False denials",
        "The share of critical findings that are called absent, among those that the films do have.",
        0.02,
        sign=-1,
    ),
}
MEASURES = PRETRAINING_MEASURES | DRAFT_MEASURES


def lead_score(key: str) -> str:
    """The score that shows a setting's effect."""
    return {"drafts": "edits", "labels": "detail_f1"}.get(key.partition(".")[0], "auc")
