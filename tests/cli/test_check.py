import json

import pytest
from tests.datasets.archive import left_out, pair, write_table
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.core.errors import FirstreadError
from firstread.datasets.phantom_export import write_phantom_export


def check(*arguments):
    command = ["check", *map(str, arguments), "--preset", "demo", "--set", "model.image_size=64"]
    return CliRunner().invoke(build_app(["check"]), command, catch_exceptions=False).stdout


@pytest.fixture
def table(tmp_path):
    rows = [pair(tmp_path, seed) for seed in range(12)]
    rows[3]["image"], rows[5]["report"] = "lost.png", ""
    return write_table(tmp_path / "pairs.csv", rows)


def test_check_says_what_is_used_left_out_and_found_and_writes_only_what_is_asked(table, tmp_path):
    printed = check(table, "--left-out", tmp_path / "left_out.csv")
    assert "Using 10 of 12 images" in printed
    assert "missing image: row 5" in printed
    assert "with the demo preset" in printed
    cases = next(line for line in printed.splitlines() if line.startswith("pleural_effusion"))
    assert sum(map(int, cases.split()[1:])) == 10
    assert left_out(tmp_path) == {5: "missing image", 7: "unlabelled"}
    assert {path.name for path in tmp_path.iterdir()} == {"images", "pairs.csv", "left_out.csv"}

    found = json.loads(check(table, "--json"))
    assert [row["row"] for row in found["left_out_rows"]] == [5, 7]
    assert found["expected_s"].keys() == {"prepare", "train"}


def test_check_overwrites_no_other_file(table):
    with pytest.raises(FirstreadError, match="Choose another --left-out"):
        check(table, "--left-out", table)


def test_check_fails_on_a_leak(tmp_path):
    rows = [pair(tmp_path, seed, split=split, patient_id="1") for seed, split in enumerate(("train", "test"))]
    with pytest.raises(FirstreadError, match="two splits"):
        check(write_table(tmp_path / "pairs.csv", rows))


def test_films_that_the_table_does_not_list_get_no_row_numbers(tmp_path):
    write_phantom_export(tmp_path / "export", 40, 0)
    assert "12  unlabelled (The table does not list the file's accession number)\n" in check(tmp_path / "export")
