"""Phantoms as a hospital would hand them over: DICOM files, and tables that name studies by accession number."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset, uid

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets.phantoms import BOX_COLUMNS, FINDINGS, PhantomStudy, draw_studies
from firstread.datasets.splits import SplitRule
from firstread.settings.data import DataSettings

UNREPORTED = 12
_FIRST_DAY = date(2024, 1, 1)
_HEADERS = {
    "reports.csv": ("Accession Number", "Indication", "Findings", "Impression"),
    "labels.csv": ("accession_number", "split", *FINDINGS),
    "boxes.csv": ("accession_number", *BOX_COLUMNS),
}


def write_phantom_export(out: Location, patients: int, seed: int) -> int:
    """Write dicom/, unreported/ and the tables into a new folder. Returns the number of studies with a report.

    Each seed is a hospital with patients of its own.
    """
    if storage.exists(out) and (not storage.is_folder(out) or storage.list_files(out)):
        raise FirstreadError(f"{out} exists and is not an empty folder. Choose another --out.")
    storage.require_writable(out)
    # The splits that a run draws for reports.csv, so that the true labels score it on its own test patients.
    splits = SplitRule.by_share(DataSettings())
    tables: dict[str, list[list[Any]]] = {name: [] for name in _HEADERS}
    with storage.new_folder(out, marker="reports.csv") as folder:
        for study in draw_studies(range(patients), seed):
            film = _as_dicom(study, seed)
            _save(film, folder / "dicom" / f"{film.AccessionNumber}.dcm")
            sections = [line.partition(": ")[2] for line in study.report.splitlines()]
            tables["reports.csv"].append([film.AccessionNumber, *sections])
            tables["labels.csv"].append([film.AccessionNumber, splits.draw(film.PatientID), *study.labels])
            tables["boxes.csv"] += [[film.AccessionNumber, *box] for box in study.boxes]
        # Numbered from far on, so that they are the same films however many patients have reports.
        unreported = (study for study in draw_studies(range(10**6, 10**6 + UNREPORTED), seed) if study.visit == 1)
        for number, study in enumerate(unreported, 1):
            _save(_as_dicom(study, seed), folder / "unreported" / f"{number:02d}.dcm")
        for name, rows in tables.items():
            write_csv(folder / name, [*_HEADERS[name], "synthetic"], ([*row, 1] for row in rows))
    return len(tables["reports.csv"])


def _save(film: Dataset, file: Path) -> None:
    file.parent.mkdir(exist_ok=True)
    film.save_as(file, enforce_file_format=True)


def _as_dicom(study: PhantomStudy, seed: int) -> Dataset:
    person = np.random.default_rng([seed, study.patient, 1])
    accession = f"A{seed}-{study.patient}-{study.visit}"
    day = _FIRST_DAY + timedelta(days=int(person.integers(330)) + 30 * (study.visit - 1))
    tags = {
        "SOPClassUID": uid.ComputedRadiographyImageStorage,
        "ImageType": ["DERIVED", "SECONDARY"],
        "ImageComments": "A synthetic phantom, not a patient.",
        "Modality": "CR",
        "Manufacturer": "firstread",
        "ManufacturerModelName": "phantom",
        "BodyPartExamined": "CHEST",
        "ViewPosition": "PA",
        "PatientOrientation": ["L", "F"],
        "PatientName": f"Phantom^{study.patient}",
        "PatientID": f"P{seed}-{study.patient}",
        "PatientSex": "FM"[person.integers(2)],
        "PatientAge": f"{person.integers(20, 90):03d}Y",
        "AccessionNumber": accession,
        "StudyID": str(study.visit),
        "StudyDate": day.strftime("%Y%m%d"),
        "StudyTime": "120000",
        "SeriesNumber": 1,
        "InstanceNumber": 1,
        # The standard wants these present, even if empty.
        "PatientBirthDate": "",
        "ReferringPhysicianName": "",
    }
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        tags[keyword] = uid.generate_uid(entropy_srcs=["firstread phantom", accession, keyword])
    film = Dataset()
    for keyword, value in tags.items():
        setattr(film, keyword, value)
    film.set_pixel_data(study.pixels, "MONOCHROME2", 8, generate_instance_uid=False)
    return film
