"""Several tables as one set of studies, and the truth that they give."""

import numpy as np
import pytest
from tests.datasets.archive import pair, write_table

import firstread
from firstread.core.errors import FirstreadError
from firstread.datasets.annotations import NO_REPORT, Annotations, Targets
from firstread.datasets.reading import read_studies
from firstread.lexicon import Lexicon
from firstread.settings.data import DataSettings

BOX = {"finding": "Nodule", "x": 10, "y": 10, "width": 8, "height": 8}


def without(row, *names):
    return {name: cell for name, cell in row.items() if name not in names}


@pytest.fixture
def read(tmp_path):
    def read(tables, **settings):
        settings = DataSettings(**settings)
        locations = [write_table(tmp_path / name, rows) for name, rows in tables.items()]
        return read_studies(locations, settings, Lexicon.load()).with_splits(settings)

    return read


@pytest.fixture
def rows(tmp_path):
    return lambda site, count=12, **cells: [pair(tmp_path / site, seed, **cells) for seed in range(count)]


def test_an_image_in_several_tables_is_one_image_with_all_that_they_say(read, rows):
    pairs = rows("north")
    labels = [{"image": row["image"], "Mass": 1, "Edema": 0} for row in pairs[:2]]
    boxes = [{"image": pairs[0]["image"], "split": "test", "Mass": 0} | BOX]
    studies = read({"north/boxes.csv": boxes, "north/pairs.csv": pairs, "north/labels.csv": labels})
    first = studies.images[0]
    assert (len(studies.images), studies.sites, first.tables) == (12, [""], (0, 1, 2))
    assert (first.patient_id, first.study_id, first.split, first.report) == ("000", "s0", "test", pairs[0]["report"])
    assert (first.labels, first.drawn) == ({"mass": -1, "edema": 0}, {"nodule"})


def test_each_folder_is_a_site_and_equal_ids_are_one_patient(read, rows):
    studies = read({"a/north/pairs.csv": rows("a/north"), "b/north/pairs.csv": rows("b/north", 20)})
    assert studies.sites == ["a/north", "b/north"]
    assert studies.notes == ["The tables share 12 patient ids, and each of these ids counts as one patient."]
    assert len({(image.patient_id, image.split) for image in studies.images}) == 20


@pytest.mark.parametrize(("column", "values"), [("sex", ("F", "Male")), ("split", ("train", "test"))])
def test_a_shared_id_that_cannot_be_one_patient_stops_until_sites_tell_them_apart(read, rows, column, values):
    tables = {f"{site}/t.csv": rows(site, **{column: value}) for site, value in zip("ab", values, strict=True)}
    with pytest.raises(FirstreadError, match=r"row 2 of a/t.csv.*row 2 of b/t.csv.*give both tables a site column"):
        read(tables)
    studies = read({name: [row | {"site": f"St {name[0]}"} for row in own] for name, own in tables.items()})
    assert (studies.sites, "tell 12 of these apart" in studies.notes[0]) == (["St a", "St b"], True)


def test_a_site_columns_largest_value_leads_and_its_rare_ones_are_pooled(read, rows):
    sites = ["South"] * 10 + ["North"] * 12 + ["Dr Lee's rooms"]
    studies = read({"t.csv": [row | {"site": site} for row, site in zip(rows("", 23), sites, strict=True)]})
    assert studies.sites == ["North", "South", "(other)"]


def test_each_table_takes_the_column_flags_that_fit_it(read, rows):
    pairs = [without(row, "report") | {"Text": row["report"]} for row in rows("a")]
    tables = {"a/t.csv": pairs, "b/t.csv": [without(row, "report") | {"mass": 0} for row in rows("b")]}
    assert [table.kinds for table in read(tables, columns={"report": "Text"}).tables] == [{"reports"}, {"labels"}]
    with pytest.raises(FirstreadError, match="--column report=Txt fits none"):
        read(tables, columns={"report": "Txt"})


def test_a_table_whose_images_have_no_patient_anywhere_is_named(read, rows):
    with pytest.raises(FirstreadError, match=r"b/t\.csv has no patient ids"):
        read({"a/t.csv": rows("a"), "b/t.csv": [without(row, "patient_id") for row in rows("b")]})


def truth(findings, *images, sites=None):
    reports = [firstread.label(text) if text else NO_REPORT for text, _ in images]
    known = Annotations(
        reports, [Targets(labels) for _, labels in images], Lexicon.load(), np.array(sites or [0] * len(images))
    )
    return known.truth(findings).tolist()


def test_what_labels_do_not_cover_is_unknown_parents_included():
    images = (None, {"consolidation": 1}), (None, {"consolidation": 0})
    assert truth(["consolidation", "opacity", "mass"], *images) == [[1, -1, -1], [0, -1, -1]]


def test_a_label_outranks_the_report_and_leaves_the_relatives_that_it_contradicts_unknown():
    clear, sick = "The lungs are clear.", "Right lower lobe consolidation."
    images = (clear, {"consolidation": 1}), (sick, {"consolidation": 0}), (sick, {"opacity": 0}), (sick, {"opacity": 1})
    assert truth(["consolidation", "opacity", "mass"], *images) == [[1, -1, 0], [0, -1, 0], [-1, 0, 0], [1, 1, 0]]


def test_a_site_that_gives_only_cases_teaches_nothing_of_presence():
    images = ("The lungs are clear.", {}), (None, {"mass": 1}), (None, {"mass": 1})
    assert truth(["mass"], *images, sites=[0, 0, 1]) == [[0], [1], [-1]]


@pytest.mark.parametrize("side", [256, 259, 585])
def test_a_stored_region_comes_back_whole(side):
    region = np.random.default_rng(0).random((side, side)) < 0.1
    targets = Targets.of({"mass": 0}, {"mass": region, "nodule": np.zeros_like(region)})
    assert np.array_equal(targets.region("mass"), region) and targets.labels == {"mass": 1, "nodule": 0}


@pytest.mark.parametrize("order", [1, -1])
def test_splits_that_only_a_table_of_boxes_states_leave_the_other_patients_to_be_drawn(read, rows, order):
    pairs, stated = rows("north", 60), ["train", "val", "test"]
    boxes = [{"image": row["image"], "split": split} | BOX for row, split in zip(pairs, stated, strict=False)]
    tables = dict([("north/pairs.csv", pairs), ("north/boxes.csv", boxes)][::order])
    alone, together = (
        {image.patient_id: image.split for image in read(each).images} for each in ({"north/pairs.csv": pairs}, tables)
    )
    assert together == alone | dict(zip(["000", "001", "002"], stated, strict=True))
