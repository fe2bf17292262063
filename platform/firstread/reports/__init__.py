"""Report text -> sections -> sentences -> fine finding labels -> triplets."""

from firstread.reports.labeller import Labeller, label, rules_fingerprint
from firstread.reports.records import FineLabel, LabelledReport, Mention, Sentence

__all__ = ["FineLabel", "LabelledReport", "Labeller", "Mention", "Sentence", "label", "rules_fingerprint"]
