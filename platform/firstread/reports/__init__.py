"""Report text -> fine finding labels -> triplets."""

from firstread.reports.labeller import ReportLabeller, label, rules_fingerprint
from firstread.reports.records import FineLabel, LabelledReport, LabelledSentence, Mention
from firstread.reports.rules.labeller import Labeller

__all__ = [
    "FineLabel",
    "LabelledReport",
    "LabelledSentence",
    "Labeller",
    "Mention",
    "ReportLabeller",
    "label",
    "rules_fingerprint",
]
