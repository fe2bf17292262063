import pytest
from playwright.sync_api import expect
from tests.service.viewer.steps import open_files, open_film, press

SIZES = {"desktop": (1440, 860), "small": (960, 540), "tablet": (820, 1180), "phone": (390, 844)}


def slide(page, *fingers):
    """Each finger goes from one point to another."""
    session = page.context.new_cdp_session(page)
    for step in range(6):
        points = [
            {"id": number, "x": x + (to_x - x) * step / 5, "y": y + (to_y - y) * step / 5}
            for number, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_film_stays_in_its_frame_however_it_is_zoomed_and_dragged(page):
    open_film(page)
    fitted, stage = page.locator("#film").bounding_box(), page.locator("#stage").bounding_box()
    press(page, *"+" * 8)
    page.mouse.move(*middle(stage))
    page.mouse.down()
    page.mouse.move(5000, 5000)
    page.mouse.up()
    dragged = page.locator("#film").bounding_box()
    assert (dragged["x"], dragged["y"]) == pytest.approx((stage["x"], stage["y"]), abs=3)
    press(page, *"-" * 9)
    assert page.locator("#film").bounding_box() == pytest.approx(fitted, abs=0.5)


def test_two_fingers_zoom_and_one_scrolls_past_the_film_to_the_draft(visit):
    page = visit(size=(820, 900), touch=True)
    open_film(page)
    fitted = page.locator("#film").bounding_box()
    x, y = middle(fitted)
    slide(page, ((x - 50, y), (x - 100, y)), ((x + 50, y), (x + 100, y)))
    page.wait_for_function("document.getElementById('plate').style.transform.match(/scale\\((2|1.99)/)")
    page.tap("#reset")
    slide(page, ((x, y + 150), (x, y - 150)))
    page.wait_for_function("scrollY > 100")
    expect(page.locator("#draft")).to_be_in_viewport()


def test_every_size_shows_a_refusal_at_once_and_fits_its_width(page):
    open_files(page, "templated", "quiet")
    for name, (width, height) in SIZES.items():
        page.set_viewport_size({"width": width, "height": height})
        page.locator("#studies [role=option]", has_text="templated").click()
        page.locator("#suggestions .add").last.scroll_into_view_if_needed()
        assert page.evaluate("document.documentElement.scrollWidth") == width, name
        assert min(page.locator("#stage").bounding_box()[side] for side in ("width", "height")) >= 340, name
        open_files(page, "refused", content=b"no image")
        expect(page.locator("#failure")).to_have_text("Refused. This is a CT image.", use_inner_text=True)
        expect(page.locator("#failure")).to_be_in_viewport(ratio=0.95)
    expect(page.locator("#draft")).to_have_value("")
    for part in ("#film", "#findings", "#evidence", "#heat-legend", "#suggestions", "#overall", "#unassessed"):
        expect(page.locator(part)).to_be_hidden()
