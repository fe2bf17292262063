import stat
import time

import pytest
from tests.images.files import dicom_file
from tests.studies import film, lateral, reading_of

from firstread.core.errors import FirstreadError
from firstread.export.dicom import DicomResult
from firstread.images.tags import Tags
from firstread.store import Store, image_content, set_done, stored_readings, stored_study, worklist
from firstread.store.intake import add_image, add_upload, save_readings
from firstread.store.retention import expire, remove_strays

DAY = 86_400


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store", create=True) as opened:
        yield opened


def upload(store, dataset, **said):
    return add_upload(store, dicom_file(dataset), reading_of(dataset, **said))


def accessions(store, **query):
    return [int(study.accession_number[3:]) for study in worklist(store, **query).studies]


def test_the_worklist_puts_unread_studies_first_and_then_the_urgent_or_the_newest(store):
    upload(store, film(1), urgency=0.1)
    upload(store, lateral(2))
    upload(store, film(3), urgency=0.9)
    upload(store, film(14), urgency=0.5)
    assert accessions(store) == [2, 3, 14, 1]
    assert accessions(store, order="time") == [2, 14, 3, 1]
    assert accessions(store, limit=2, offset=1) == [3, 14] and worklist(store, limit=1).total == 4
    assert accessions(store, search="acc0001") == [14]
    assert [accessions(store, search=text) for text in ("%", "_", "\\", "' OR 1 --")] == [[]] * 4


def test_a_study_holds_its_films_once_each_and_a_new_reading_takes_its_tick_away(store):
    study = upload(store, lateral(1)).study
    assert set_done(store, study, True) and not set_done(store, 99, True)
    assert accessions(store, include_done=False) == []
    frontal = upload(store, film(1), effusion=0.8)
    assert upload(store, film(1), effusion=0.8) == frontal
    found = stored_study(store, study)
    assert [(image.role, image.leading) for image in found.images] == [("lateral", False), ("frontal", True)]
    assert found.images[1].reading == reading_of(film(1), effusion=0.8)
    assert (found.summary.status, found.summary.done) == ("ok", False)
    assert found.summary.reading.findings["effusion"].heat_map is None
    assert image_content(store, frontal.image) == dicom_file(film(1))
    assert [reading.status for _, reading in stored_readings(store.folder)] == ["refused", "ok"]


def test_two_patients_never_share_a_study(store):
    assert upload(store, film(1)).study != upload(store, film(1, 2, PatientID="another")).study


def test_only_its_owner_can_read_a_store(store):
    upload(store, film(1))
    paths = [store.folder, *store.folder.rglob("*")]
    assert len(paths) >= 5 and not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)


def test_a_folder_with_other_files_does_not_become_a_store(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(FirstreadError, match="holds other files"):
        Store(tmp_path, create=True)
    with pytest.raises(FirstreadError, match="is not a store"):
        next(stored_readings(tmp_path))


def test_past_its_retention_a_study_leaves_only_anonymous_scores_unless_it_has_work_left(store):
    upload(store, film(1), edema=0.9)
    add_image(store, dicom_file(film(2)), Tags.of(film(2)), "dicom", due=0)
    study, image = add_image(store, dicom_file(film(3)), Tags.of(film(3)), "dicom", due=0)
    save_readings(store, study, {image: reading_of(film(3))}, [DicomResult("report", "1.2", b"unsent")])
    expire(store, 30, time.time() + 29 * DAY)
    assert sorted(accessions(store)) == [1, 2, 3]
    expire(store, 30, time.time() + 31 * DAY)
    assert sorted(accessions(store)) == [2, 3]
    assert not any(b"ACC00001" in path.read_bytes() for path in store.folder.rglob("*") if path.is_file())
    _, old = next(stored_readings(store.folder))
    assert (old.ids, old.image, old.report, old.findings["edema"].probability) == (None, "", None, 0.9)
    expire(store, 30, time.time() + 401 * DAY)
    assert [reading.ids.accession_number for _, reading in stored_readings(store.folder)] == ["ACC00003"]


def test_files_that_a_killed_service_left_are_removed(store):
    image = upload(store, film(1)).image
    store.path(".abc.partial").touch()
    remove_strays(store)
    assert image_content(store, image) and not store.path(".abc.partial").exists()
