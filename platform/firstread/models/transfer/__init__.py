"""The networks of fine-tuning: a classifier or a segmenter around a pretrained backbone."""

from firstread.models.transfer.transferred import Transferred

__all__ = ["Transferred"]
