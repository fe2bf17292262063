from firstread.models.encoders.text import TextEncoder  # noqa: F401
