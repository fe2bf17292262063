"""A row of any table, whose cells are text."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from firstread.core.errors import FirstreadError

# How R, pandas, Excel and databases write an empty cell.
NOTHING = frozenset(("NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "NULL", "null", "\\N"))


@dataclass(frozen=True, slots=True)
class Row:
    source: str
    number: int
    """The row as a spreadsheet counts it, on through its sheets; in JSON Lines the line; otherwise the record."""
    cells: dict[str, str]
    """Text as written, by column name."""
    separator: str = ","
    place: str = ""
    """Where to look for it, if not at its number."""

    def __getitem__(self, column: str) -> str:
        """A cell as `text` gives it, but empty where it says NA or NULL."""
        text = self.text(column)
        return "" if text in NOTHING else text

    def text(self, column: str) -> str:
        """A cell without its outer spaces or NUL padding. It is empty where the table has no such column."""
        return self.cells.get(column, "").replace("\0", "").strip()

    def value(self, column: str) -> float | None:
        """A cell as a number, or None where it is empty. Decimal commas count unless commas separate the cells."""
        text = self[column].replace("\N{MINUS SIGN}", "-")
        if not text:
            return None
        if self._may_be_thousands(text):
            raise self.error(
                f"'{column}' is {text}, in which the separator could mark thousands or decimals. "
                "Save it without a separator."
            )
        with suppress(ValueError):
            number = float(text if self.separator == "," else text.replace(",", "."))
            if math.isfinite(number):
                return number
        raise self.error(f"'{column}' should be a plain number, such as 12.5.")

    def _may_be_thousands(self, text: str) -> bool:
        """1,040 is a decimal only beside other decimal commas, and 1.040 only without them."""
        if not re.fullmatch(r"[1-9][.,]\d{3}", text):
            return False
        decimal_commas = any(re.fullmatch(r"(?![1-9],\d{3}$)\d+,\d+", self.text(name)) for name in self.cells)
        return decimal_commas != ("," in text)

    def with_cells(self, **cells: str) -> "Row":
        return Row(self.source, self.number, self.cells | cells, self.separator, self.place)

    def error(self, problem: str) -> FirstreadError:
        return FirstreadError(f"{self.source}, {self.place or f'row {self.number}'}: {problem}")


def as_text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    # JSON can spell half a surrogate pair, which no later step could store.
    return (value if isinstance(value, bytes) else str(value).encode(errors="replace")).decode(errors="replace")
