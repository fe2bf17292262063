"""Loads a model folder of any kind."""

from firstread.core.storage import Location
from firstread.inference.base import BaseReader
from firstread.inference.folder import read_manifest


def load_model(location: Location) -> BaseReader:
    """A Reader, a Classifier or a Segmenter, as the folder's manifest says."""
    if read_manifest(location).kind == "reader":
        from firstread.inference.reader import Reader

        return Reader.load(location)
    from firstread.inference.finetuned import FinetunedReader

    return FinetunedReader.load(location)
