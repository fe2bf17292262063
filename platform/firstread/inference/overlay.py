"""Heat maps drawn over the image that they came from."""

import io
from collections.abc import Collection
from pathlib import PurePosixPath

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from firstread.core import storage
from firstread.core.records import Call, FindingScore, Reading
from firstread.core.storage import Location
from firstread.images import decode
from firstread.metrics.grounding import enlarge

SIDES = (256, 1024)
"""An overlay has its image's shape, and its size too while the longer side is within these."""
_STRONGEST_TINT = 0.55
_RAMP = Image.frombytes("L", (256, 1), bytes(range(256)))
_PALETTE = ImageOps.colorize(_RAMP, "#7a0177", "#ffe14d", "#f03b20").tobytes()


def draw_overlay(
    picture: Image.Image,
    heat_map: np.ndarray | None = None,
    peak: tuple[float, float] | None = None,
    outline: np.ndarray | None = None,
) -> Image.Image:
    """A colour copy of a picture, with a map's tint, a cross at `peak` (x, y in 0..1) and the edge of a mask."""
    drawn = picture.convert("RGB")
    line = max(1, round(max(drawn.size) / 256))
    if heat_map is not None:
        heat = enlarge(heat_map, *drawn.size)
        heat = (heat - heat.min()) / (np.ptp(heat) or 1)
        colours = Image.fromarray((heat * 255).astype(np.uint8))
        colours.putpalette(_PALETTE)
        drawn.paste(colours, mask=Image.fromarray((heat * _STRONGEST_TINT * 255).astype(np.uint8)))
    if outline is not None:
        region = Image.fromarray(outline).convert("L").resize(drawn.size, Image.Resampling.NEAREST)
        drawn.paste("#2bf0a0", mask=region.filter(ImageFilter.FIND_EDGES))
    if peak is not None:
        x, y, arm = peak[0] * drawn.width, peak[1] * drawn.height, 6 * line
        for colour, width in (("black", 3 * line), ("white", line)):
            for ends in ((x - arm, y, x + arm, y), (x, y - arm, x, y + arm)):
                ImageDraw.Draw(drawn).line(ends, colour, width)
    return drawn


def _write_caption(picture: Image.Image, name: str, score: FindingScore, synthetic: bool) -> None:
    figure = f"{'p' if score.calibrated else 'score'} {score.probability:.2f}"
    notice = "Synthetic model: not for patients" if synthetic else "Research use only"
    size = max(10, max(picture.size) // 36)
    ImageDraw.Draw(picture).multiline_text(
        (size / 2, size / 2),
        f"{name}\n{score.call}, {figure}\n{notice}".replace("_", " "),
        "white",
        ImageFont.load_default(size),
        stroke_width=1 + size // 16,
        stroke_fill="black",
    )


def file_stem(source: Location) -> str:
    """How files made from an image start. Archives reuse names from folder to folder, so it digests the whole path."""
    path = storage.absolute(source).encode(errors="replace").decode()
    return f"{PurePosixPath(path).stem[:80]}-{storage.fingerprint(path)[:8]}"


def write_overlays(source: Location, reading: Reading, folder: Location, also: Collection[str] = ()) -> list[str]:
    """Write one PNG for each finding that is called present or indeterminate, or named in `also`.

    An image with none of these gets its most probable finding. The reading must have been made with heat maps.
    """
    mapped = {name: score for name, score in (reading.findings or {}).items() if score.heat_map}
    if not mapped or not reading.size:
        return []
    names = [name for name, score in mapped.items() if score.call in (Call.PRESENT, Call.INDETERMINATE) or name in also]
    names = names or [max(mapped, key=lambda name: (mapped[name].calibrated, mapped[name].probability))]

    width, height = reading.size
    side = int(np.clip(max(width, height), *SIDES))
    picture = ImageOps.contain(Image.fromarray(decode(source).pixels), (side, side))
    written = []
    for name in names:
        score = mapped[name]
        peak = ((score.peak[0] + 0.5) / width, (score.peak[1] + 0.5) / height)
        overlay = draw_overlay(picture, np.array(score.heat_map), peak)
        _write_caption(overlay, name, score, reading.synthetic)
        overlay.save(encoded := io.BytesIO(), "PNG", compress_level=1)
        written.append(storage.join(folder, f"{file_stem(source)}.{name}.png"))
        storage.write_bytes(written[-1], encoded.getvalue())
    return written
