import pytest
from playwright.sync_api import expect
from tests.service.viewer.known import ABNORMAL, MARKUP, TEMPLATED
from tests.service.viewer.steps import asks_before_leaving, chosen, clipboard, open_film, press


def type_at(page, words, *keys):
    """Presses keys with the caret just before the given words."""
    page.locator("#draft").evaluate(
        "(box, words) => { box.focus(); box.setSelectionRange(...Array(2).fill(box.value.indexOf(words))); }", words
    )
    press(page, *keys)


def selected(page):
    return page.locator("#draft").evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)")


def test_edits_outlast_the_api_link_and_a_reload_asks_first(page):
    open_film(page)
    assert not asks_before_leaving(page)
    page.fill("#draft", "My own words.")
    with page.context.expect_page():
        page.get_by_role("link", name="API").click()
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    expect(page.locator("#draft")).to_have_value("My own words.")
    page.click("#copy")
    assert not asks_before_leaving(page)


def test_revert_is_undone_by_its_button_and_by_the_usual_key(page):
    open_film(page)
    page.fill("#draft", "My own words.")
    for undo in (page.get_by_role("button", name="Undo revert").click, lambda: press(page, "e", "Control+z")):
        page.get_by_role("button", name="Revert").click()
        expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
        undo()
        expect(page.locator("#draft")).to_have_value("My own words.")


def test_each_film_keeps_its_edits_and_undo_never_brings_back_another_patients(page):
    open_film(page)
    page.fill("#draft", "My own words.")
    page.fill("#draft", "")
    page.keyboard.type("Mine.")
    open_film(page, "templated")
    press(page, "e", *["Control+z"] * 4)
    expect(page.locator("#draft")).to_have_value(TEMPLATED.report)
    expect(page.locator("#studies [role=option]").first).to_contain_text("edits not copied")
    press(page, "Escape", "p")
    expect(page.locator("#draft")).to_have_value("Mine.")


def test_the_copy_has_the_screens_line_breaks_and_typed_text_has_one_style(page):
    open_film(page)
    type_at(page, " Left effusion", "Enter")
    type_at(page, "Not assessed", "Backspace")
    press(page, "Control+End")
    page.keyboard.type(" <b>hook</b>")
    press(page, "Control+Enter")
    wanted = ABNORMAL.report.replace("IMPRESSION:", "IMPRESSION:\n").replace("\nNot", "Not") + " <b>hook</b>"
    expect(page.locator("#copied")).to_have_text("Copied")
    assert clipboard(page) == page.input_value("#draft") == wanted
    assert page.locator("#draft-marks").text_content() == wanted + "\n"
    fonts = page.locator("#editor *").evaluate_all("parts => parts.map(part => getComputedStyle(part).font)")
    assert len(set(fonts)) == 1


def test_the_caret_chooses_its_sentences_finding(page):
    open_film(page)
    expect(page.locator("#draft-marks [aria-current=true]")).to_have_text(
        ["There is a left effusion.", "Left effusion."]
    )
    type_at(page, "heart")
    expect(chosen(page)).to_have_attribute("data-finding", "cardiomegaly")


def test_warnings_and_the_overall_probabilities_stand_with_what_those_leave_out(page):
    open_film(page)
    expect(page.locator("#warnings")).to_have_text(MARKUP)
    expect(page.locator("#overall > div")).to_have_text(["Any critical finding81%", "Any finding95%"])
    expect(page.locator("#unassessed summary")).to_contain_text("cannot judge: pneumothorax, pulmonary edema, nodule.")
    expect(page.locator("#unassessed summary")).to_be_in_viewport()
    open_film(page, "templated")
    expect(page.locator("#overall > div").first).to_contain_text("not checked at this site")
    expect(page.locator("#unchecked summary")).to_have_text("Not checked on this site's patients: pulmonary edema.")
    expect(page.locator("#urgency-unchecked")).to_be_visible()


def test_one_key_adds_a_suggestion_once_and_undo_takes_it_out(page):
    open_film(page)
    press(page, "1", "1", "2")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report.replace("\nIMP", " There is right atelectasis.\nIMP"))
    expect(page.locator("#suggestions .add")).to_have_text("Added")
    expect(page.locator("#evidence-title")).to_have_text("Atelectasis, right")
    press(page, "Control+z")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    expect(page.locator("#suggestions .add")).to_have_text("Add")


@pytest.mark.parametrize(
    ("film", "keys", "wanted"),
    [
        (
            "quiet",
            "1",
            "FINDINGS: [None of the assessed findings is detected.] There is right atelectasis.\n"
            "IMPRESSION: [No acute disease.]",
        ),
        (
            "templated",
            "123",
            "COMPARISON: [None.]\n\nFINDINGS:\nHeart: [***]\nLungs: There is pulmonary edema.\nPleura: There is a "
            "pleural effusion.\nThere is right atelectasis.\n\nIMPRESSION: There is pulmonary edema.",
        ),
    ],
    ids=["all-clear", "hedge and field"],
)
def test_a_suggestion_leaves_no_sentence_that_contradicts_it(page, film, keys, wanted):
    open_film(page, film)
    press(page, *keys)
    expect(page.locator("#draft")).to_have_value(wanted)


def test_open_fields_are_stepped_through_kept_or_typed_over(page):
    open_film(page, "templated")
    press(page, "c")
    expect(page.locator("#copied")).to_have_text("Copied, with 3 open fields")
    steps = {"f": "[None.]", "Tab": "[***]", "Shift+Tab": "[None.]", "Enter": "[***]"}
    assert {key: (press(page, key), selected(page))[1] for key in steps} == steps
    page.keyboard.type("Normal.")
    press(page, "Tab", "Enter", "Tab")
    expect(page.locator("#draft")).to_have_value(
        TEMPLATED.report.replace("[***]", "Normal.").replace("[", "").replace("]", "")
    )
    expect(page.locator("#fields")).to_be_hidden()
    expect(page.locator("#draft")).not_to_be_focused()
