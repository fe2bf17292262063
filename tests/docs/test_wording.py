"""What the manual names exists: links, commands, flags, settings, files and make targets."""

import dataclasses
import re
import shlex

import pytest
from tests.docs.manual import PAGES, ROOT, blocks, commands, is_run
from typer.main import get_command

from firstread.cli.main import COMMANDS, build_app
from firstread.lexicon import Lexicon
from firstread.settings import Settings
from firstread.settings.finetune import FinetuneJob

APP = get_command(build_app(list(COMMANDS)))
NOT_RUN = sorted(
    {
        command
        for page in PAGES
        for block in blocks(page, "sh", "bash", "console")
        for command in commands(*block)
        if not is_run(command)
    }
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def named_command(words):
    command = APP
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def flags_of(command):
    below = [flag for each in getattr(command, "commands", {}).values() for flag in flags_of(each)]
    return {"--help", *below, *(flag for parameter in command.params for flag in parameter.opts)}


def inline_code(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose)]


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@each_page
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"docs/[\w-]+\.md", (ROOT / "README.md").read_text()))
    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - {"docs/index.md"}


def test_the_tutorial_and_the_how_to_pages_can_be_read_in_half_an_hour():
    names = ("tutorial", "own-data", "encoders", "cluster", "sweeps", "another-hospital", "pacs")
    assert sum(len((ROOT / f"docs/{name}.md").read_text().split()) for name in names) < 7000


def test_the_glossary_lists_the_critical_findings():
    section = (ROOT / "docs/glossary.md").read_text().partition("## Critical findings")[2]
    critical = {name for name, finding in Lexicon.load().findings.items() if finding.criticality >= 7}
    assert set(re.findall(r"`(\w+)`", section)) == critical


@pytest.mark.parametrize("command", NOT_RUN)
def test_a_command_that_is_not_run_would_be_accepted(command):
    program, *words = shlex.split(command)
    if program == "firstread":
        named, arguments = named_command(words)
        assert not hasattr(named, "commands")
        named.make_context("firstread", arguments)
    elif program == "make":
        assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
    for path in re.findall(r"\b(?:tests|deploy|serve)/[\w/.-]+", command):
        assert (ROOT / path).exists()
    for module in re.findall(r"-m (tests[\w.]+)", command):
        assert (ROOT / f"{module.replace('.', '/')}.py").exists()


@each_page
def test_commands_flags_and_files_in_the_text_exist(page):
    for code in inline_code(page):
        if code.startswith(("firstread ", "--")):
            words = code.removeprefix("firstread ").split()
            command, _ = named_command(words)
            assert command is not APP or words[0].startswith("--"), code
            assert {word for word in words if re.fullmatch(r"--[\w-]+", word)} <= flags_of(command), code
        for module in re.findall(r"-m (tests[\w.]+)", code):
            assert (ROOT / f"{module.replace('.', '/')}.py").exists(), code
        for path in re.findall(r"(?:^| )((?:tests|platform|jobs|tune|deploy|serve|\.ci)/[\w/.-]*)", code):
            assert (ROOT / path).exists(), code


@each_page
def test_settings_in_the_text_exist(page):
    sections = vars(Settings()) | vars(FinetuneJob())
    for code in inline_code(page):
        for section, name in re.findall(r"(?:^|--set )(\w+)\.([a-z_]+)(?:=|$)", code):
            is_file = name in ("json", "csv", "safetensors", "yaml", "py", "md")
            if dataclasses.is_dataclass(sections.get(section)) and not is_file:
                assert hasattr(sections[section], name), code
