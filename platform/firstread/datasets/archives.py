from collections.abc import Iterator

from firstread.core.tables import Row, Table
from firstread.datasets.sources import source_rows
from firstread.settings.data import DataSettings


def archive_rows(dataset: str, settings: DataSettings) -> Iterator[Row]:
    for row in source_rows(dataset, images=settings.images, columns=settings.columns, encoding=settings.encoding):
        if "report" not in row.cells:
            Table(row.source, ["report"], encoding=settings.encoding)
        yield row
