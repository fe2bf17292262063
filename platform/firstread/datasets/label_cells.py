"""How label tables name findings and spell their values."""

from contextlib import suppress
from functools import lru_cache

from firstread.core.tables import Row, column_name
from firstread.reports import Labeller
from firstread.reports.schemes import COLUMNS

PRESENT, ABSENT, UNCERTAIN = 1, 0, -1
_WORDS = {
    PRESENT: ("yes", "y", "true", "present", "positive"),
    ABSENT: ("no", "n", "false", "absent", "negative"),
    UNCERTAIN: ("maybe", "uncertain"),
}
_VALUE_OF_WORD = {word: value for value, words in _WORDS.items() for word in words}

_BROADER_THAN_OURS = ("lung_lesion", "pleural_other")
# Each other public column is, under our name, the first of the findings that count for it.
_PUBLIC_NAMES = {column_name(column): names[0] for columns in COLUMNS.values() for column, names in columns.items()}


@lru_cache(maxsize=256)
def spelt_label(text: str) -> int | None:
    """1, 0 or -1, as a word or a number in any form. None for any other text."""
    with suppress(ValueError):
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        return int(number) if number in _WORDS else None
    return _VALUE_OF_WORD.get(text.lower())


def label_value(row: Row, column: str) -> int | None:
    """1, 0, -1 for uncertain, or None where the cell says nothing."""
    text = row[column]
    if (value := spelt_label(text)) is None and text:
        raise row.error(f"'{column}' should be 1, 0, -1 (uncertain) or blank.")
    return value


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
