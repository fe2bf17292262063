"""Archives of images and reports as they are distributed. Each adapter yields rows of the pairs table."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar
from xml.etree import ElementTree

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.tables import Row, Table
from firstread.datasets.files import ImageFolder, locate
from firstread.images import View
from firstread.settings.data import DataSettings

_KNOWN_COLUMNS = ("image", "report", "patient_id", "study_id", "view", "split", "accession_number", "path_to_image")
_MIMIC_METADATA = "mimic-cxr-2.0.0-metadata.csv"
_TABLE_NAMES = ("pairs.csv", _MIMIC_METADATA, f"{_MIMIC_METADATA}.gz", "df_chexpert_plus_240401.csv", "reports.csv")
_OPENI_IMAGE_FOLDERS = ("NLMCXR_png", "images")
_READERS = 16

Read = TypeVar("Read")


def archive_rows(dataset: str, settings: DataSettings) -> Iterator[Row]:
    """One row an image, whose `image` is absolute. The layout is told from the files and their columns."""
    location = storage.absolute(dataset)
    images = storage.absolute(settings.images) if settings.images else None
    if storage.is_folder(location):
        tables = [table for name in _TABLE_NAMES if storage.exists(table := storage.join(location, name))]
        if not tables:
            return _openi(location, images)
        location = tables[0]

    def table_with(*required: str) -> Table:
        optional = (*_KNOWN_COLUMNS, "view_position")
        return Table(location, required, optional=optional, columns=settings.columns, encoding=settings.encoding)

    columns, images = set(table_with().columns), images or storage.parent(location)
    if "image" not in columns:
        if {"dicom_id", "subject_id", "study_id", "view_position"} <= columns:
            return _mimic(table_with(), images, settings.encoding)
        if {"path_to_image", "deid_patient_id"} <= columns:
            return _chexpert_plus(table_with("report"), images)
        if columns & {"accession_number", "accession"}:
            return _dicom_folder(table_with("report"), images)
    return (_with(row, image=locate(images, row["image"])) for row in table_with("image", "report"))


def _with(row: Row, **cells: str) -> Row:
    return replace(row, cells=row.cells | cells)


def _openi(folder: str, images: str | None) -> Iterator[Row]:
    """One XML file a study, and one study a patient. Rows count the images, in the order of the files' names."""
    names = [name for name in storage.list_files(folder) if re.search(r"(^|/)[^./][^/]*\.xml$", name)]
    if not names:
        raise FirstreadError(
            f"{folder} holds no {', '.join(_TABLE_NAMES)} or Open-i XML files. Give the table itself as the dataset."
        )
    nearby = [storage.join(base, name) for base in (folder, storage.parent(folder)) for name in _OPENI_IMAGE_FOLDERS]
    files = ImageFolder(images or next(filter(storage.is_folder, nearby), folder))
    number = 0
    for name in names:
        source = storage.join(folder, name)
        try:
            root = ElementTree.fromstring(storage.read_bytes(source))
        except ElementTree.ParseError as error:
            raise FirstreadError(f"{source} is not whole XML: {error}.") from None
        if (identifier := root.find("uId")) is None:
            raise FirstreadError(f"{source} is not an Open-i report: it has no uId.")
        study = identifier.get("id", name)
        sections = [f"{part.get('Label')}: {part.text or ''}".strip() for part in root.iter("AbstractText")]
        for image in [image.get("id", "") for image in root.iter("parentImage")] or [""]:
            number += 1
            # Some copies of the collection drop the series number from the few names that have one.
            found = files.find(image, re.sub(r"_\d+_IM", "_IM", image))
            cells = {"image": found, "report": "\n".join(sections), "patient_id": study, "study_id": study}
            yield Row(source, number, cells)


def _mimic(metadata: Table, images: str, encoding: str) -> Iterator[Row]:
    folder = storage.parent(metadata.location)
    candidates = [storage.join(folder, f"mimic-cxr-2.0.0-split.csv{suffix}") for suffix in ("", ".gz")]
    split_table = next(filter(storage.exists, candidates), None)
    splits = {row["dicom_id"]: row["split"] for row in Table(split_table, ["dicom_id", "split"])} if split_table else {}

    def study_of(row: Row) -> str:
        return f"files/p{row['subject_id'][:2]}/p{row['subject_id']}/s{row['study_id']}"

    studies = list(dict.fromkeys(map(study_of, metadata)))
    reports = dict(zip(studies, _mimic_reports(folder, [f"{study}.txt" for study in studies]), strict=True))
    for row in metadata:
        view = row["view_position"] or row["viewcodesequence_codemeaning"]
        cells = {
            "image": locate(images, f"{study_of(row)}/{row['dicom_id']}.jpg"),
            "report": reports[study_of(row)].decode(encoding, errors="replace"),
            "patient_id": row["subject_id"],
            "study_id": row["study_id"],
            "view": view,
            "split": splits.get(row["dicom_id"], ""),
            "date": row["studydate"],
        }
        yield replace(row, cells=cells)


