"""Self-contained HTML pages: no script, nothing fetched, and all text escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from firstread.core import storage
from firstread.core.storage import Location


def figure(value: float | None, digits: int = 3) -> str:
    return "\N{EN DASH}" if value is None else f"{value:,.{digits}f}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure
    environment.filters["words"] = lambda name: name.replace("_", " ")
    return environment


def write_page(location: Location, template: str, **values: Any) -> None:
    storage.write_bytes(location, _environment().get_template(template).render(values).encode())
