"""Our own table: a row for each image, box or mask, with its path in `image`."""

from collections.abc import Iterator

from firstread.core.tables import Row, Table
from firstread.datasets.files import locate
from firstread.datasets.sources.layout import Source, SourceLayout

DETAILS = (
    *("patient_id", "study_id", "view", "split", "age", "sex", "date", "site"),
    *("accession_number", "study_uid", "series_uid", "instance_uid"),
)
"""What a row may say of its image, apart from what the image shows."""

# As DICOM, and so most exports, call them, without spaces or underscores.
_SYNONYMS = {
    "patientage": "age",
    "patientsex": "sex",
    "patientgender": "sex",
    "gender": "sex",
    "studydate": "date",
    "accession": "accession_number",
    "studyinstanceuid": "study_uid",
    "seriesinstanceuid": "series_uid",
    "sopinstanceuid": "instance_uid",
}
COLUMNS = ("image", "report", "mask", *DETAILS)


def own_rows(table: Table, source: Source) -> Iterator[Row]:
    """A user's rows with their details under our names, and their masks' paths made absolute."""
    meant = {theirs: _SYNONYMS.get(theirs.replace("_", "")) for theirs in table.columns}
    synonyms = {ours: theirs for theirs, ours in meant.items() if ours and ours not in table.columns}
    for row in table:
        cells = {ours: row[theirs] for ours, theirs in synonyms.items()}
        # Beside reports, a `mask` that names no file says whether the patient wore one.
        if row["mask"] and ("." in row["mask"] or "report" not in row.cells):
            cells["mask"] = locate(source.folder, row["mask"])
        yield row.with_cells(**cells) if cells else row


def _rows(source: Source) -> Iterator[Row]:
    rows, folder = own_rows(source.table("image"), source), source.image_folder
    return (row.with_cells(image=locate(folder, row["image"])) for row in rows)


LAYOUT = SourceLayout(_rows, ("image",), ("pairs.csv",))