def _mimic_reports(folder: str, names: list[str]) -> Iterator[bytes]:
    """Each report, from MIMIC-CXR's zip file or from wherever that was unpacked. A lost one is empty."""
    for root in (folder, storage.join(folder, "mimic-cxr-reports")):
        paths = [storage.join(root, name) for name in names]
        # A partial download has only some of the folders p10 to p19.
        if any(_in_parallel(storage.exists, paths[:: len(paths) // 200 + 1])):
            return _in_parallel(lambda path: storage.read_bytes(path) if storage.exists(path) else b"", paths)
    packed = storage.join(folder, "mimic-cxr-reports.zip")
    if not storage.exists(packed):
        raise FirstreadError(f"MIMIC-CXR-JPG has no reports of its own. Put mimic-cxr-reports.zip in {folder}.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(storage.read_bytes(packed)))
    except zipfile.BadZipFile:
        raise FirstreadError(f"{packed} is not a whole zip file.") from None
    held = set(archive.namelist())
    return (archive.read(name) if name in held else b"" for name in names)


def chexpert_study(path: str) -> dict[str, str]:
    """The patient and study that a path such as train/patient00001/study1/view1_frontal.jpg spells."""
    found = re.search(r"(patient\d+)/study\d+", path)
    return {"patient_id": found[1], "study_id": found[0]} if found else {}


def chexpert_view(row: Row) -> str:
    return row["ap_pa"] if View.parse(row["ap_pa"]) is not View.UNKNOWN else row["frontal_lateral"]


def _chexpert_plus(table: Table, images: str) -> Iterator[Row]:
    files = ImageFolder(images, depth=3)
    for row in table:
        cells = {name: row[name] for name in ("report", "split", "age", "sex", "race")}
        cells |= chexpert_study(row["path_to_image"]) | {"patient_id": row["deid_patient_id"]}
        yield replace(row, cells=cells | {"image": files.find(row["path_to_image"]), "view": chexpert_view(row)})


def _dicom_folder(reports: Table, folder: str) -> Iterator[Row]:
    """A row for each file of each report. Files with no report follow, numbered on from the table's last row."""
    from firstread.images.dicom import read_tags

    names = [name for name in storage.list_files(folder) if not re.search(r"(^|/)(\.|DICOMDIR$)", name)]
    locations = [storage.join(folder, name) for name in names]
    studies = defaultdict(list)
    for location, tags in zip(locations, _in_parallel(read_tags, locations), strict=True):
        if tags is not None:
            studies[tags.accession_number].append((location, tags))
    if not studies:
        raise FirstreadError(f"There are no DICOM files below {folder}. Name their folder with --images.")
    joined, number = set(), 0
    for row in reports:
        accession, number = row["accession_number"] or row["accession"], row.number
        row = _with(row, image="", study_id=row["study_id"] or accession, patient_id=row["patient_id"])
        if not accession or accession not in studies:
            yield row
            continue
        joined.add(accession)
        for location, tags in studies[accession]:
            yield _with(row, image=location, patient_id=row["patient_id"] or tags.patient_id, view=tags.view)
    if not joined:
        raise FirstreadError(
            f"No accession number in {reports.location} is that of a DICOM file below {folder}. "
            "A spreadsheet may have dropped their leading zeros."
        )
    orphans = [file for accession, files in studies.items() if accession not in joined for file in files]
    for place, (location, tags) in enumerate(orphans, number + 1):
        yield Row(location, place, {"image": location, "report": "", "patient_id": tags.patient_id})


def _in_parallel(read: Callable[[str], Read], names: list[str]) -> Iterator[Read]:
    """Many small reads, which on S3 or a network disk mostly wait."""
    with ThreadPoolExecutor(_READERS) as pool:
        for start in range(0, len(names), 1024):
            yield from pool.map(read, names[start : start + 1024])
