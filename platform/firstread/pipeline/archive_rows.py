"""What `batch predict` reads, as rows: the images of a folder, a table or a DICOMweb server, or their studies."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

from firstread.core.dicomweb import DicomWeb, first_value
from firstread.core.errors import FirstreadError
from firstread.core.progress import progress_bar, say
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.datasets.files import stamps
from firstread.datasets.sources import source_rows
from firstread.images import View
from firstread.images.tags import RADIOGRAPHY, RESULT_SERIES
from firstread.inference.gathering import gather_studies

Rows = list[dict[str, Any]]
_KEYS = ("study_id", "patient_id", "accession_number", "site", "date", "device")
_OF_REGIONS = frozenset({"x", "mask"})
_STUDY, _SERIES, _INSTANCE = "0020000D", "0020000E", "00080018"
_MODALITY, _SERIES_DESCRIPTION, _STUDY_DATE = "00080060", "0008103E", "00080020"


def folder_rows(paths: list[str], by_study: bool) -> Rows:
    rows = _stamped([{"image": path} for path in paths])
    return _studies(rows, [None] * len(rows), set()) if by_study else rows


def table_rows(table: str, columns: dict[str, str], encoding: str, by_study: bool) -> Rows:
    """With the table's keys. A study is the rows with one `study_id`, or else the files whose tags share a study."""
    rows, listed, laterals = [], set(), set()
    for row in source_rows(table, columns=columns, encoding=encoding):
        # A table of boxes or masks has a row for each of them, and its image is read once.
        if row["image"] not in listed or not (by_study or _OF_REGIONS & row.cells.keys()):
            rows.append({"row": row.number, "image": row["image"], **{k: row[k] for k in _KEYS if k in row.cells}})
        if row["image"]:
            listed.add(row["image"])
        if View.parse(row["view"]) is View.LATERAL:
            laterals.add(row["image"])
    blank = {key: "" for key in _KEYS if any(key in row for row in rows)}
    rows = _stamped([{"row": 0, "image": ""} | blank | row for row in rows])
    if all(row["stamp"] == "None" for row in rows):
        raise FirstreadError(f"None of the images of {table} exists. Paths are absolute, or relative to the table.")
    if not by_study:
        return rows
    keys = [(row["study_id"], row.get("patient_id"), row.get("site")) if row.get("study_id") else None for row in rows]
    return _studies(rows, keys, laterals)


def _stamped(rows: Rows) -> Rows:
    """The stamp changes with the file, and so has its part made again."""
    found = stamps(row["image"] for row in rows)
    return [row | {"stamp": str(found.get(row["image"]))} for row in rows]


def _studies(rows: Rows, keys: list[Any], laterals: set[str]) -> Rows:
    keyed: dict[Hashable, list[int]] = defaultdict(list)
    for place, key in enumerate(keys):
        keyed[key].append(place)
    unkeyed = keyed.pop(None, [])
    by_tags = [[unkeyed[each] for each in study] for study in gather_studies([rows[p]["image"] for p in unkeyed])]
    return [_study([rows[place] for place in study], laterals) for study in sorted([*keyed.values(), *by_tags])]


def _study(rows: Rows, laterals: set[str]) -> dict[str, Any]:
    images = [row["image"] for row in rows]
    joined = {"images": images, "laterals": [image in laterals for image in images]}
    return (
        {k: cell for k, cell in rows[0].items() if k != "image"} | joined | {"stamp": str([r["stamp"] for r in rows])}
    )


def server_rows(server: DicomWeb, by_study: bool) -> Rows:
    """The radiographs of the studies that match the URL's query, oldest first, so that new studies make new parts."""
    studies = server.search("studies", _STUDY, server.query)
    studies.sort(key=lambda study: (first_value(study, _STUDY_DATE), first_value(study, _STUDY)))
    uids = [first_value(study, _STUDY) for study in studies]
    rows: Rows = []
    without = 0
    with progress_bar("Listing", len(uids), "studies") as bar:
        for urls in mapped_ahead(lambda uid: sorted(_radiographs(server, uid)), uids, loading_threads()):
            images = [{"image": url, "stamp": ""} for url in urls]
            rows += [_study(images, set())] if by_study and images else images
            without += not images
            bar.update()
    if not rows:
        raise FirstreadError(f"The DICOMweb server at {server.root} has no radiograph that matches.")
    if without:
        say(f"{without:,} of {len(uids):,} studies hold no radiograph, and are left out.")
    return rows


def _radiographs(server: DicomWeb, study: str) -> Iterator[str]:
    query = {"includefield": [_MODALITY, _SERIES_DESCRIPTION]}
    for match in server.search(f"studies/{study}/instances", _INSTANCE, query):
        ours = first_value(match, _SERIES_DESCRIPTION).endswith(RESULT_SERIES)
        if first_value(match, _MODALITY).upper() in RADIOGRAPHY and not ours:
            series, instance = first_value(match, _SERIES), first_value(match, _INSTANCE)
            yield f"{server.root}/studies/{study}/series/{series}/instances/{instance}"
