"""PadChest's table, whose labels padchest.yaml puts in the lexicon's terms."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from firstread.core import storage
from firstread.core.tables import Row, column_name
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Source, SourceLayout
from firstread.datasets.targets import LISTED, UNKNOWN
from firstread.lexicon import Lexicon

_NOT_FRONTAL_CHEST = ("COSTAL", "EXCLUDE", "UNK")


class LabelTable:
    """What each label shows and what it leaves open, with their parents."""

    def __init__(self) -> None:
        stored = storage.read_yaml(Path(__file__).with_suffix(".yaml"))
        self._findings = Lexicon.load().findings
        labels = stored["labels"] | {name: {"shows": [column_name(name)]} for name in stored["own"]}
        self.shows = {name: self._with_parents(entry.get("shows", [])) for name, entry in labels.items()}
        self.may_show = {name: self._with_parents(entry.get("may_show", [])) for name, entry in labels.items()}
        self.covered = set().union(*self.shows.values())

    def _with_parents(self, names: list[str]) -> set[str]:
        parents = [parent for name in names if name in self._findings and (parent := self._findings[name].parent)]
        return {*names, *self._with_parents(parents)} if names else set()

    def cells(self, labels: str) -> dict[str, str]:
        """From a Labels cell, which is a Python list as text."""
        names = {" ".join(name.split()) for name in re.findall("'([^']*)'", labels)} - {""}
        present = {finding for name in names for finding in self.shows.get(name, ())}
        unknown = {finding for name in names for finding in self.may_show.get(name, self.covered)} - present
        if not names or unknown >= self.covered:
            return {LISTED: "", UNKNOWN: ""}
        return {LISTED: "|".join(sorted(present)) or "normal", UNKNOWN: "|".join(sorted(unknown))}


def _age(row: Row) -> str:
    """To within a year, since only the year of birth is given."""
    born, taken = row["patientbirth"][:4], row["studydate_dicom"][:4]
    return str(int(taken) - int(born)) if born.isdecimal() and taken.isdecimal() and taken >= born else ""


def _rows(source: Source) -> Iterator[Row]:
    files, label_cells = ImageFolder(source.image_folder), cache(LabelTable().cells)
    for row in source.table():
        cells = {
            "image": files.find(row["image_id"]),
            "patient_id": row["patient_id"],
            "study_id": row["study_id"],
            "view": "oblique" if row["projection"] in _NOT_FRONTAL_CHEST else row["projection"],
            "age": _age(row),
            "sex": row["patientsex_dicom"],
            "date": row["studydate_dicom"],
            "method_label": row["methodlabel"],
        }
        yield replace(row, cells=cells | label_cells(row["labels"]))


LAYOUT = SourceLayout(
    _rows, ("image_id", "projection", "labels"), ("PADCHEST_chest_x_ray_images_labels_160K_01.02.19.csv",)
)
