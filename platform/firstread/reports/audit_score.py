from firstread.reports.audit.score import NONE, corrected_modifiers

__all__ = ["NONE", "corrected_modifiers"]
