import zipfile
from datetime import datetime
from xml.sax.saxutils import escape

import pytest

from firstread.core.errors import FirstreadError
from firstread.core.tables import Table
from firstread.reports.sources import read_reports

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
HEADER = ["Patient ID", "Report"]


def cell_xml(place, value):
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    if isinstance(value, datetime):
        return f'<c r="{place}" s="1"><v>{(value - datetime(1899, 12, 30)).total_seconds() / 86400}</v></c>'
    return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'


def workbook(folder, *sheets, hidden=None, merged="Z1:Z1"):
    places = range(1, len(sheets) + 1)
    listed = "".join(
        f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}" state="{"hidden" if n == hidden else "visible"}"/>'
        for n in places
    )
    links = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{n}.xml"/>' for n in places
    )
    root = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    with zipfile.ZipFile(folder / "book.xlsx", "w") as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>'
        )
        for n, rows in zip(places, sheets, strict=True):
            body = "".join(
                f'<row r="{r}">{"".join(cell_xml(f"{chr(65 + c)}{r}", value) for c, value in enumerate(row))}</row>'
                for r, row in enumerate(rows, 1)
            )
            merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
            book.writestr(
                f"xl/worksheets/sheet{n}.xml", f"<worksheet><sheetData>{body}</sheetData>{merges}</worksheet>"
            )
    return folder / "book.xlsx"


def read(path, *others):
    return [
        (row.number, *(row.cells[name] for name in ("patient_id", "report", *others)))
        for row in Table(path, ["report"])
    ]


def test_cells_read_as_a_csv_would_hold_them_below_a_title(tmp_path):
    rows = [
        [],
        [None, "Report"],
        [None, *HEADER, "Date", "Age"],
        [None, 123456789012, "A & B.\nC.", datetime(2024, 2, 1), 45.5],
        [],
        [None, "007", None, datetime(2024, 2, 1, 12), 0],
    ]
    assert read(workbook(tmp_path, rows), "date", "age") == [
        (4, "123456789012", "A & B.\nC.", "2024-02-01", "45.5"),
        (6, "007", "", "2024-02-01 12:00:00", "0"),
    ]


def test_sheets_that_continue_the_table_are_read_and_others_are_not(tmp_path):
    cover = [["Report", "Chest films of 2024"], ["Exported", "Monday"]]
    legend = [["Column", "Meaning"], ["Report", "What was signed"], ["Patient ID", "The hospital's"]]
    first, second = [HEADER, [1, "a"]], [["2024"], ["report", "patient_id", "Note"], ["b", 2, "c"]]
    path = workbook(tmp_path, cover, first, [], second, legend, [HEADER, [3, "old"]], [["Patient ID", "Age"]], hidden=6)
    assert read(path, "note") == [(2, "1", "a", ""), (5, "2", "b", "c")]
    assert "sheet 4, row 3" in str(list(Table(path, ["report"]))[1].error(""))


def test_a_cell_that_is_merged_down_holds_for_each_of_its_rows(tmp_path):
    path = workbook(tmp_path, [HEADER, [1, "a"], [None, "b"]], merged="A2:A3")
    assert read(path) == [(2, "1", "a"), (3, "1", "b")]


def test_a_bare_column_of_reports(tmp_path):
    path = workbook(tmp_path, [["Small left effusion."], ["Clear lungs."]])
    assert [report.text for report in read_reports(path)] == ["Small left effusion.", "Clear lungs."]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[HEADER, [1234567890123456789, "a"]]], "row 2: 'patient_id' is stored as a number"),
        ([[HEADER, [1, "a"]], [["Accession", "Report"], [2, "b"]]], "different columns in sheets 1 and 2"),
        ([[]], "is empty"),
    ],
)
def test_a_workbook_that_may_mislead_is_refused(tmp_path, sheets, message):
    with pytest.raises(FirstreadError, match=message):
        read(workbook(tmp_path, *sheets))
