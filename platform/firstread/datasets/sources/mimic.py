"""MIMIC-CXR-JPG: its metadata table with MIMIC-CXR's reports, or one of its tables of labels."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row, Table
from firstread.datasets.files import locate
from firstread.datasets.sources.by_study import with_images
from firstread.datasets.sources.chexpert import label_cells
from firstread.datasets.sources.layout import Source, SourceLayout, first_file, in_parallel


def _names(table: str) -> tuple[str, str]:
    return f"mimic-cxr-2.0.0-{table}.csv", f"mimic-cxr-2.0.0-{table}.csv.gz"


def _study_path(row: Row) -> str:
    return f"files/p{row['patient_id'][:2]}/p{row['patient_id']}/s{row['study_id']}"


def _films(metadata: Source) -> Iterator[Row]:
    split_table = first_file(metadata.folder, *_names("split"))
    splits = {row["dicom_id"]: row["split"] for row in Table(split_table, ["dicom_id", "split"])} if split_table else {}
    images = metadata.image_folder
    for row in metadata.table():
        cells = {
            "patient_id": row["subject_id"],
            "study_id": row["study_id"],
            "view": row["view_position"] or row["viewcodesequence_codemeaning"],
            "split": splits.get(row["dicom_id"], ""),
            "date": row["studydate"],
        }
        film = replace(row, cells=cells)
        yield film.with_cells(image=locate(images, f"{_study_path(film)}/{row['dicom_id']}.jpg"))


def _with_reports(source: Source) -> Iterator[Row]:
    films = list(_films(source))
    studies = list(dict.fromkeys(map(_study_path, films)))
    reports = dict(zip(studies, _reports(source.folder, [f"{study}.txt" for study in studies]), strict=True))
    for film in films:
        yield film.with_cells(report=reports[_study_path(film)].decode(source.encoding, errors="replace"))


def _reports(folder: str, names: list[str]) -> Iterator[bytes]:
    """Each report, from MIMIC-CXR's zip file or from wherever that was unpacked. A lost one is empty."""
    for root in (folder, storage.join(folder, "mimic-cxr-reports")):
        paths = [storage.join(root, name) for name in names]
        # A partial download has only some of the folders p10 to p19.
        if any(in_parallel(storage.exists, paths[:: len(paths) // 200 + 1])):
            return in_parallel(lambda path: storage.read_bytes(path) if storage.exists(path) else b"", paths)
    if not (packed := first_file(folder, "mimic-cxr-reports.zip")):
        raise FirstreadError(
            f"MIMIC-CXR-JPG has no reports of its own. Put mimic-cxr-reports.zip in {folder}, "
            f"or give its labels, {_names('chexpert')[1]}, as the dataset."
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(storage.read_bytes(packed)))
    except zipfile.BadZipFile:
        raise FirstreadError(f"{packed} is not a complete zip file.") from None
    held = set(archive.namelist())
    return (archive.read(name) if name in held else b"" for name in names)


def _with_labels(source: Source) -> Iterator[Row]:
    if not (metadata := first_file(source.folder, *_names("metadata"))):
        raise FirstreadError(f"{source.location} names no images. Put {_names('metadata')[1]} beside it.")
    rows = (replace(row, cells=label_cells(row) | {"study_id": row["study_id"]}) for row in source.table())
    return with_images(rows, _films(replace(source, location=metadata, columns={}, known=REPORTS.columns)))


REPORTS = SourceLayout(_with_reports, ("dicom_id", "subject_id", "study_id", "view_position"), _names("metadata"))
LABELS = SourceLayout(_with_labels, ("subject_id", "study_id", "no_finding"))
