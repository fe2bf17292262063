import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from tests.images.files import dicom_file
from tests.service.calls import TOKEN
from tests.service.viewer.known import ABNORMAL, MARKUP, QUIET, REFUSED, TEMPLATED, WIDE, KnownModel
from tests.service.viewer.steps import asks_before_leaving, chosen, describe, open_files, press, study_names
from tests.studies import film, lateral, reading_of

from firstread.core.records import Identifiers
from firstread.store import Store, worklist
from firstread.store.intake import add_upload

BY_URGENCY = ["ACC00003", "ACC00002", "ACC00004", "ACC00001"]


def receive(store, dataset, reading=None):
    own = reading_of(dataset)
    add_upload(store, dicom_file(dataset), replace(reading, ids=own.ids, image=own.image) if reading else own)


def refresh(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store", create=True) as made:
        for study, reading in enumerate([QUIET, ABNORMAL, REFUSED, TEMPLATED], 1):
            receive(made, film(study), reading)
        receive(made, lateral(2))
        yield made


@pytest.fixture
def listed(visit, store):
    page = visit(store=store)
    expect(study_names(page)).to_have_text(BY_URGENCY)
    return page


def test_unread_studies_lead_then_urgency_or_time_with_what_urgency_leaves_out(listed):
    page, rows = listed, listed.locator("#studies [role=option]")
    expect(rows.locator(".number")).to_have_text(["Not read", "urgency 81%", "urgency 50%", "urgency 3%"])
    expect(rows.nth(0)).to_contain_text("This is a CT image.")
    expect(rows.nth(1)).to_contain_text("left pleural effusion, cardiomegaly; possibly right atelectasis")
    expect(page.locator("#uncovered summary")).to_have_text("It leaves out pneumothorax, pulmonary edema, nodule.")
    page.select_option("#order", "time")
    expect(study_names(page)).to_have_text(["ACC00003", "ACC00004", "ACC00002", "ACC00001"])


def test_a_search_opens_its_study_and_leaves_no_trace_in_addresses_or_the_browser(listed, visit):
    page = listed
    press(page, "s", *"acc00002")
    expect(study_names(page)).to_have_text(["ACC00002"])
    press(page, "Enter")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    page.fill("#draft", "My own words.")
    assert not any("acc0" in text.lower() for text in [*visit.addresses, page.url, page.title()])
    assert page.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}
    assert page.evaluate("async () => [sessionStorage.length, history.state, await caches.keys()]") == [0, None, []]
    assert page.locator(":is(textarea, input[type=search]):not([autocomplete=off])").count() == 0
    page.fill("#search", "%")
    expect(page.locator("#no-studies")).to_have_text("No study has that accession number.")


def test_a_studys_films_are_together_and_only_a_frontal_has_a_heat_map(listed, store):
    page = listed
    receive(store, film(2, 3), QUIET)
    press(page, "n", "n")
    expect(page.locator("#films button")).to_have_text(["Frontal 1", "Lateral", "Frontal 2"])
    expect(page.locator("#peak")).to_be_visible()
    expect(page.locator("#warnings")).to_contain_text("2 frontal films")
    press(page, "v")
    expect(page.locator("#film")).to_be_visible()
    expect(page.locator("#peak")).to_be_hidden()
    press(page, "v")
    expect(chosen(page)).to_have_attribute("data-finding", "atelectasis")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    press(page, "v")
    describe(page, "Kerley B lines")
    expect(chosen(page)).to_have_attribute("data-finding", "kerley_b_lines")


def test_done_goes_on_to_the_next_study_but_keeps_uncopied_edits_in_reach(listed, store):
    page = listed
    press(page, "n", "d")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    page.fill("#draft", "My own words.")
    press(page, "Escape", "d")
    expect(page.locator("#draft")).to_have_value(TEMPLATED.report)
    expect(study_names(page)).to_have_text(["ACC00004", "ACC00001", "ACC00002"])
    assert asks_before_leaving(page)
    assert worklist(store, include_done=False).total == 2
    page.check("#show-done")
    expect(study_names(page)).to_have_text(BY_URGENCY)


