"""Bytes to an upright, correctly windowed radiograph. No torch."""

from firstread.images.film import MAX_BYTES, MAX_PIXELS, Film, View
from firstread.images.loading import ImageSource, decode, load_film

__all__ = ["MAX_BYTES", "MAX_PIXELS", "Film", "ImageSource", "View", "decode", "load_film"]
