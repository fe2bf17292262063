from firstread.models.ffl import FineHead, Pyramids  # noqa: F401
