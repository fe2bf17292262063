"""Writes the pages of the manual that follow from the code: python -m tests.docs.generate"""

from tests.docs.generate import commands, python_api, records, settings
from tests.docs.manual import ROOT

WRITERS = {
    ROOT / "docs/reference/commands.md": commands.page,
    ROOT / "docs/reference/settings.md": settings.page,
    ROOT / "docs/reference/records.md": records.page,
    ROOT / "docs/reference/python.md": python_api.page,
}
