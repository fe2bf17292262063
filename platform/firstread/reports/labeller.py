"""What a labeller is, and the shipped one for a report or a column of them."""

import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Protocol, overload

from firstread.core.errors import FirstreadError
from firstread.core.storage import fingerprint
from firstread.lexicon import Lexicon
from firstread.reports.records import LabelledReport
from firstread.reports.rules.labeller import Labeller
from firstread.reports.summary import in_two_classes


class ReportLabeller(Protocol):
    """Anything that gives a report's labels under a lexicon's names. `Labeller` does so by rules."""

    lexicon: Lexicon

    def label(self, text: str | None) -> LabelledReport: ...


@cache
def _default_labeller() -> Labeller:
    return Labeller()


@overload
def label(  # type: ignore[overload-overlap]
    text: str | float | None, *, two_classes: bool = False, labeller: ReportLabeller | None = None
) -> LabelledReport: ...
@overload
def label(
    text: Iterable[str | float | None], *, two_classes: bool = False, labeller: ReportLabeller | None = None
) -> list[LabelledReport]: ...
def label(text: Any, *, two_classes: bool = False, labeller: ReportLabeller | None = None) -> Any:
    """Label one report, or each report of a list or a pandas column. A blank comes back as `unlabelled`.

    `two_classes` turns each uncertain label into present or absent, according to its hedge. To use your own terms, pass
    `labeller=Labeller(Lexicon.load(FILE))`.
    """
    read = (labeller or _default_labeller()).label

    def label_one(cell: Any) -> LabelledReport:
        report = read(None if _is_blank(cell) else cell)
        return in_two_classes(report) if two_classes else report

    if isinstance(text, str | bytes) or not isinstance(text, Iterable):
        return label_one(text)
    if isinstance(text, Mapping) or getattr(text, "ndim", 1) > 1:  # iterating would label the names of its columns
        raise FirstreadError("Give one column of reports, such as table['report'], not the whole table.")
    return [label_one(cell) for cell in text]


def _is_blank(cell: Any) -> bool:
    """pandas marks an empty cell with NaN or with its own NA."""
    return cell != cell if isinstance(cell, float) else cell is getattr(sys.modules.get("pandas"), "NA", None)


@cache
def rules_fingerprint() -> str:
    """Changes whenever the labeller's code or grammar does."""
    package = Path(__file__).parents[1]
    patterns = ("reports/*.py", "reports/rules/*.py", "lexicon/*.py", "lexicon/data/*.yaml")
    return fingerprint([path.read_bytes() for pattern in patterns for path in sorted(package.glob(pattern))])
