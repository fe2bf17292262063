"""Loads a model folder of any kind."""

from typing import TYPE_CHECKING

from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.drafting import NormalTemplate
from firstread.inference.folder import read_manifest

if TYPE_CHECKING:
    from firstread.inference.base import BaseReader


def template_for(model: Location, template: Location | NormalTemplate | None) -> NormalTemplate | None:
    """The template, read and checked without loading the model."""
    if template is not None and (kind := read_manifest(model).kind) != "reader":
        raise FirstreadError(f"A template needs a model from `firstread run`; {model} is a {kind}, and drafts nothing.")
    return template if template is None or isinstance(template, NormalTemplate) else NormalTemplate.load(template)


def load_model(
    location: Location, *, template: Location | NormalTemplate | None = None, allow_children: bool = False
) -> "BaseReader":
    """Load any model folder, including a fine-tuned one. The result has the `read` and `stream` of a `Reader`."""
    template = template_for(location, template)
    if read_manifest(location).kind == "reader":
        from firstread.inference.reader import Reader

        return Reader.load(location, template=template, allow_children=allow_children)
    from firstread.inference.finetuned import FinetunedReader

    return FinetunedReader.load(location, allow_children=allow_children)
