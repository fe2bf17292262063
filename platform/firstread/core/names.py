"""A finding's name as a person reads it."""

from collections.abc import Iterable

_ACRONYMS = ("ards", "copd", "picc")


def words(name: str) -> str:
    return " ".join(word.upper() if word in _ACRONYMS else word for word in name.split("_"))


def in_words(names: Iterable[str]) -> str:
    return ", ".join(map(words, names))
