import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from tests.images.files import dicom, dicom_file, picture_file
from tests.service.calls import DESCRIPTION, TOKEN, expected

from firstread.images import decode

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def is_blocked_load(message):
    # When styled words are typed over, Chromium's editor tries to restyle the new ones, and is rightly stopped.
    return "Content Security Policy" in message and "inline style" not in message


@pytest.fixture
def page(browser, client):
    """The viewer. No test may see a script fail, or the page load anything from elsewhere."""
    context = browser.new_context(permissions=["clipboard-read"], viewport={"width": 1440, "height": 860})
    context.set_default_timeout(60_000)
    opened, faults, addresses = context.new_page(), [], []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda message: is_blocked_load(message.text) and faults.append(message.text))
    opened.on("request", lambda request: addresses.append(request.url))
    opened.goto(str(client.base_url))
    yield opened
    context.close()
    assert not faults
    assert all(address.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:")) for address in addresses)


def open_film(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def listed(page):
    return page.get_by_role("option").evaluate_all("options => options.map(option => option.dataset.finding)")


def chosen(page):
    return page.locator("[role=option][aria-selected=true]")


def known_reading():
    """A wide film with an effusion in its lower right corner, and a large heart."""

    def score(probability, call, row, column):
        grid = np.zeros((4, 4))
        grid[row, column] = 1
        place = {"peak": [100 * column + 50, 50 * row + 25], "heat_map": grid.tolist()}
        aspects = {"border": 0.25, "fluid": 0.75}
        return {"probability": probability, "call": call, "calibrated": True, "seen": True, "aspects": aspects} | place

    sentences = {"The heart is enlarged.": "cardiomegaly", "There is an effusion.": "pleural_effusion"}
    return {
        "status": "ok",
        "size": [400, 200],
        "model": "known",
        "findings": {"cardiomegaly": score(0.9, "present", 1, 1), "pleural_effusion": score(0.8, "present", 3, 3)},
        "report": "FINDINGS: " + " ".join(sentences) + "\nIMPRESSION: See above.",
        "sentences": [
            {"section": "findings", "text": text, "labels": [f"anatomical_finding|yes|{name}"]}
            for text, name in sentences.items()
        ],
        "suggestions": [{"finding": "pleural_effusion", "probability": 0.3, "sentence": "It is on the left."}],
        "not_assessed": ["pneumothorax", "bone_lesion"],
        "warnings": [MARKUP],
    }


@pytest.fixture
def known_page(page):
    page.route("**/v1/read", lambda route: route.fulfill(json=known_reading()))
    open_film(page, "wide.png", picture_file(np.tile(np.arange(200, dtype=np.uint8), (200, 2))))
    expect(page.locator("#film")).to_be_visible()
    expect(page.locator("#evidence-title")).to_have_text("Cardiomegaly")
    return page


def test_a_dropped_dicom_is_shown_with_ranked_findings_and_its_draft(page, host, films):
    content = dicom_file(dicom(decode(films[0]).pixels))
    dropped = page.evaluate_handle(
        """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(JSON.parse(bytes))], name));
            return transfer;
        }""",
        [MARKUP, str(list(content))],
    )
    page.dispatch_event("#stage", "drop", {"dataTransfer": dropped})
    expect(page.locator("#film")).to_be_visible()
    page.get_by_role("option").first.click()
    wanted = expected(host.reader, films[0])
    ranks = [
        (wanted["findings"][name]["call"] == "not_assessed", -wanted["findings"][name]["probability"])
        for name in listed(page)
    ]
    assert ranks == sorted(ranks) and len(ranks) == len(wanted["findings"])
    assert page.locator("#draft").text_content() == wanted["report"]
    expect(page.locator("#film-name")).to_contain_text(MARKUP)
    expect(page.locator("#synthetic")).to_be_visible()
    expect(page.locator("#aspects tr")).to_have_count(9)


def test_a_finding_shows_its_heat_map_in_place_its_evidence_and_its_sentence(known_page):
    page = known_page
    page.get_by_role("option", name="Pleural effusion").click()
    expect(page.locator("#draft [aria-current=true]")).to_have_text("There is an effusion.")
    expect(page.locator("#aspects tr")).to_have_text(["Fluid75%", "Border25%"])
    film, peak = page.locator("#film").bounding_box(), page.locator("#peak").bounding_box()
    assert film["width"] / film["height"] == pytest.approx(2, abs=0.01)
    for start, length in (("x", "width"), ("y", "height")):
        assert (peak[start] + peak[length] / 2 - film[start]) / film[length] == pytest.approx(0.875, abs=0.01)
    opacity = "([x, y]) => document.getElementById('heat').getContext('2d').getImageData(x, y, 1, 1).data[3]"
    assert [page.evaluate(opacity, point) > 50 for point in ([224, 224], [32, 224], [96, 96])] == [True, False, False]
    page.get_by_text("The heart is enlarged.").click()
    expect(chosen(page)).to_have_attribute("data-finding", "cardiomegaly")


def test_the_keyboard_chooses_edits_and_copies(known_page):
    page, keys = known_page, known_page.keyboard
    for _ in range(20):
        if page.evaluate("document.activeElement.id") != "findings":
            keys.press("Tab")
    keys.press("ArrowDown")
    expect(chosen(page)).to_have_attribute("data-finding", "pleural_effusion")
    keys.press("k")
    expect(chosen(page)).to_have_attribute("data-finding", "cardiomegaly")
    keys.press("h")
    expect(page.locator("#heat")).to_be_hidden()
    for key in ("Tab", "Tab", "Control+End", "Enter"):
        keys.press(key)
    keys.type("<b>hook</b>")
    keys.press("Shift+Tab")
    keys.press("Enter")
    expect(page.locator("#copied")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == known_reading()["report"] + "\n<b>hook</b>"
    page.get_by_role("button", name="Revert").press("Enter")
    assert page.locator("#draft").text_content() == known_reading()["report"]


def test_edits_are_not_lost_to_another_film_unasked(known_page):
    page, questions = known_page, []
    page.locator("#draft").fill("My own words.")
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    open_film(page, "next.png", b"1")
    expect(page.locator("#film-name")).to_contain_text("wide.png")
    expect(page.locator("#draft")).to_have_text("My own words.")
    assert questions == ["Discard your edits to the draft?"]


def test_a_refused_film_leaves_nothing_of_the_last_one(known_page, films):
    page = known_page
    page.unroute("**/v1/read")
    open_film(page, "ct.dcm", dicom_file(dicom(decode(films[0]).pixels, Modality="CT")))
    expect(page.locator("#status")).to_contain_text("Refused. This is a CT image")
    expect(page.locator("#draft")).to_be_empty()
    for part in ("#film", "#findings", "#evidence", "#heat-legend"):
        expect(page.locator(part)).to_be_hidden()


def test_a_described_finding_is_looked_for_and_the_edited_draft_stays(page, films):
    open_film(page, films[0].name, films[0].read_bytes())
    page.locator("#draft[contenteditable=plaintext-only]").fill("My own words.")
    page.get_by_role("button", name="Describe a new one").click()
    for field, text in ({"name": "Cardiomegaly"} | DESCRIPTION).items():
        page.fill(f"input[name={field}]", text)
    page.keyboard.press("Enter")
    expect(page.locator("#describe-problem")).to_contain_text("already knows")
    page.fill("input[name=name]", "Kerley B lines")
    page.keyboard.press("Enter")
    expect(chosen(page)).to_have_attribute("data-finding", "kerley_b_lines")
    assert listed(page)[0] == "kerley_b_lines"
    expect(page.locator("#verdict")).to_contain_text("not a probability")
    expect(page.locator("#draft")).to_have_text("My own words.")


def test_a_report_is_highlighted_and_stays_text(page):
    report = f"\U0001fac1 {MARKUP}.\nSmall left pleural effusion. No pneumothorax. Possible pneumonia."
    page.get_by_role("tab", name="Label a report").press("Enter")
    page.fill("#report", report)
    page.keyboard.press("Control+Enter")
    marks = page.locator("#highlighted mark")
    expect(marks).to_have_text(["pleural effusion", "pneumothorax", "pneumonia"])
    expect(marks).to_have_class(["present", "absent", "uncertain"])
    assert page.locator("#highlighted").text_content() == report
    expect(page.locator("#mentions tbody tr").first).to_contain_text("left, small")


def test_the_viewer_asks_for_the_token(page, service, host):
    with service(token=TOKEN) as guarded:
        page.goto(str(guarded.base_url))
        for attempt, hint in (("wrong", "held until"), (TOKEN, "not accepted")):
            expect(page.locator("#token-hint")).to_contain_text(hint)
            page.fill("#token", attempt)
            page.keyboard.press("Enter")
        expect(page.locator("#model")).to_contain_text(host.model_id)


def test_the_api_page_works_without_the_internet(page):
    page.get_by_role("link", name="API").click()
    expect(page.locator("[data-path='/v1/read']")).to_be_visible()


def test_warnings_and_suggestions_stand_beside_the_draft_and_one_click_adds_a_suggestion(known_page):
    page = known_page
    expect(page.locator("#warnings")).to_have_text(MARKUP)
    expect(page.locator("#unassessed")).to_contain_text("Pneumothorax, Bone lesion")
    page.get_by_role("button", name="It is on the left.", exact=True).click()
    expect(page.locator("#evidence-title")).to_have_text("Pleural effusion")
    page.get_by_role("button", name="Add to the draft").click()
    assert page.locator("#draft").text_content().endswith("an effusion. It is on the left.\nIMPRESSION: See above.")
    page.click("#revert")
    assert page.locator("#draft").text_content() == known_reading()["report"]
