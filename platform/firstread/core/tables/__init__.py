"""The one reader of users' tables (CSV, TSV, Excel, JSON, Parquet), and the one CSV writer."""

from firstread.core.tables.columns import MissingColumn, column_name, mapped_headers, parse_columns
from firstread.core.tables.row import Row
from firstread.core.tables.table import Table
from firstread.core.tables.text import write_csv, write_csv_rows

__all__ = [
    "MissingColumn",
    "Row",
    "Table",
    "column_name",
    "mapped_headers",
    "parse_columns",
    "write_csv",
    "write_csv_rows",
]
