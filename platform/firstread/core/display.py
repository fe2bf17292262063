"""How a reading shows at a prompt and in a notebook."""

from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING

from firstread.core.names import in_words

if TYPE_CHECKING:
    from firstread.core.records import Reading

_NAMED_AT_MOST = 5


def _present(reading: "Reading") -> list[str]:
    return [name for name in reading.concerns() if reading.findings and reading.findings[name].call == "present"]


def _listed(reading: "Reading", names: list[str], most: int | None = None) -> str:
    scores = reading.findings or {}
    figures = (f"{name} {scores[name].probability:.2f}" if scores[name].calibrated else name for name in names[:most])
    return ", ".join(figures) + (f" and {len(names) - most} more" if most and len(names) > most else "")


def one_line(reading: "Reading") -> str:
    if reading.status != "ok":
        return f"<Reading of {reading.image!r}, refused: {reading.reason}>"
    present = _present(reading)
    suggested = [name for name in reading.concerns() if name not in present]
    parts = {
        "present": _listed(reading, present, _NAMED_AT_MOST) or "none",
        "suggested": _listed(reading, suggested, _NAMED_AT_MOST),
        "critical findings not assessed": len(reading.not_assessed or ()),
        "warnings": len(reading.warnings or ()),
    }
    return f"<Reading of {reading.image!r}; {'; '.join(f'{name}: {text}' for name, text in parts.items() if text)}>"


def _remarks(reading: "Reading") -> dict[str, str | None]:
    overall = {"any finding": reading.abnormal, "any critical finding": reading.urgency}
    return {
        # A fine-tuned model has no draft to name them.
        "Present": None if reading.report else _listed(reading, _present(reading)),
        "Worth a look": " ".join(f"{each.sentence} ({each.probability:.0%})" for each in reading.suggestions or ()),
        "Probability of": ", ".join(f"{name} {value:.0%}" for name, value in overall.items() if value is not None),
        "Critical findings that the model cannot judge": in_words(reading.not_assessed or ()),
        "Not checked on this site's patients": in_words(reading.unchecked or ()),
    }


def _figure(caption: str, png: bytes) -> str:
    source, caption = f"data:image/png;base64,{b64encode(png).decode()}", escape(caption)
    image = f'<img src="{source}" alt="{caption}">'
    return f'<figure style="display: inline-block; margin: 4px">{image}<figcaption>{caption}</figcaption></figure>'


def _paragraphs(*titled: tuple[str, str | None]) -> str:
    return "".join(f"<p><b>{title}:</b> {escape(text)}</p>" for title, text in titled if text)


def as_html(reading: "Reading") -> str:
    warnings = (("Warning", text) for text in reading.warnings or ())
    parts = (
        _paragraphs(("Image", reading.image), ("Refused", reading.reason), *warnings),
        *(_figure(caption, png) for caption, png in reading.pictures),
        f'<p style="white-space: pre-wrap">{escape(reading.report or "")}</p>',
        _paragraphs(*_remarks(reading).items()),
        f"<p><small>{escape(reading.notice or '')}</small></p>",
    )
    # The classes stop a notebook from typesetting text between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
