"""What a radiologist does on the page, and sees there."""

from playwright.sync_api import expect
from tests.service.calls import DESCRIPTION
from tests.service.viewer.known import WIDE


def open_files(page, *names, content=WIDE):
    page.set_input_files("#file", [{"name": name, "mimeType": "image/png", "buffer": content} for name in names])


def open_film(page, name="abnormal", content=WIDE):
    open_files(page, name, content=content)
    expect(page.locator("#film-name")).to_contain_text(name)
    expect(page.locator("#draft")).to_be_enabled()
    expect(page.locator("#film")).to_be_visible()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def describe(page, name):
    page.get_by_role("button", name="Describe a new one").click()
    for field, text in ({"name": name} | DESCRIPTION).items():
        page.fill(f"input[name={field}]", text)
    press(page, "Enter")


def finding_names(page):
    return page.locator("#findings [role=option]").evaluate_all("options => options.map(each => each.dataset.finding)")


def chosen(page):
    return page.locator("#findings [aria-selected=true]")


def study_names(page):
    return page.locator("#studies .name")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def asks_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")
