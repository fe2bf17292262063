"""What every kind of table or archive is given, and what it says about itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from firstread.core import storage
from firstread.core.tables import Row, Table

_READERS = 16

Result = TypeVar("Result")


@dataclass(frozen=True)
class Source:
    """A table or a folder, with what the user said of it."""

    location: str
    images: str | None
    """The folder that --images names."""
    columns: Mapping[str, str]
    encoding: str
    known: Sequence[str]
    """The columns that are looked for, by which a header is told from a title."""

    @property
    def folder(self) -> str:
        return storage.parent(self.location)

    @property
    def image_folder(self) -> str:
        return self.images or self.folder

    def table(self, *required: str) -> Table:
        return Table(self.location, required, optional=self.known, columns=self.columns, encoding=self.encoding)


@dataclass(frozen=True)
class SourceLayout:
    rows: Callable[[Source], Iterator[Row]]
    """One row for each image, box or mask, whose `image` is absolute."""
    columns: tuple[str, ...] = ()
    """The columns that tell its table."""
    file_names: tuple[str, ...] = ()
    """What its table is called, by which it is found when its folder is given."""
    holds: Callable[[str], bool] | None = None
    """For an archive with no table: whether a folder is one."""


def first_file(folder: str, *names: str) -> str | None:
    return next(filter(storage.exists, (storage.join(folder, name) for name in names)), None)


def in_parallel(read: Callable[[str], Result], names: list[str]) -> Iterator[Result]:
    """Many small reads, which on S3 or a network disk mostly wait."""
    with ThreadPoolExecutor(_READERS) as pool:
        for start in range(0, len(names), 1024):
            yield from pool.map(read, names[start : start + 1024])
