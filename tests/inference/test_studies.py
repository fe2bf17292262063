from itertools import permutations

import pydicom
from msgspec.structs import replace
from tests.studies import film, lateral, reading_of, saved

from firstread.core.records import Reading
from firstread.inference.gathering import gather_studies
from firstread.inference.studies import study_reading


def test_a_study_is_its_most_worrying_frontal_film_in_any_order_and_hides_nothing_of_the_others():
    readings = [
        reading_of(film(1, 1), 0.6),
        reading_of(film(1, 2), 0.3, edema=0.9),
        reading_of(film(1, 3), 0.1, pleural_effusion=0.7),
        reading_of(lateral(1, 4)),
        Reading("torn", "refused", "The image is damaged."),
    ]
    for order in permutations(readings):
        study = study_reading(order)
        assert (study.image, study.status, study.urgency) == (readings[1].image, "ok", 0.6)
        assert study.warnings == [
            "The study has 3 frontal films. This is the reading of the most worrying one.",
            "Called present only on another of them: pleural effusion.",
            "Another image of the study was not read. The image is damaged.",
        ]


def test_a_lateral_is_no_warning_and_hides_no_other_reason():
    frontal, side = reading_of(film(1)), reading_of(lateral(1))
    assert study_reading([side, frontal]).warnings == []
    assert study_reading([side, replace(frontal, status="refused", reason="A child.")]).reason == "A child."
    assert study_reading([side]).reason.startswith("The study has no frontal film.")


def test_files_are_gathered_by_study_and_patient_without_their_reports(tmp_path):
    note = film(1, 5, SOPClassUID=pydicom.uid.BasicTextSRStorage)
    del note.Rows, note.PixelData
    paths = saved(tmp_path, film(1), film(2), note, lateral(1), film(1, 3, PatientID="another"))
    (tmp_path / "a.png").write_bytes(b"no DICOM")
    assert gather_studies([*map(str, paths), str(tmp_path / "a.png"), "missing"]) == [[0, 3], [1], [4], [5], [6]]
