from collections.abc import Iterator

from firstread.core.tables import Row
from firstread.datasets.sources import source_rows
from firstread.datasets.targets import LISTED, RUN_LENGTHS

__all__ = ["LISTED", "RUN_LENGTHS", "labelled_rows"]


def labelled_rows(location: str, images: str | None, columns: dict[str, str], encoding: str) -> Iterator[Row]:
    return source_rows(location, images=images, columns=columns, encoding=encoding)
