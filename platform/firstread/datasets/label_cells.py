"""How label tables name findings and spell their values."""

from firstread.core.tables import Row, column_name
from firstread.reports import Labeller
from firstread.reports.schemes import COLUMNS

PRESENT, ABSENT, UNCERTAIN = 1, 0, -1
_SPELLINGS = {
    PRESENT: ("1", "1.0", "1,0", "1.00", "1,00", "yes", "y", "true", "present", "positive"),
    ABSENT: ("0", "0.0", "0,0", "0.00", "0,00", "no", "n", "false", "absent", "negative"),
    UNCERTAIN: ("-1", "\N{MINUS SIGN}1", "-1.0", "-1,0", "-1.00", "-1,00", "maybe", "uncertain"),
}
LABEL_VALUES: dict[str, int | None] = {text: value for value, texts in _SPELLINGS.items() for text in texts}
LABEL_VALUES |= dict.fromkeys(("", "na", "n/a", "#n/a", "nan", "null"))

_BROADER_THAN_OURS = ("lung_lesion", "pleural_other")
# Each other public column is, under our name, the first of the findings that count for it.
_PUBLIC_NAMES = {column_name(column): names[0] for columns in COLUMNS.values() for column, names in columns.items()}


def label_value(row: Row, column: str) -> int | None:
    """1, 0, -1 for uncertain, or None where the cell says nothing."""
    if row[column].lower() not in LABEL_VALUES:
        raise row.error(f"'{column}' should be 1, 0, -1 (uncertain) or blank.")
    return LABEL_VALUES[row[column].lower()]


def finding_name(text: str, labeller: Labeller) -> str:
    """The lexicon's name for a finding that a table names. One outside the lexicon keeps its own, in snake_case."""
    name = column_name(text)
    if name in labeller.lexicon.findings or name in _BROADER_THAN_OURS:
        return name
    if name in _PUBLIC_NAMES:
        return _PUBLIC_NAMES[name]
    mentions = labeller.label(name.replace("_", " ")).findings
    synonym = len(mentions) == 1 and mentions[0].span == (0, len(name)) and not mentions[0].modifiers
    return mentions[0].finding if synonym and mentions[0].status == "present" else name
