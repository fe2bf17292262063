import gzip
import json
import re
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.core import storage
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
    with zipfile.ZipFile(tmp_path / "table.csv.zip", "w") as packed:
        packed.writestr("table.csv", CLEAN)
    assert cells(Table(tmp_path / "table.csv.zip", ["report"])) == ROWS
    assert cells(table_of(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16")) == ROWS


def test_a_table_is_read_from_s3(s3):
    for name, content in {
        "table.csv.gz": gzip.compress(CLEAN.encode()),
        "table.json": json.dumps(ROWS).encode(),
    }.items():
        storage.write_bytes(f"{s3.folder}/{name}", content)
        assert cells(Table(f"{s3.folder}/{name}", ["report"])) == ROWS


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
    with pytest.raises(FirstreadError, match="name first, and then yours: --column patient_id=mrn"):
        table_of(tmp_path, "MRN,report\n7,Clear.\n", columns=parse_columns(["MRN=patient_id"]))


def test_decimal_commas_are_read_only_where_they_are_unambiguous(tmp_path):
    assert [row.value("x") for row in table_of(tmp_path, "x;y\n1,5;a\n;b\n", required=["x"])] == [1.5, None]
    for text, value in {"x;y\n1,040;2,5\n": 1.04, "x;y\n1.040;2.5\n": 1.04, "x;y\n119,195;2\n": 119.195}.items():
        assert [row.value("x") for row in table_of(tmp_path, text, required=["x"])] == [value]
    for text in ('x,y\n"1,040",2\n', "x\ty\n1,040\t2\n", "x;y\n1.040;2,5\n"):
        with pytest.raises(FirstreadError, match=r"row 2: 'x' is 1.040, in which the separator could mark thousands"):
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
        ('["Clear."]', "t.json", "item 1: expected an object"),
        ('[\n{"report": "a"},\n{"rep', "t.json", "line 3: it is not valid JSON"),
        ('{"images": [{"id": 1}], "annotations": [{"id": 1}]}', "t.json", "2 arrays"),
        ("report\n", "t.csv.zip", "not a complete zip"),
        ('id,text\n1,"Chest\nFINDINGS\nClear."\n', "t.csv", "no column 'report'. Its columns: id, text"),
        ("report\n", "t.parquet", "not a complete Parquet"),
        ("report\n", "t.csv.gz", "not a complete gzip"),
        ("PK", "t.xlsx", "not a complete workbook"),
    ],
)
def test_a_table_that_cannot_be_read_names_the_cause(tmp_path, content, name, message):
    with pytest.raises(FirstreadError, match=message):
        cells(table_of(tmp_path, content, name))


@pytest.mark.parametrize("required", [["report"], ["image"], []])
@pytest.mark.parametrize(
    "text",
    [
        "004512,Jane Roe,Clear.\n",
        "Jane Roe,F,Clear lungs\nJohn Doe,M,Effusion\n",
        "Roe\tJane\tNo acute disease\n",
        "Rupert,Clear\n",
        "Jane Roe,Final report\n",
        "Jane Roe,Note,Text\nJohn Doe,Note,Text\n",
        "Jane Roe,Jane Roe,Clear\n",
        "Export for Jane Roe\n\nx,y\n",
    ],
)
def test_a_row_that_is_not_shown_to_be_a_header_is_never_quoted(tmp_path, text, required):
    with pytest.raises(FirstreadError) as refusal:
        table_of(tmp_path, text, required=required, columns={"report": "repert"} if not required else None)
    assert not {"roe", "jane", "rupert"} & set(re.findall("[a-z]+", str(refusal.value).lower()))


def test_a_header_is_quoted_whole(tmp_path):
    with pytest.raises(FirstreadError, match="Its columns: MRN, Befund, Arzt"):
        table_of(tmp_path, "MRN,Befund,Arzt\n7,Clear.,Roe\n")


