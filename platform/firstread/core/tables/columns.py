"""The names of columns: ours, the user's, and those of a report's sections."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from firstread.core.errors import FirstreadError

_AND = " + "
_SECTION = "(?:findings|impressions?|conclusions?|addendum|addenda)"
_SECTION_COLUMN = re.compile(
    rf"(?:section|report|rad|radiology|final|text)?{_SECTION}(?:(?:and)?{_SECTION})?(?:section|text|txt)?\d?"
)
_BODY_COLUMN = re.compile(
    r"(?:full|final)?(?:reports?|(?:report|result)?(?:narrative|body|text))|observations|interpretation|opinion"
)
_HEADINGS = {
    "INDICATION": r"indication|history|reason|question|clinical_?(info|detail|data|note|finding)",
    "COMPARISON": r"comparison",
    "TECHNIQUE": r"technique",
    "FINDINGS": r"finding",
    "IMPRESSION": r"impression|conclusion|opinion|summary",
    "ADDENDUM": r"addend|amend",
}
_HEADER_WORD = (
    "id|uid|key|mrn|index|number|name|date|age|sex|patient|subject|study|exam|accession|report|text|body|note|file"
    "|path|image|label|view|split|site|description|narrative|finding|impression|result|full"
)


class MissingColumn(FirstreadError):
    """A table lacks a column that the caller needs."""


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """A header as the product spells it: 'Patient ID' is patient_id."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", header).lower()).strip("_")


def squashed(header: str) -> str:
    return column_name(header).replace("_", "")


def is_header_word(cell: str) -> bool:
    """Whether it is made only of words that head columns, and so cannot be a patient's."""
    return bool(re.fullmatch(rf"((?:{_HEADER_WORD})s?){{1,4}}", squashed(cell)))


def parse_columns(flags: Iterable[str] | None) -> dict[str, str]:
    """The mapping that `--column NAME=THEIRS` flags spell. Several for `report` give 'Findings + Impression'."""
    mapping: dict[str, list[str]] = {}
    for flag in flags or ():
        ours, _, theirs = (part.strip() for part in flag.partition("="))
        if not ours or not theirs:
            raise FirstreadError(f"--column takes NAME=THEIRS, such as report=Findings; it was given '{flag}'.")
        given = mapping.setdefault(next((name for name in mapping if squashed(name) == squashed(ours)), ours), [])
        if squashed(theirs) not in map(squashed, given):
            given.append(theirs)
        if given[1:] and column_name(ours) != "report":
            raise FirstreadError(f"--column gives {ours} twice. Only a report can be joined from several columns.")
    return {ours: _AND.join(given) for ours, given in mapping.items()}


def mapped_headers(ours: str, theirs: str) -> list[str]:
    """The headers that one entry of a mapping names."""
    return theirs.split(_AND) if column_name(ours) == "report" else [theirs]


def is_section(header: str) -> bool:
    """Whether a column holds a part of the report that the labeller reads."""
    return bool(_SECTION_COLUMN.fullmatch(squashed(header)))


def report_sections(names: Sequence[str]) -> list[str]:
    """The columns that make up the report. Beside an impression, the rest of it may be called narrative or text."""
    if not any(map(is_section, names)):
        return []
    return in_reading_order(name for name in names if is_section(name) or _BODY_COLUMN.fullmatch(squashed(name)))


@lru_cache(maxsize=256)
def heading(column: str) -> str:
    """What the labeller knows a section by. One that it would not know counts as findings, so that it is read."""
    return next((name for name, words in _HEADINGS.items() if re.search(words, column_name(column))), "FINDINGS")


def in_reading_order(columns: Iterable[str]) -> list[str]:
    """An addendum corrects only what stands before it."""
    return sorted(columns, key=lambda column: list(_HEADINGS).index(heading(column)))


def joined_sections(sections: Iterable[tuple[str, str]]) -> str:
    """One report from (column, text). With no text it is empty, and so unlabelled."""
    headed = ((heading(column), text) for column, text in sections if text)
    return "\n\n".join(text if text.upper().startswith(f"{name}:") else f"{name}: {text}" for name, text in headed)
