import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.service.conftest import running
from tests.service.viewer.known import KnownModel

from firstread.service.access import digest
from firstread.service.app import create_app
from firstread.service.hosts import IndexHost
from firstread.service.limits import Limits

PATIENCE_MILLISECONDS = 60_000


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def known_service(tiny_model):
    """Starts an app whose readings are known, and gives its client."""
    index = IndexHost(str(tiny_model))

    def start(token=None, store=None, model=None, **limits):
        options = {"token_digest": digest(token) if token else None, "limits": Limits(**limits), "store": store}
        return running(create_app(model or KnownModel(), index, {}, **options))

    return start


@pytest.fixture(scope="package")
def known_client(known_service):
    with known_service() as client:
        yield client


@pytest.fixture
def visit(browser, known_service, known_client):
    """Opens the viewer. No test may see a script fail, or the page load anything from elsewhere."""
    faults, addresses = [], []

    def opened(client=None, size=(1440, 860), touch=False, **service):
        client = client or (stack.enter_context(known_service(**service)) if service else known_client)
        viewport = dict(zip(("width", "height"), size, strict=True))
        context = browser.new_context(permissions=["clipboard-read"], viewport=viewport, has_touch=touch)
        stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        context.on("request", lambda request: addresses.append(request.url))
        page = context.new_page()
        page.goto(str(client.base_url))
        if "token" not in service:
            expect(page.locator("#model")).not_to_be_empty()
        return page

    opened.addresses = addresses
    with ExitStack() as stack:
        yield opened
    assert not faults
    assert all(address.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:")) for address in addresses)


@pytest.fixture
def page(visit):
    return visit()
