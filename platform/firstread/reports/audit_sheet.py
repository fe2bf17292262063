from firstread.reports.audit.sheet import ANSWER_COLUMNS, SHEET_HEADER, sheet_rows

__all__ = ["ANSWER_COLUMNS", "SHEET_HEADER", "sheet_rows"]
