import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.core.errors import FirstreadError
from firstread.core.tables import Table, parse_columns, write_csv

CLEAN = 'patient_id,report\n007,"Effusion, ""small"".\nNo mass; no nodule."\n008,Clear.\n'
ROWS = [
    {"patient_id": "007", "report": 'Effusion, "small".\nNo mass; no nodule.'},
    {"patient_id": "008", "report": "Clear."},
]


def separated_by(separator):
    return CLEAN.replace("id,", f"id{separator}").replace("7,", f"7{separator}").replace("8,", f"8{separator}")


def table_of(tmp_path, content, name="table.csv", required=("report",), **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Table(tmp_path / name, required, **options)


def cells(table):
    return [row.cells for row in table]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        separated_by(";"),
        separated_by("\t"),
        separated_by("|"),
        separated_by(", "),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("patient_id,report", " Patient ID ,REPORT"),
        CLEAN.replace("patient_id", "PatientID"),
        "Report\nExported on Monday, by the archive\n\n" + CLEAN,
        "sep=;\n" + separated_by(";"),
        CLEAN.replace("008", "\n,\n008") + "\n\n",
        CLEAN.replace("008", "patient_id,report\n008"),
        CLEAN.replace("report\n", "report,,\n").replace("Clear.", "Clear.,,"),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    assert cells(table_of(tmp_path, text)) == ROWS


def test_every_format_gives_the_same_rows(tmp_path):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "table.parquet")
    assert cells(Table(tmp_path / "table.parquet", ["report"])) == ROWS
    assert cells(table_of(tmp_path, "\n\n".join(map(json.dumps, ROWS)), "table.jsonl")) == ROWS
    assert cells(table_of(tmp_path, gzip.compress(CLEAN.encode()), "table.csv.gz")) == ROWS
    assert cells(table_of(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16")) == ROWS


def test_json_values_become_text_and_any_line_may_add_a_column(tmp_path):
    table = table_of(tmp_path, '{"report": null}\n{"report": NaN, "Study ID": 12.0}\n', "table.jsonl")
    assert cells(table) == [{"report": "", "study_id": ""}, {"report": "", "study_id": "12"}]


def test_padding_makes_no_second_patient_and_broken_unicode_no_crash(tmp_path):
    (row,) = table_of(tmp_path, '{"patient_id": " 007\\u0000", "report": "a\\ud83d"}', "table.jsonl")
    assert (row["patient_id"], row["report"]) == ("007", "a?")


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    assert [row.number for row in table_of(tmp_path, "Title\n" + CLEAN.replace("008", "\n008"))] == [3, 5]


def test_a_single_column_keeps_its_commas_and_its_empty_cells(tmp_path):
    table = table_of(tmp_path, 'report\nNo mass, no nodule.\n""\n\n"Clear."\n')
    assert [row["report"] for row in table] == ["No mass, no nodule.", "", "Clear."]


def test_a_mapped_column_takes_the_place_of_one_with_our_name(tmp_path):
    table = table_of(tmp_path, "report,Full Text\na.pdf,Clear.\n", columns=parse_columns(["report=full text"]))
    assert cells(table) == [{"their_report": "a.pdf", "report": "Clear."}]
    assert table.headers["report"] == "Full Text"


def test_a_mapping_the_wrong_way_round_is_told_so(tmp_path):
    with pytest.raises(FirstreadError, match="our name first: --column patient_id=mrn"):
        table_of(tmp_path, "MRN,report\n7,Clear.\n", columns=parse_columns(["MRN=patient_id"]))


def test_decimal_commas_are_read_only_where_they_are_unambiguous(tmp_path):
    assert [row.value("x") for row in table_of(tmp_path, "x;y\n1,5;a\n;b\n", required=["x"])] == [1.5, None]
    for text, value in {"x;y\n1,040;2,5\n": 1.04, "x;y\n1.040;2.5\n": 1.04, "x;y\n119,195;2\n": 119.195}.items():
        assert [row.value("x") for row in table_of(tmp_path, text, required=["x"])] == [value]
    for text in ('x,y\n"1,040",2\n', "x\ty\n1,040\t2\n", "x;y\n1.040;2,5\n"):
        with pytest.raises(FirstreadError, match=r"row 2: 'x' is 1.040, which may be thousands"):
            next(iter(table_of(tmp_path, text, required=["x"]))).value("x")


@pytest.mark.parametrize("nothing", ["NA", "NaN", "#N/A", "NULL", "\\N"])
def test_the_empty_cells_of_r_pandas_excel_and_databases_are_empty(tmp_path, nothing):
    (row,) = table_of(tmp_path, f"patient_id,x\n{nothing},{nothing}\n", required=["x"])
    assert (row["patient_id"], row.value("x"), row.text("x")) == ("", None, nothing)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("id,reports\n1,Clear.\n", "t.csv", "Did you mean 'reports'.*--column report=THEIRS"),
        ("report\nCafé\n".encode("cp1252"), "t.csv", "not UTF-8.*--encoding"),
        ("id,report\n1,Effusion, small\n", "t.csv", "row 2: it has 3 cells"),
        ("id,report\n1,Effusion\nis small\n", "t.csv", "row 3: it has 1 cells"),
        ('id,report\n1,"Effusion\n2,Clear\n', "t.csv", "row 2: a quoted cell does not end"),
        ("report,Report\na,b\n", "t.csv", "two columns named 'report'"),
        ("\n", "t.csv", "is empty"),
        ("\n", "t.jsonl", "is empty"),
        ('{"report": "a"}\n[1]\n', "t.jsonl", "line 2"),
        ('[{"report": "a"}]', "t.json", "one JSON object a line"),
        ("report\n", "t.parquet", "not a whole Parquet"),
        ("report\n", "t.csv.gz", "not a whole gzip"),
        ("PK", "t.xlsx", "Save it as CSV"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, content, name, message):
    with pytest.raises(FirstreadError, match=message):
        cells(table_of(tmp_path, content, name))


def test_a_table_with_no_header_keeps_its_first_patient_out_of_the_message(tmp_path):
    with pytest.raises(FirstreadError) as refusal:
        table_of(tmp_path, "004512,Jane Roe,Clear.\n")
    assert "Roe" not in str(refusal.value)


def test_written_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "out.csv", ["=a", "b"], [["=1+1", -1], [" @SUM(A1)", None]])
    assert (tmp_path / "out.csv").read_text() == "'=a,b\n'=1+1,-1\n' @SUM(A1),\n"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("='+-@\",;\t\n aé", max_size=8).map(str.strip), min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("table") / "out.csv"
    write_csv(path, ["id", "report"], enumerate(texts))
    assert [row.cells["report"] for row in Table(path, ["report"])] == texts