@pytest.mark.parametrize(
    "value",
    [
        ROWS,
        {"count": 2, "data": ROWS},
        {name: [row[name] for row in ROWS] for name in ROWS[0]},
        {name: {str(at): row[name] for at, row in enumerate(ROWS)} for name in ROWS[0]},
        {"a": ROWS[0], "b": ROWS[1]},
        {"train": ROWS[:1], "val": [], "test": ROWS[1:]},
    ],
    ids=["array", "wrapped", "lists", "pandas", "by key", "by split"],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_as_programs_write_it(tmp_path, value, indent):
    table = table_of(tmp_path, json.dumps(value, indent=indent), "table.json")
    assert [{name: row[name] for name in ROWS[0]} for row in table] == ROWS


def test_one_json_line_is_one_row_whatever_it_holds(tmp_path):
    (row,) = table_of(tmp_path, '{"report": "Clear.", "boxes": [{"x": 1}, {"x": 2}]}\n', "table.jsonl")
    assert row["report"] == "Clear."


JOINED = "FINDINGS: Clear lungs\n\nIMPRESSION: Cardiomegaly."


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("findings,impression", []),
        ("Findings Text,CONCLUSION", []),
        ("Narrative,Impression", []),
        ("Report Text,Impression 1", []),
        ("section_findings,section_impression", []),
        ("Findings,Impression", ["report=Findings", "Report=impression"]),
        ("Body,Opinion", ["report=Body", "report=Opinion", "report=Body"]),
        ("Report,Impression", ["report=Report", "report=Impression"]),
    ],
)
def test_a_report_in_several_columns_is_joined_as_sections(tmp_path, header, flags):
    text = f"Exported on Monday\n{header},id\nClear lungs,Cardiomegaly.,1\nNA,IMPRESSION: Mass.,2\n,,3\n"
    table = table_of(tmp_path, text, columns=parse_columns(flags))
    assert cells(table) == [
        {"report": JOINED, "id": "1"},
        {"report": "IMPRESSION: Mass.", "id": "2"},
        {"report": "", "id": "3"},
    ]


def test_an_addendum_follows_what_it_corrects_and_an_indication_stays_one(tmp_path):
    text = "addendum,impression,Reason for exam,findings\nc,b,Pneumonia,a\n"
    assert cells(table_of(tmp_path, text))[0]["report"] == "FINDINGS: a\n\nIMPRESSION: b\n\nADDENDUM: c"
    (row,) = table_of(tmp_path, text, columns=parse_columns(["report=Reason for exam", "report=findings"]))
    assert row["report"] == "INDICATION: Pneumonia\n\nFINDINGS: a"
    (row,) = table_of(tmp_path, '{"report": {"findings": "a", "indication": "Pneumonia"}}', "table.json")
    assert row["report"] == "INDICATION: Pneumonia\n\nFINDINGS: a"


def test_sections_are_not_sought_where_the_report_is_named(tmp_path):
    assert cells(table_of(tmp_path, "report,impression\na,b\n")) == [{"report": "a", "impression": "b"}]
    for header in ("Findings", "A + B"):
        table = table_of(tmp_path, f"{header},impression\na,b\n", columns=parse_columns([f"report={header}"]))
        assert cells(table) == [{"report": "a", "impression": "b"}]


@pytest.mark.parametrize(("cell", "is_report"), [("Small effusion.", True), ("1", False), ("Mass|Edema", False)])
def test_a_lone_findings_column_is_a_report_only_if_it_reads_like_one(tmp_path, cell, is_report):
    table = table_of(tmp_path, f"image,findings\na,{cell}\n", required=["image"], optional=["report"])
    assert ("report" in table.columns) is is_report


def test_a_mapping_that_would_lose_a_column_is_refused(tmp_path):
    with pytest.raises(FirstreadError, match=r"no column 'Impresion'\. Did you mean 'impression'"):
        table_of(tmp_path, "findings,impression\na,b\n", columns=parse_columns(["report=findings", "report=Impresion"]))
    with pytest.raises(FirstreadError, match="patient_id twice"):
        parse_columns(["patient_id=MRN", "patient_id=Name"])


def test_written_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "out.csv", ["=a", "b"], [["=1+1", -1], [" @SUM(A1)", None]])
    assert (tmp_path / "out.csv").read_text() == "'=a,b\n'=1+1,-1\n' @SUM(A1),\n"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("='+-@\",;\t\n aé", max_size=8).map(str.strip), min_size=1, max_size=4))
def test_what_is_written_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("table") / "out.csv"
    write_csv(path, ["id", "report"], enumerate(texts))
    assert [row.cells["report"] for row in Table(path, ["report"])] == texts
