"""Range checks for settings."""

from firstread.core.errors import FirstreadError


def check_bounds(settings: object, section: str, **bounds: tuple[float, float]) -> None:
    """Both ends are allowed. A setting left at None is not checked."""
    for name, (least, most) in bounds.items():
        value = getattr(settings, name)
        if value is not None and not least <= value <= most:
            raise FirstreadError(f"{section}.{name} is {value}; it must be from {least:g} to {most:g}.")
