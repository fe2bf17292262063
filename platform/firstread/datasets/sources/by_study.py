"""Labels or reports of whole studies, whose images the pairs.csv or the Open-i XML files beside them name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from firstread.core.tables import Row
from firstread.datasets.sources import openi, own
from firstread.datasets.sources.layout import Source, SourceLayout, first_file


def with_images(rows: Iterable[Row], films: Iterable[Row]) -> Iterator[Row]:
    """Each row once for each image of its study, with the details that it lacks."""
    studies = defaultdict(list)
    for film in films:
        studies[film["study_id"]].append({name: film[name] for name in ("image", *own.DETAILS) if name in film.cells})
    studies.pop("", None)
    for row in rows:
        for details in studies.get(row["study_id"], [{"image": ""}]):
            yield row.with_cells(**{name: cell for name, cell in details.items() if not row[name]})


def _rows(source: Source) -> Iterator[Row]:
    if pairs := first_file(source.folder, *own.LAYOUT.file_names):
        films = own.LAYOUT.rows(replace(source, location=pairs, columns={}))
    elif openi.holds_reports(source.folder):
        films = openi.LAYOUT.rows(replace(source, location=source.folder))
    else:
        return own.LAYOUT.rows(source)
    return with_images(own.own_rows(source.table(), source), films)


LAYOUT = SourceLayout(_rows, ("study_id",))
