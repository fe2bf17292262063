"""The public sets' real tables, which ship inside torchxrayvision, over folders with one stand-in image."""

import gzip
import re
from collections import Counter
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from tests.datasets.archive import film, save
from tests.images.files import dicom, dicom_file

from firstread.datasets.label_cells import finding_name
from firstread.datasets.sources import source_rows
from firstread.datasets.sources.padchest import LabelTable
from firstread.datasets.targets import TargetColumns
from firstread.images import View
from firstread.reports import Labeller

PADCHEST = "PADCHEST_chest_x_ray_images_labels_160K_01.02.19.csv.gz"
ROWS = 2000


@pytest.fixture(scope="module")
def labeller():
    return Labeller()


@pytest.fixture(scope="module")
def tables():
    if not (spec := find_spec("torchxrayvision")):
        pytest.skip("torchxrayvision is not installed")
    return Path(spec.origin).parent / "data"


@pytest.fixture
def read(tmp_path, labeller):
    def read(table, image="a.png"):
        save(tmp_path / image, dicom_file(dicom(film(0))))
        rows = list(islice(source_rows(table, images=tmp_path), ROWS))
        return TargetColumns(rows, labeller), rows

    return read


def counts(targets, rows, finding):
    return Counter(targets.labels([row]).get(finding) for row in rows)


def test_chexpert(tables, read, tmp_path):
    image = "train/patient00001/study1/view1_frontal.png"
    targets, rows = read(tables / "chexpert_train.csv.gz", image)
    details = [rows[0][name] for name in ("image", "patient_id", "study_id", "view", "age", "sex")]
    assert details == [str(tmp_path / image), "patient00001", "patient00001/study1", "AP", "68", "Female"]
    assert (targets.kinds, len(targets.findings)) == ({"labels"}, 13)
    assert [name for name, value in targets.labels(rows[:1]).items() if value] == ["tube_or_line"]
    assert set(counts(targets, rows, "pleural_effusion")) == {1, 0, -1}
    assert {View.parse(row["view"]) is View.LATERAL for row in rows if "lateral" in row["image"]} == {True}


def test_padchest(tables, read):
    targets, rows = read(tables / PADCHEST)
    assert [rows[0][name] for name in ("view", "age", "sex", "date")] == ["PA", "84", "F", "20140915"]
    assert (targets.kinds, set(targets.labels(rows[:1]).values())) == ({"labels"}, {0})
    assert set(counts(targets, rows, "airspace_disease")) == {1, 0, None}
    with gzip.open(tables / PADCHEST, "rt") as lines:
        cells = re.findall(r"(?:Physician|RNN_model),\"?\[(.*?)\]", "".join(islice(lines, 20_000)))
    names = {name.strip(" '") for cell in cells for name in cell.split(",")}
    assert names - {"", *LabelTable().shows} == {"unchanged", "exclude", "suboptimal study"}


def test_padchest_labels_say_what_its_table_gives_and_no_more(read, tmp_path):
    labels = ["alveolar pattern", "fibrotic band", "NSG tube", "pulmonary fibrosis", "consolidation", "normal"]
    labels += ["NSG tube', ' unchanged", "a label of next year", "chronic changes"]
    lines = [f"{n},a.png,s,p,PA,sin hallazg,\"['{name}']\"" for n, name in enumerate(labels)]
    header = ",ImageID,StudyID,PatientID,Projection,Report,Labels"
    targets, rows = read(save(tmp_path / "padchest.csv", "\n".join([header, *lines])))
    findings = ("airspace_disease", "consolidation", "opacity", "scarring", "fibrosis", "enteric_tube", "picc")
    told = ["".join(str(targets.labels([row]).get(name, "?")) for name in findings) for row in rows]
    assert told == ["1?1000?", "000100?", "000001?", "000?10?", "111000?", "000000?", "?????1?", "???????", "000??0?"]


def test_padchest_table_names_real_findings_and_its_own_are_not_reread(labeller):
    vocabulary, lexicon = LabelTable(), labeller.lexicon.findings
    assert set().union(*vocabulary.may_show.values()) <= vocabulary.covered.intersection(lexicon)
    assert {name for name in vocabulary.covered if finding_name(name, labeller) != name} == set()
    own = {name.lower().replace(" ", "_") for name in vocabulary.shows}
    assert vocabulary.covered.difference(lexicon) <= own


def test_rsna(tables, read):
    targets, rows = read(tables / "kaggle_stage_2_train_labels.csv.zip")
    assert (targets.kinds, targets.findings) == ({"labels", "boxes"}, ["pneumonia"])
    assert counts(targets, rows, "pneumonia")[1] == len(targets.boxes(rows)) > 0
    assert targets.boxes(rows)[0] == ("pneumonia", 264, 152, 213, 379)


def test_rsna_folder_as_distributed(public_data, labeller):
    rows = list(source_rows(public_data / "rsna"))
    assert {row["image"] for row in rows} == set(map(str, (public_data / "rsna").rglob("*.dcm")))
    assert all(Path(row["image"]).stem == row["patient_id"] for row in rows)
    assert all(box.x + box.width <= 1024 for box in TargetColumns(rows, labeller).boxes(rows))


def test_siim_masks_fit_their_images_and_lie_in_the_upper_chest(tables, read, tmp_path):
    targets, rows = read(tables / "siim-pneumothorax-train-rle.csv.gz")
    masks = targets.masks(rows)
    assert (targets.kinds, counts(targets, rows, "pneumothorax")[1]) == ({"labels", "masks"}, len(masks))
    image = save(tmp_path / "full.dcm", dicom_file(dicom(film(0).repeat(16, 0).repeat(16, 1))))
    down, across = np.mean([np.argwhere(mask.load(str(image), 32)).mean(0) for mask in masks[:20]], 0) / 32
    assert down < 0.4 < across < 0.6


def test_nih(tables, read):
    targets, rows = read(tables / "Data_Entry_2017_v2020.csv.gz")
    assert [rows[0][name] for name in ("patient_id", "view", "age", "sex")] == ["1", "PA", "57", "M"]
    assert (len(targets.findings), targets.labels(rows[:1])["cardiomegaly"]) == (14, 1)
    targets, rows = read(tables / "BBox_List_2017.csv.gz")
    assert (len(targets.boxes(rows)), len(targets.findings)) == (984, 8)


def test_nih_obeys_its_test_list(read, tmp_path):
    save(tmp_path / "test_list.txt", "00000002_000.png\n")
    text = "Image Index,Finding Labels,Patient ID\n00000001_000.png,No Finding,1\n00000002_000.png,Effusion|Mass,2\n"
    targets, rows = read(save(tmp_path / "table.csv", text))
    assert [(row["split"], sum(targets.labels([row]).values())) for row in rows] == [("train", 0), ("test", 2)]
