import pytest
from playwright.sync_api import expect
from tests.images.files import dicom, dicom_file
from tests.service.calls import expected
from tests.service.viewer.known import MARKUP
from tests.service.viewer.steps import chosen, describe, finding_names, open_film, press

from firstread.images import decode


def test_a_real_model_reads_a_dicom_and_looks_for_a_described_finding(visit, client, host, films):
    page, wanted = visit(client), expected(host.reader, films[0])
    open_film(page, MARKUP, dicom_file(dicom(decode(films[0]).pixels)))
    assert sorted(finding_names(page)) == sorted(wanted["findings"])
    expect(page.locator("#draft")).to_have_value(wanted["report"])
    expect(page.locator("#synthetic")).to_be_visible()
    page.fill("#draft", "My own words.")
    describe(page, "Cardiomegaly")
    expect(page.locator("#describe-problem")).to_contain_text("already knows")
    page.fill("input[name=name]", "Kerley B lines")
    press(page, "Enter")
    expect(chosen(page)).to_have_attribute("data-finding", "kerley_b_lines")
    expect(page.locator("#verdict")).to_contain_text("not a probability")
    expect(page.locator("#aspects tr")).to_have_count(9)
    expect(page.locator("#draft")).to_have_value("My own words.")


def test_a_finding_shows_its_side_its_heat_map_in_place_and_its_evidence(page):
    open_film(page)
    expect(chosen(page).locator(".name")).to_have_text("Pleural effusion, left")
    expect(page.locator("#places")).to_have_text("Left side 70%, right side 10%.")
    expect(page.locator("#aspects tr")).to_have_text(["Fluid75%", "Border25%"])
    film, peak = page.locator("#film").bounding_box(), page.locator("#peak").bounding_box()
    assert film["width"] / film["height"] == pytest.approx(2, abs=0.01)
    for start, length in (("x", "width"), ("y", "height")):
        assert (peak[start] + peak[length] / 2 - film[start]) / film[length] == pytest.approx(0.875, abs=0.01)
    opacity = "([x, y]) => document.getElementById('heat').getContext('2d').getImageData(x, y, 1, 1).data[3]"
    assert [page.evaluate(opacity, point) > 50 for point in ([224, 224], [32, 224], [96, 96])] == [True, False, False]
    press(page, "j", "h")
    expect(chosen(page)).to_have_attribute("data-finding", "cardiomegaly")
    expect(page.locator("#heat")).to_be_hidden()


def test_a_film_opens_on_its_one_concern_however_many_findings_score_higher(page):
    open_film(page, "quiet")
    expect(chosen(page)).to_have_attribute("data-finding", "atelectasis")
    assert finding_names(page)[0] == "atelectasis"


def test_concerns_lead_and_percentages_are_kept_apart_from_ranks(page):
    open_film(page)
    figures = "groups => groups.map(group => [...group.querySelectorAll('.number')].map(each => each.textContent))"
    groups = page.locator("#findings [role=group]").evaluate_all(figures)
    assert groups == [["80%", "90%"], ["30%"], ["40%"], ["1%"], ["20%"], ["0.70", "0.10"]]


def test_the_filter_knows_the_drafts_own_words(page):
    open_film(page)
    wanted = {"heart is enlarged.": ["cardiomegaly"], "Pulmonary edema": ["edema"], "left": ["pleural_effusion"]}
    assert {words: (page.fill("#filter", words), finding_names(page))[1] for words in wanted} == wanted
    page.fill("#filter", "(zebra")
    expect(page.locator("#no-findings")).to_be_visible()
    page.fill("#filter", "heart")
    press(page, "Enter")
    expect(chosen(page)).to_have_attribute("data-finding", "cardiomegaly")


@pytest.mark.parametrize("way", ["button", "Escape"])
def test_cancel_stops_a_description_that_is_under_way(page, way):
    open_film(page)
    page.route("**/v1/read", lambda route: None)
    with page.expect_request("**/v1/read"):
        describe(page, "Kerley B lines")
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Cancel").click() if way == "button" else press(page, way)
    page.get_by_role("button", name="Describe a new one").click()
    expect(page.get_by_role("button", name="Look for it")).to_be_enabled()
    expect(page.locator("#describe-problem")).to_be_empty()
    assert "kerley_b_lines" not in finding_names(page)


def test_a_descriptions_error_does_not_carry_over_to_the_next_film(page):
    open_film(page)
    describe(page, "Cardiomegaly")
    expect(page.locator("#describe-problem")).to_contain_text("already has")
    press(page, "Escape")
    open_film(page, "quiet")
    page.get_by_role("button", name="Describe a new one").click()
    expect(page.locator("#describe-problem")).to_be_empty()
