"""PadChest's table, whose Labels cell is a Python list as text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from firstread.core.tables import Row
from firstread.datasets.files import ImageFolder
from firstread.datasets.sources.layout import Layout, Source
from firstread.datasets.targets import LISTED

# These say nothing of what the film shows.
_UNINFORMATIVE = {"unchanged", "exclude", "suboptimal study"}


def _rows(source: Source) -> Iterator[Row]:
    files = ImageFolder(source.image_folder)
    for row in source.table():
        names = [name.strip() for name in re.findall("'([^']*)'", row["labels"]) if name.strip()]
        cells = {
            "image": files.find(row["image_id"]),
            "patient_id": row["patient_id"],
            "study_id": row["study_id"],
            "view": "oblique" if row["projection"] in ("COSTAL", "EXCLUDE", "UNK") else row["projection"],
            "sex": row["patientsex_dicom"],
            "method_label": row["methodlabel"],
            LISTED: "|".join(name for name in names if name not in _UNINFORMATIVE),
        }
        yield replace(row, cells=cells)


LAYOUT = Layout(_rows, ("image_id", "projection", "labels"), ("PADCHEST_chest_x_ray_images_labels_160K_01.02.19.csv",))
