"""A folder of DICOM files, joined by accession number to a table of reports or labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row
from firstread.datasets.sources import by_study
from firstread.datasets.sources.layout import Source, SourceLayout, first_file, in_parallel
from firstread.datasets.sources.own import DETAILS, own_rows

if TYPE_CHECKING:
    from firstread.images.dicom import Tags

# A study's row cannot tell its files apart in these.
_OF_A_FILE = ("view", "series_uid", "instance_uid")


def _files_by_accession(folder: str) -> dict[str, list[dict[str, str]]]:
    from firstread.images.dicom import read_tags

    names = [name for name in storage.list_files(folder) if not re.search(r"(^|/)(\.|DICOMDIR$)", name)]
    locations = [storage.join(folder, name) for name in names]
    studies = defaultdict(list)
    for location, tags in zip(locations, in_parallel(read_tags, locations), strict=True):
        if tags is not None:
            studies[tags.accession_number].append({"image": location} | _details(tags))
    if not studies:
        raise FirstreadError(f"There are no DICOM files below {folder}. Name their folder with --images.")
    return studies


def _details(tags: "Tags") -> dict[str, str]:
    return {name: "" if value is None else str(value) for name, value in tags._asdict().items() if name in DETAILS}


def _rows(source: Source) -> Iterator[Row]:
    """A row for each file of each study. Files with no report follow, numbered on from the table's last row."""
    table = source.table()
    if "report" not in table.columns and "study_id" in table.columns and first_file(source.folder, "pairs.csv"):
        yield from by_study.LAYOUT.rows(source)
        return
    studies = _files_by_accession(source.image_folder)
    joined, number = set(), 0
    for row in own_rows(table, source):
        accession, number = row["accession_number"] or row["accession"], row.number
        row = row.with_cells(image="", study_id=row["study_id"] or accession, patient_id=row["patient_id"])
        if not accession or accession not in studies:
            yield row
            continue
        joined.add(accession)
        for file in studies[accession]:
            yield row.with_cells(**{name: cell for name, cell in file.items() if name in _OF_A_FILE or not row[name]})
    if not joined:
        raise FirstreadError(
            f"No accession number in {source.location} is that of a DICOM file below {source.image_folder}. "
            "A spreadsheet may have dropped their leading zeros."
        )
    if "report" in table.columns:
        orphans = [file for accession, files in studies.items() if accession not in joined for file in files]
        for place, file in enumerate(orphans, number + 1):
            yield Row(file["image"], place, file | {"report": "", "view": ""})


LAYOUTS = (SourceLayout(_rows, ("accession_number",), ("reports.csv",)), SourceLayout(_rows, ("accession",)))
