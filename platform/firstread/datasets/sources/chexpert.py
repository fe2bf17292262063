"""CheXpert's train.csv and valid.csv."""

import re
from collections.abc import Iterator
from dataclasses import replace

from firstread.core.tables import Row, column_name
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Source, SourceLayout
from firstread.images import View
from firstread.reports.schemes import COLUMNS, Scheme

_FINDINGS = [column_name(column) for column in COLUMNS[Scheme.CHEXPERT]]


def label_cells(row: Row) -> dict[str, str]:
    """A blank is a finding that the report does not mention, which the set's own benchmark counts as absent."""
    return {name: row[name] or "0" for name in _FINDINGS if name in row.cells}


def film_cells(row: Row, path: str, files: ImageFolder) -> dict[str, str]:
    """A path such as train/patient00001/study1/view1_frontal.jpg spells the patient and the study."""
    view = row["ap_pa"] if View.parse(row["ap_pa"]) is not View.UNKNOWN else row["frontal_lateral"]
    cells = {"image": files.find(path), "view": view, "age": row["age"], "sex": row["sex"]}
    found = re.search(r"(patient\d+)/study\d+", path)
    return cells | ({"patient_id": found[1], "study_id": found[0]} if found else {})


def _rows(source: Source) -> Iterator[Row]:
    files = ImageFolder(source.image_folder, depth=3)
    return (replace(row, cells=label_cells(row) | film_cells(row, row["path"], files)) for row in source.table())


LAYOUT = SourceLayout(_rows, ("path", "no_finding"), ("train.csv",))
