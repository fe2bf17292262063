import shutil
from types import SimpleNamespace

import pytest
from tests.service.calls import assert_same_reading, expected, read

from firstread.store import Store, stored_study, worklist


@pytest.fixture
def keeping(service, tmp_path):
    with Store(tmp_path / "store", create=True) as store, service(store=store) as client:
        yield store, client


def test_an_upload_is_answered_as_ever_and_kept_once_with_its_heat_maps(keeping, host, films):
    store, client = keeping
    first, again, broken = read(client, films[0]), read(client, films[0]), read(client, ("broken", b"no image"))
    assert_same_reading(first.json(), expected(host.reader, films[0]))
    assert "heat_map" not in first.text and "heat_map" in read(client, films[0], heat_maps="true").text
    assert [each.headers["Firstread-Study"] for each in (first, again, broken)] == ["1", "1", "2"]
    assert [study.status for study in worklist(store).studies] == ["refused", "ok"]
    assert all(score.heat_map for score in stored_study(store, 1).images[0].reading.findings.values())


def test_with_a_full_disk_an_upload_is_still_read(keeping, films, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**12, free=0))
    response = read(keeping[1], films[0])
    assert response.status_code == 200 and "Firstread-Study" not in response.headers
