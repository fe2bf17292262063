import pytest
from playwright.sync_api import expect
from tests.service.viewer.known import MARKUP
from tests.service.viewer.steps import press


@pytest.fixture
def tab(page):
    page.get_by_role("tab", name="Label a report").press("Enter")
    return page


def test_findings_sides_and_negations_are_marked_on_their_words_which_stay_text(tab):
    report = f"\U0001fac1 {MARKUP}.\nSmall left pleural effusion. No pneumothorax. Possible pneumonia."
    tab.fill("#report", report)
    press(tab, "Control+Enter")
    marks = tab.locator("#highlighted mark:not(.unmatched)")
    expect(marks).to_have_text(["left", "pleural effusion", "No", "pneumothorax", "Possible", "pneumonia"])
    expect(marks).to_have_class(["side", "present", "negation", "absent", "hedge", "uncertain"])
    assert tab.locator("#highlighted").text_content() == report
    expect(tab.locator("#mentions tbody tr").first.locator("td")).to_have_text(
        ["Pleural effusion", "present", "left", "small"]
    )


def test_labels_go_as_soon_as_their_report_changes_and_new_ones_follow(tab):
    tab.fill("#report", "Pneumothorax.")
    expect(tab.locator("#highlighted mark")).to_have_class(["present"])
    held = []
    tab.route("**/v1/label", lambda route: held.append(route))
    with tab.expect_request("**/v1/label"):
        tab.fill("#report", "No pneumothorax.")
    assert tab.locator("#highlighted mark, #mentions tbody tr").count() == 0
    tab.unroute("**/v1/label")
    tab.fill("#report", "No effusion.")
    expect(tab.locator("#highlighted mark")).to_have_text(["No", "effusion"])


def test_a_phrase_that_the_lexicon_lacks_is_marked_and_listed(tab):
    tab.fill("#report", "There is a large zorbuloma in the right lung. No pneumothorax.")
    expect(tab.locator("#unmatched li")).to_contain_text(["zorbuloma"])
    expect(tab.locator("#highlighted .unmatched")).to_contain_text(["zorbuloma"])
    expect(tab.locator("#label-status")).to_contain_text("unknown, not absent")


def test_a_report_past_the_limit_is_told_so_plainly(tab):
    tab.fill("#report", "No effusion. " * 8000)
    expect(tab.locator("#label-status")).to_have_text("This report has 104,000 characters, and the limit is 100,000.")
