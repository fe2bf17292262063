from playwright.sync_api import expect
from tests.service.calls import TOKEN
from tests.service.viewer.known import ABNORMAL, WIDE
from tests.service.viewer.steps import open_files, open_film, press


def test_the_token_can_be_entered_after_escape_and_the_waiting_film_is_then_read(visit):
    page = visit(token=TOKEN)
    expect(page.locator("#token-hint")).to_contain_text("held until")
    press(page, "Escape")
    expect(page.locator("#problem")).to_contain_text("needs its API token")
    open_files(page, "abnormal")
    expect(page.locator("#failure")).to_contain_text("Not read. The service needs its API token.")
    page.get_by_role("button", name="Enter the token").click()
    for attempt, hint in (("wrong", "held until"), (TOKEN, "not accepted")):
        expect(page.locator("#token-hint")).to_contain_text(hint)
        page.fill("#token", attempt)
        press(page, "Enter")
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    expect(page.locator("#film")).to_be_visible()
    expect(page.locator(".banner:visible")).to_have_count(0)


def test_a_banner_goes_with_its_cause(page):
    page.route("**/v1/**", lambda route: route.abort())
    open_files(page, "abnormal")
    expect(page.locator("#problem")).to_contain_text("The service does not answer.")
    expect(page.locator("#failure")).to_contain_text("Not read.")
    page.unroute("**/v1/**")
    page.dispatch_event("#try-again", "click")
    expect(page.locator("#film")).to_be_visible()
    expect(page.locator("#draft")).to_have_value(ABNORMAL.report)
    expect(page.locator(".banner:visible")).to_have_count(0)
    open_files(page, "quiet", content=b"no image")
    expect(page.locator("#failure")).to_contain_text("The film cannot be shown.")
    open_film(page, "templated")
    expect(page.locator(".banner:visible")).to_have_count(0)


def test_a_file_past_the_limit_is_told_so_plainly_and_never_sent(visit):
    page = visit(image_bytes=1_000_000)
    open_files(page, "large", content=bytes(1_500_000))
    expect(page.locator("#failure-text")).to_have_text("Refused. This file has 2 MB, and the limit is 1 MB.")
    assert not any(address.endswith(("/read", "/preview")) for address in visit.addresses)


def test_try_it_out_on_the_api_page_reads_a_film_without_the_internet(page):
    page.goto(f"{page.url}docs")
    page.click("[data-path='/v1/read']")
    page.get_by_role("button", name="Try it out").click()
    page.set_input_files("input[type=file]", {"name": "abnormal", "mimeType": "image/png", "buffer": WIDE})
    with page.expect_response("**/v1/read") as answered:
        page.get_by_role("button", name="Execute").click()
    assert answered.value.status == 200
