"""Takes the manual's pictures from a folder in which the tutorial was followed, so they show phantoms only.

python -m tests.docs.take_pictures FOLDER
"""

import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright
from tests.docs.manual import ROOT
from tests.service.conftest import running

from firstread.service.app import create_app
from firstread.service.hosts import IndexHost, ModelHost
from firstread.service.limits import Limits

IMAGES = ROOT / "docs/images"


def viewer(browser, folder):
    model = folder / "runs/first/model"
    app = create_app(ModelHost(model, cores=1), IndexHost(model), {}, token_digest=None, limits=Limits())
    with running(app) as client:
        page = browser.new_page(viewport={"width": 1600, "height": 860})
        page.goto(str(client.base_url))
        page.locator("input[type=file]").first.set_input_files(sorted(folder.glob("export/unreported/*")))
        expect(page.locator("#studies")).to_contain_text("endotracheal tube", timeout=60_000)
        page.wait_for_load_state("networkidle")
        page.locator("#studies [role=option]", has_text="right pneumothorax").first.click(timeout=60_000)
        expect(page.locator("#peak")).to_be_visible(timeout=60_000)
        page.screenshot(path=IMAGES / "viewer.png")


def report(browser, folder):
    page = browser.new_page(viewport={"width": 1100, "height": 935})
    page.goto((folder / "scores/report.html").as_uri())
    page.screenshot(path=IMAGES / "report.png")


def heat_maps(folder):
    names = ("cardiomegaly", "consolidation", "pneumothorax")
    maps = [Image.open(next(folder.glob(f"maps/08-*.{name}.png"))) for name in names]
    row = Image.new("RGB", (sum(each.width for each in maps), maps[0].height))
    for place, each in enumerate(maps):
        row.paste(each, (place * each.width, 0))
    row.save(IMAGES / "heat-maps.png", optimize=True)


if __name__ == "__main__":
    followed = Path(sys.argv[1]).resolve()
    heat_maps(followed)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        report(chromium, followed)
        viewer(chromium, followed)
