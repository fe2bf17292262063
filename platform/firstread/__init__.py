"""Labels, located findings and draft reports from chest X-rays. For research use only."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firstread.core.errors import FirstreadError
    from firstread.export.frames import to_arrow, to_pandas
    from firstread.inference.reader import Reader
    from firstread.reports import label

__version__ = "0.3.0"
__all__ = ["FirstreadError", "Reader", "label", "to_arrow", "to_pandas"]

_HOMES = {
    "FirstreadError": "core.errors",
    "Reader": "inference.reader",
    "label": "reports",
    "to_arrow": "export.frames",
    "to_pandas": "export.frames",
}


def __getattr__(name: str) -> Any:
    # On first use, so that labelling never pays for torch.
    if name not in _HOMES:
        raise AttributeError(f"module 'firstread' has no attribute {name!r}")
    return getattr(import_module(f"firstread.{_HOMES[name]}"), name)
