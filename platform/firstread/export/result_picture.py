"""A study's reading as one picture, for viewers that show no structured report."""

import textwrap
from itertools import islice

from PIL import Image, ImageDraw, ImageFont, ImageOps

from firstread.core.names import in_words
from firstread.core.records import Reading
from firstread.export.remarks import cautions
from firstread.inference.overlay import captioned_overlays
from firstread.inference.studies import present_findings

PANEL_SIDE = 640
_COLUMNS, _MOST_PANELS = 2, 4
_TEXT_SIZE, _MARGIN = 18, 10
_PLAIN, _ALERT = "#e6ecf2", "#ffd23f"


def result_picture(study: Reading, film: Image.Image | None, replaces: bool) -> Image.Image:
    """The notice, the heat maps of the first few findings, and then all findings and cautions in words."""
    fitted = film and ImageOps.contain(film, (PANEL_SIDE, PANEL_SIDE))
    panels = [panel for _, panel in islice(captioned_overlays(fitted, study), _MOST_PANELS)] if fitted else []
    rows = [_side_by_side(panels[first : first + _COLUMNS]) for first in range(0, len(panels), _COLUMNS)]
    width = max([PANEL_SIDE, *(row.width for row in rows)])
    notice, *others = cautions(study)
    above = [notice.text, *(["This result replaces an earlier one for this study."] if replaces else [])]
    lists = {"Called present": present_findings(study), "Worth a look": [s.finding for s in study.suggestions or ()]}
    below = [
        *(f"{title}: {in_words(names)}" for title, names in lists.items() if names),
        *(f"{caution.title}: {caution.text}" if study.findings else caution.text for caution in others),
        f"firstread model {study.model}",
    ]
    return _stacked([_text(above, width, _ALERT), *rows, _text(below, width, _PLAIN)], width)


def _text(paragraphs: list[str], width: int, colour: str) -> Image.Image:
    font, letters = ImageFont.load_default(_TEXT_SIZE), int(1.8 * width / _TEXT_SIZE)
    text, corner = "\n".join(textwrap.fill(each, letters) for each in paragraphs), (_MARGIN, _MARGIN)
    bottom = ImageDraw.Draw(Image.new("RGB", (1, 1))).multiline_textbbox(corner, text, font)[3]
    strip = Image.new("RGB", (width, round(bottom) + _MARGIN))
    ImageDraw.Draw(strip).multiline_text(corner, text, colour, font)
    return strip


def _side_by_side(panels: list[Image.Image]) -> Image.Image:
    row = Image.new("RGB", (sum(panel.width for panel in panels), max(panel.height for panel in panels)))
    for place, panel in enumerate(panels):
        row.paste(panel, (place * panel.width, 0))
    return row


def _stacked(strips: list[Image.Image], width: int) -> Image.Image:
    picture, top = Image.new("RGB", (width, sum(strip.height for strip in strips))), 0
    for strip in strips:
        picture.paste(strip, (0, top))
        top += strip.height
    return picture
