"""Fine labels, targets, triplets and schemes: the views of one labelled report."""

import pytest
from tests.reports.wordings import all_cases

from firstread import FirstreadError, label
from firstread.core.records import Status
from firstread.lexicon import Lexicon
from firstread.reports import FineLabel
from firstread.reports.schemes import COLUMNS, Scheme, scheme_labels
from firstread.reports.targets import Target, finding_targets
from firstread.reports.triplets import POSITIONS, mirror, position_text, triplets


def test_a_fine_label_reads_back():
    ffl = "anatomical_finding|maybe|nodule|left|apex"
    assert FineLabel.parse(ffl) == FineLabel("anatomical_finding", Status.UNCERTAIN, "nodule", ("left", "apex"))
    assert str(FineLabel.parse(ffl)) == ffl


@pytest.mark.parametrize("ffl", ["", "nodule", "disease|perhaps|pneumonia", "shadow|yes|nodule"])
def test_a_malformed_fine_label_is_refused(ffl):
    with pytest.raises(FirstreadError, match="not a fine finding label"):
        FineLabel.parse(ffl)


def test_targets_tell_denied_unmentioned_and_unknown_apart():
    reports = [label("Small effusion. No pneumothorax. Possible nodule."), label("No interval change."), label("")]
    targets = finding_targets(reports, ["pleural_abnormality", "pneumothorax", "nodule", "hernia"])
    assert targets.dtype == "int8"
    assert targets.tolist() == [
        [Target.PRESENT, Target.ABSENT, Target.UNCERTAIN, Target.UNMENTIONED],
        [Target.UNKNOWN] * 4,
        [Target.UNKNOWN] * 4,
    ]


def test_triplets_place_each_finding():
    found = triplets(
        label("Bibasilar atelectasis. Right middle lobe nodule. Left effusion. No pneumothorax. Cardiomegaly.")
    )
    assert set(found) == {
        ("atelectasis", "left_lower_lung", "present"),
        ("atelectasis", "right_lower_lung", "present"),
        ("nodule", "right_middle_lobe", "present"),
        ("pleural_effusion", "left_pleura", "present"),
        ("pleural_abnormality", "left_pleura", "present"),
        ("pneumothorax", "pleura", "absent"),
        ("cardiomegaly", "heart_size", "present"),
    }


def test_every_triplet_has_one_of_the_51_positions():
    assert len({position_text(position) for position in POSITIONS}) == 51
    assert {triplet.position for text, _ in all_cases() for triplet in triplets(label(text))} <= set(POSITIONS)


def test_mirroring_swaps_sides_and_keeps_the_rest():
    assert [mirror(p) for p in ("left_hilum", "right_middle_lobe", "aorta")] == [
        "right_hilum",
        "left_mid_lung",
        "aorta",
    ]
    assert set(map(mirror, POSITIONS)) <= set(POSITIONS)


def test_schemes_name_only_findings_of_the_lexicon():
    names = {name for columns in COLUMNS.values() for names in columns.values() for name in names}
    assert names <= Lexicon.load().findings.keys()


@pytest.mark.parametrize(
    ("text", "scheme", "expected"),
    [
        ("Left effusion, no nodule.", Scheme.NIH, {"Effusion": "present", "Nodule": "absent"}),
        ("No nodule. Possible mass.", Scheme.CHEXPERT, {"Lung Lesion": "uncertain"}),
        ("No acute disease. PICC in place.", Scheme.CHEXPERT, {"Support Devices": "present", "No Finding": "present"}),
        ("Large hiatal hernia.", Scheme.CHEXPERT, {}),
        ("No interval change.", Scheme.NIH, {}),
        ("", Scheme.NIH, {}),
    ],
)
def test_scheme_labels(text, scheme, expected):
    assert scheme_labels(label(text), scheme) == expected
