"""DICOM studies of phantoms, and readings that need no model."""

import numpy as np
from tests.images.files import dicom, dicom_file, phantom

from firstread.core.records import Call, FindingScore, Reading
from firstread.images.loading import TAGGED_LATERAL
from firstread.images.tags import Tags

NAME, PATIENT, BORN = "Müller^Zebedee", "PAT-4471", "19510203"


def study_uid(study):
    return f"1.2.826.0.1.3680043.8.498.7.{study}"


def film(study, number=1, pixels=None, **tags):
    """One image of a study, as a dataset."""
    usual = {
        "SpecificCharacterSet": "ISO_IR 100",
        "PatientName": NAME,
        "PatientID": PATIENT,
        "PatientBirthDate": BORN,
        "PatientSex": "M",
        "StudyDate": "20240506",
        "StudyTime": "070809",
        "StudyID": "1",
        "AccessionNumber": f"ACC{study:05d}",
        "StudyInstanceUID": study_uid(study),
        "SeriesInstanceUID": f"{study_uid(study)}.{number}",
        "SOPInstanceUID": f"{study_uid(study)}.{number}.1",
        "ViewPosition": "PA",
    }
    dataset = dicom(phantom(study) if pixels is None else pixels, **(usual | tags))
    dataset.file_meta.MediaStorageSOPInstanceUID = dataset.SOPInstanceUID
    return dataset


def lateral(study, number=2, **tags):
    return film(study, number, ViewPosition="LL", **tags)


def saved(folder, *datasets):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{dataset.SOPInstanceUID}.dcm" for dataset in datasets]
    for path, dataset in zip(paths, datasets, strict=True):
        path.write_bytes(dicom_file(dataset))
    return paths


def reading_of(dataset, urgency=None, **calls):
    """What a model might say of a film. `calls` gives findings their probabilities."""
    ids = Tags.of(dataset).ids
    if dataset.ViewPosition == "LL":
        return Reading(ids.instance_uid, "refused", TAGGED_LATERAL, model="m1", ids=ids)
    heat_map = (np.eye(4) / 4).tolist()
    findings = {
        name: FindingScore(value, Call.PRESENT if value > 0.5 else Call.ABSENT, True, True, (20, 30), heat_map=heat_map)
        for name, value in ({"pneumothorax": 0.01} | calls).items()
    }
    size, report = (dataset.Columns, dataset.Rows), "FINDINGS: As called."
    return Reading(ids.instance_uid, "ok", None, size, findings, [], report, model="m1", urgency=urgency, ids=ids)
