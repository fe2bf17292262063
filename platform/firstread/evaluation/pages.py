"""Self-contained HTML pages: no script, nothing fetched, and all text escaped."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from firstread.core import storage
from firstread.core.names import words
from firstread.core.storage import Location


def figure(value: float | None, digits: int = 3) -> str:
    return "\N{EN DASH}" if value is None else f"{value:,.{digits}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    items = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else items
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def percent(share: float | None) -> str:
    if share is None:
        return figure(None)
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": figure, "words": words, "counted": counted, "listed": listed, "percent": percent}
    return environment


def rendered(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode()


def write_page(location: Location, template: str, **values: Any) -> None:
    storage.write_bytes(location, rendered(template, **values))
