"""Takes the manual's picture of the viewer: python -m tests.docs.take_screenshot runs/demo/model"""

import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from tests.docs.manual import ROOT
from tests.images.files import dicom_file
from tests.service.conftest import running
from tests.studies import film, lateral

from firstread.drafting import NormalTemplate
from firstread.service.app import create_app
from firstread.service.hosts import IndexHost, ModelHost
from firstread.service.limits import Limits
from firstread.store import Store
from firstread.store.intake import add_upload

STUDIES = 14


@contextmanager
def viewer_of(model, files, template=None):
    """The address of a viewer whose worklist holds these files."""
    host = ModelHost(model, cores=1, template=template and NormalTemplate.load(template))
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "store"), create=True) as store:
        for content, reading in zip(files, host.reader.read(files, heat_maps=True), strict=True):
            add_upload(store, content, reading)
        app = create_app(host, IndexHost(model), {}, token_digest=None, limits=Limits(), store=store)
        with running(app) as client:
            yield str(client.base_url)


def take_screenshot(model):
    # Phantoms only, so that the picture shows no patient. The last study has no frontal film.
    datasets = [*map(film, range(1, STUDIES)), lateral(STUDIES)]
    with viewer_of(model, list(map(dicom_file, datasets))) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 860})
        page.goto(address)
        page.locator("#studies [role=option]:not(.unread)").first.click()
        expect(page.locator("#peak")).to_be_visible(timeout=60_000)
        page.screenshot(path=ROOT / "docs/images/viewer.png")


if __name__ == "__main__":
    take_screenshot(sys.argv[1])
