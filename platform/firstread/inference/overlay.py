"""Heat maps drawn over the image that they came from."""

import io
import textwrap
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from firstread.core import storage
from firstread.core.records import Call, FindingScore, Reading
from firstread.core.storage import Location
from firstread.images.loading import picture_of
from firstread.metrics.grounding import enlarge

SIDES = (256, 1024)
"""An overlay has its image's shape, and its size too while the longer side is within these."""
NOTHING_DRAWN = "none"
"""In place of a finding's name, in the file of an image that has none to show."""
_RAMP = Image.frombytes("L", (256, 1), bytes(range(256)))
_HOT = ImageOps.colorize(_RAMP, "#7a0177", "#ffe14d", "#f03b20").tobytes(), 0.55
_COOL = ImageOps.colorize(_RAMP, "#0b2a8a", "#35c3ff", "#1670e8").tobytes(), 0.45
_TINTS = {Call.PRESENT: _HOT, Call.INDETERMINATE: _COOL, Call.NOT_ASSESSED: _COOL}
"""A palette and its strongest opacity. Every map has a maximum somewhere, so an absent finding gets no tint."""


def draw_overlay(
    picture: Image.Image,
    heat_map: np.ndarray | None = None,
    peak: tuple[float, float] | None = None,
    outline: np.ndarray | None = None,
    *,
    call: Call = Call.PRESENT,
) -> Image.Image:
    """A colour copy of a picture, with a map's tint, a cross at `peak` (x, y in 0..1) and the edge of a mask."""
    drawn = picture.convert("RGB")
    line = max(1, round(max(drawn.size) / 256))
    if heat_map is not None and call in _TINTS:
        palette, opacity = _TINTS[call]
        heat = enlarge(heat_map, *drawn.size)
        heat = (heat - heat.min()) / (np.ptp(heat) or 1)
        colours = Image.fromarray((heat * 255).astype(np.uint8))
        colours.putpalette(palette)
        drawn.paste(colours, mask=Image.fromarray((heat * opacity * 255).astype(np.uint8)))
    if outline is not None:
        region = Image.fromarray(outline).convert("L").resize(drawn.size, Image.Resampling.NEAREST)
        drawn.paste("#2bf0a0", mask=region.filter(ImageFilter.FIND_EDGES).filter(ImageFilter.MaxFilter(3)))
    if peak is not None:
        x, y, arm = peak[0] * drawn.width, peak[1] * drawn.height, 6 * line
        for colour, width in (("black", 3 * line), ("white", line)):
            for ends in ((x - arm, y, x + arm, y), (x, y - arm, x, y + arm)):
                ImageDraw.Draw(drawn).line(ends, colour, width)
    return drawn


def _with_caption(picture: Image.Image, lines: Sequence[str], synthetic: bool) -> Image.Image:
    """The caption goes in a strip below, where it hides no anatomy and moves no pixel."""
    size = max(11, picture.width // 36)
    notice = "Synthetic model: not for patients" if synthetic else "Research use only"
    wrapped = (
        textwrap.fill(line.replace("_", " "), max(8, int(1.7 * picture.width / size))) for line in (*lines, notice)
    )
    text, font, corner = "\n".join(wrapped), ImageFont.load_default(size), (size / 2, picture.height + size / 3)
    bottom = ImageDraw.Draw(picture).multiline_textbbox(corner, text, font)[3]
    captioned = picture.crop((0, 0, picture.width, round(bottom + size / 2)))
    ImageDraw.Draw(captioned).multiline_text(corner, text, "#e6ecf2", font)
    return captioned


def _worth_drawing(reading: Reading, name: str, score: FindingScore) -> bool:
    """Most findings are indeterminate on some films. Where the model makes suggestions, it has said which matter."""
    if score.call is Call.INDETERMINATE and reading.suggestions is not None:
        return any(suggestion.finding == name for suggestion in reading.suggestions)
    return score.call in (Call.PRESENT, Call.INDETERMINATE)


def file_stem(source: Location) -> str:
    """How files made from an image start. Archives reuse names from folder to folder, so it digests the whole path."""
    path = storage.absolute(source).encode(errors="replace").decode()
    return f"{PurePosixPath(path).stem[:80]}-{storage.fingerprint(path)[:8]}"


def captioned_overlays(
    picture: Image.Image, reading: Reading, also: Collection[str] = ()
) -> Iterator[tuple[str, Image.Image]]:
    """One for each finding that is called present, is worth a look, or is named in `also`: the present ones first.

    An image with none of these is given once without a tint. The reading must have been made with heat maps.
    """
    scores, (width, height) = (reading.findings or {}).items(), reading.size or picture.size
    drawn = [(name, score) for name, score in scores if name in also or _worth_drawing(reading, name, score)]
    for name, score in sorted(drawn, key=lambda item: (item[1].call is not Call.PRESENT, -item[1].probability)):
        peak = ((score.peak[0] + 0.5) / width, (score.peak[1] + 0.5) / height)
        overlay = draw_overlay(picture, np.array(score.heat_map) if score.heat_map else None, peak, call=score.call)
        figure = f"{'probability' if score.calibrated else 'score'} {score.probability:.2f}"
        yield name, _with_caption(overlay, [name, f"{score.call}, {figure}"], reading.synthetic)
    if not drawn:
        nothing = "No finding is called or suggested.", "That does not rule one out."
        yield NOTHING_DRAWN, _with_caption(draw_overlay(picture), nothing, reading.synthetic)


def write_overlays(source: Location, reading: Reading, folder: Location, also: Collection[str] = ()) -> list[str]:
    """Write each of `captioned_overlays` as a PNG."""
    if not reading.size or not any(score.heat_map for score in (reading.findings or {}).values()):
        return []
    side = int(np.clip(max(reading.size), *SIDES))
    picture = ImageOps.contain(picture_of(source, side), (side, side))
    written = []
    for name, overlay in captioned_overlays(picture, reading, also):
        overlay.save(encoded := io.BytesIO(), "PNG", compress_level=1)
        written.append(storage.join(folder, f"{file_stem(source)}.{name}.png"))
        storage.write_bytes(written[-1], encoded.getvalue())
    return written
