"""What a reader gets of a page in a real browser: on A4 paper, and on a phone."""

import re
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM, PDFTOTEXT = shutil.which("chromium"), shutil.which("pdftotext")
PHONE = 390
A4_TEXT_WIDTH = 703
"""In CSS pixels, within the pages' margins."""

_OUT_OF_VIEW = """width => [...document.querySelectorAll("th, td, p, dd, img, svg")]
    .filter(element => element.getBoundingClientRect().right > width + 1)
    .map(element => element.outerHTML.slice(0, 80))"""
_TEXTS = """() => [...document.querySelectorAll("th, td, details p")].map(element => element.innerText)"""
_OPEN_FOLDS = """open => document.querySelectorAll("details").forEach(fold => fold.open = open)"""


@contextmanager
def opened(path, width=PHONE):
    if not (CHROMIUM and PDFTOTEXT):
        pytest.skip("Chromium or pdftotext is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": width, "height": 844})
        page.set_default_timeout(120_000)
        page.goto(Path(path).resolve().as_uri())
        yield page


def _words(text):
    """A line may break at any mark."""
    return Counter(re.findall(r"[^\W_]+", text.lower()))


def assert_readable(path):
    """Every cell is in view on a phone and is printed on A4, with the folds closed. Returns the printed text."""
    with opened(path) as page:
        page.evaluate(_OPEN_FOLDS, True)
        assert not (hidden := page.evaluate(_OUT_OF_VIEW, PHONE)), hidden
        assert all(film.bounding_box()["width"] >= 150 for film in page.locator(".films img").all())
        page.emulate_media(media="print")
        page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
        assert not (hidden := page.evaluate(_OUT_OF_VIEW, A4_TEXT_WIDTH)), hidden
        expected = _words(" ".join(page.evaluate(_TEXTS)))
        page.evaluate(_OPEN_FOLDS, False)
        pdf = page.pdf(format="A4")
    printed = subprocess.run(
        [PDFTOTEXT, "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.decode()
    assert not (lost := expected - _words(printed)), lost
    return printed
