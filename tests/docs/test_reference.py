"""The reference is complete and current, and the site and the map of the papers name what exists."""

import re
import tomllib
from dataclasses import fields, is_dataclass

import pytest
from tests.datasets.archive import write_table
from tests.docs.generate import WRITERS, python_api
from tests.docs.generate.descriptions import Undescribed, description, source_of
from tests.docs.manual import ROOT

import firstread
from firstread.core.tables import Table
from firstread.datasets.phantoms import write_phantoms
from firstread.evaluation.evaluate import Options, evaluate_table
from firstread.settings import Settings
from firstread.settings.finetune import FinetuneJob

DOCS = ROOT / "docs"
KEYED_BY_DATA = {
    "findings",
    "not_assessed",
    "same_cases_as",
    "false_denials",
    "left_out",
    "subgroups",
    "groups",
    "sites",
}


def code_in(text):
    return set(re.findall(r"`([^`]+)`", text))


def first_column(page):
    return code_in("\n".join(re.findall(r"^\| ([^|]+) \|", page.read_text(), re.M)))


@pytest.mark.parametrize("page", WRITERS, ids=lambda page: page.name)
def test_a_generated_page_is_current(page):
    assert page.read_text() == WRITERS[page](), "Run `make reference`."


def test_a_name_without_a_docstring_cannot_be_listed():
    with pytest.raises(Undescribed, match=r"Settings\.data needs a docstring"):
        description(source_of("firstread.settings.Settings.data"))


def test_every_setting_is_listed():
    sections = {name: value for name, value in (vars(Settings()) | vars(FinetuneJob())).items() if is_dataclass(value)}
    keys = {f"{name}.{field.name}" for name, section in sections.items() for field in fields(section)}
    assert first_column(DOCS / "reference/settings.md") == keys | {"start_from"}


def test_every_name_that_the_package_exports_is_listed():
    listed = {path for names in python_api.PUBLIC.values() for path in names}
    assert {f"firstread.{name}" for name in firstread.__all__} <= listed


def keys_of(value, is_keyed_by_data=False):
    if not isinstance(value, dict):
        return set()
    below = (keys_of(item, key in KEYED_BY_DATA and not is_keyed_by_data) for key, item in value.items())
    return {key.removesuffix("_interval") for key in value if not is_keyed_by_data}.union(*below)


def test_the_page_of_metrics_has_exactly_the_keys_of_the_file(tiny_model, tmp_path):
    write_phantoms(tmp_path, 50, 1)
    rows = [row.cells for row in Table(tmp_path / "pairs.csv")]
    patients = sorted({row["patient_id"] for row in rows})
    for row in rows:
        place = patients.index(row["patient_id"])
        row.update(split="test", site="north" if place < 38 else "south", sex="FM"[place % 2])
    write_table(tmp_path / "pairs.csv", rows)
    boxes = [{key: cell for key, cell in row.cells.items() if key != "split"} for row in Table(tmp_path / "boxes.csv")]
    write_table(tmp_path / "boxes.csv", boxes)
    tables = [str(tmp_path / "pairs.csv"), str(tmp_path / "boxes.csv")]
    keys = keys_of(evaluate_table(tiny_model, tables, tmp_path / "scores", Options(by=["sex"])))
    page = DOCS / "reference/metrics.md"
    assert keys - code_in(page.read_text()) == set()
    assert first_column(page) - keys == {"train", "val", "all"}


def test_the_files_that_the_papers_map_to_exist():
    rows = re.findall(r"^\|.*", (DOCS / "how-it-works.md").read_text(), re.M)
    paths = [code for code in code_in("\n".join(rows)) if "/" in code]
    assert len(paths) > 30
    assert [path for path in paths if not (ROOT / "platform/firstread" / path).exists()] == []


def pages_in(nav):
    if isinstance(nav, str):
        return [nav]
    return [page for entry in (nav.values() if isinstance(nav, dict) else nav) for page in pages_in(entry)]


def test_the_site_lists_every_page_once():
    listed = pages_in(tomllib.loads((ROOT / "zensical.toml").read_text())["project"]["nav"])
    assert sorted(listed) == sorted(str(page.relative_to(DOCS)) for page in DOCS.rglob("*.md"))


def test_the_reference_index_lists_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)\)", (DOCS / "reference/index.md").read_text()))
    assert listed | {"index.md"} == {page.name for page in DOCS.glob("reference/*.md")}