def test_a_study_that_is_read_again_keeps_its_edits_and_is_not_ticked_off_unseen(listed, store):
    page = listed
    study_names(page).last.click()
    page.fill("#draft", "My own words.")
    page.route("**/v1/worklist", lambda route: None)
    receive(store, film(1, 2), ABNORMAL)
    page.click("#done")
    expect(page.locator("#done-problem")).to_contain_text("has changed")
    page.unroute("**/v1/worklist")
    refresh(page)
    expect(page.locator("#read-again")).to_be_visible()
    expect(page.locator("#draft")).to_have_value("My own words.")
    page.click("#revert")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    assert worklist(store, include_done=False).total == 4


def test_a_new_study_appears_and_its_accession_number_stays_text(listed, store):
    with pytest.warns(UserWarning, match="exceeds the maximum length"):
        receive(store, film(5, AccessionNumber=MARKUP), replace(ABNORMAL, urgency=0.9))
    refresh(listed)
    expect(study_names(listed).nth(1)).to_have_text(MARKUP)


def test_a_dropped_file_that_the_store_keeps_is_listed_once_and_ticked_off_there(listed, store):
    open_files(listed, "abnormal")
    expect(listed.locator("#draft")).to_have_value(ABNORMAL.report)
    receive(store, film(5), replace(QUIET, urgency=0.01))
    refresh(listed)
    expect(study_names(listed)).to_have_text(["abnormal", *BY_URGENCY, "ACC00005"])
    press(listed, "d")
    expect(study_names(listed)).to_have_text([*BY_URGENCY, "ACC00005"])
    assert [worklist(store, include_done=each).total for each in (True, False)] == [6, 5]


def test_the_worklist_is_behind_the_token(known_service, store):
    calls = [("POST", "worklist"), ("GET", "worklist/1"), ("POST", "worklist/1/done"), ("GET", "images/1/picture")]
    with known_service(token=TOKEN, store=store) as client:
        for method, path in [*calls, ("POST", "images/1/describe"), ("GET", "viewer")]:
            assert client.request(method, f"/v1/{path}").status_code == 401
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        assert client.post("/v1/worklist", json={}).json()["total"] == 4
        assert client.get("/v1/images/1/picture").headers["Cache-Control"] == "no-store"
        assert [client.get(f"/v1/worklist/{study}").status_code for study in (99, 2**63)] == [404, 422]


def test_several_files_make_a_list_in_which_a_lateral_joins_its_study(visit):
    model, ids = KnownModel(), Identifiers("ACC7", "1.2.3")
    model.readings |= {"side": replace(REFUSED, reason="A lateral.", ids=ids), "front": replace(ABNORMAL, ids=ids)}
    page = visit(model=model)
    expect(page.locator("#worklist")).to_be_hidden()
    open_files(page, "side", "quiet", "front", "refused")
    expect(study_names(page)).to_have_text(["refused", "ACC7", "quiet"])
    expect(page.locator("#films button")).to_have_text(["front", "side"])
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    press(page, "d")
    expect(study_names(page)).to_have_text(["refused", "quiet"])
    expect(page.locator("#draft")).to_have_value(QUIET.report)


def test_a_dropped_folder_gives_the_films_inside_it(page, tmp_path):
    for path in ("quiet", "deeper/abnormal", "DICOMDIR", ".hidden"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(WIDE)
    session, dragged = page.context.new_cdp_session(page), {"items": [], "files": [str(tmp_path)]}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 300, "y": 300, "data": dragged | {"dragOperationsMask": 1}}
        session.send("Input.dispatchDragEvent", event)
    expect(study_names(page)).to_have_text(["abnormal", "quiet"])
