"""The manual's links lead somewhere, and its commands and settings are ones that the product accepts."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from firstread.cli.main import COMMANDS, build_app
from firstread.settings import resolve_settings

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
CALLS = [
    shlex.split(re.split(r" [|>] ", line)[0], comments=True)
    for page in PAGES
    for block in re.findall(r"```(?:sh|bash|console)\n(.*?)```", page.read_text(), re.S)
    for line in re.findall(r"^(?:\$ )?(?:\S+/)?firstread (.*)", block.replace("\\\n", " "), re.M)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("words", CALLS, ids=" ".join)
def test_a_documented_command_is_accepted(words):
    assert words[0] in COMMANDS
    command = get_command(build_app(words[:1]))
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    given = command.make_context("firstread", list(words)).params
    if command.name in ("run", "check"):
        resolve_settings(given["preset"], given["changes"] or ())
