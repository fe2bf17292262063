"""Bytes to an upright, correctly windowed radiograph. No torch."""

from firstread.images.film import ADULT_AGE, MAX_BYTES, MAX_PIXELS, Film, View
from firstread.images.loading import ImageSource, decode, load_film

__all__ = ["ADULT_AGE", "MAX_BYTES", "MAX_PIXELS", "Film", "ImageSource", "View", "decode", "load_film"]
