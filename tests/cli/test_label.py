import csv
import io
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from firstread import FirstreadError
from firstread.cli.main import build_app
from firstread.core.tables import write_csv

CHEXPERT_HEADER = (
    "Reports,No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Lesion,Lung Opacity,Edema,Consolidation,Pneumonia,"
    "Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,Support Devices"
)


def run(*arguments):
    return CliRunner().invoke(build_app(["label"]), ["label", *map(str, arguments)], catch_exceptions=False).stdout


def records(*arguments):
    return [json.loads(line) for line in run(*arguments).splitlines()]


@pytest.fixture
def table(tmp_path):
    rows = [["007", "Small left effusion.\nNo pneumothorax."], ["008", ""], ["009", "Possible pneumonia."]]
    write_csv(tmp_path / "reports.csv", ["study_id", "report"], rows)
    return tmp_path / "reports.csv"


def test_every_report_keeps_its_line(table):
    lines = records(table)
    assert [(line["study_id"], line["status"]) for line in lines] == [
        ("007", "ok"),
        ("008", "unlabelled"),
        ("009", "ok"),
    ]
    assert lines[0]["findings"][0]["ffl"] == "anatomical_finding|yes|pleural_effusion|left|small"
    assert lines[1]["reason"]


def test_a_scheme_renames_the_labels(table):
    assert records(table, "--scheme", "nih")[0]["labels"] == {"Effusion": "present", "Pneumothorax": "absent"}


def test_two_classes_leave_no_doubt_and_no_blank_in_a_complete_report(table):
    rows = list(csv.DictReader(io.StringIO(run(table, "--two-classes", "--scheme", "nih", "--format", "csv"))))
    assert [(row["Effusion"], row["Pneumonia"]) for row in rows] == [("1", "0"), ("", ""), ("0", "0")]


def test_the_chexpert_labellers_files_go_in_and_come_out(tmp_path):
    (tmp_path / "in.csv").write_text('"Heart enlarged, no edema.\nPossible pneumonia."\n""\nNo acute disease.\n')
    run(tmp_path / "in.csv", "--scheme", "chexpert", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        CHEXPERT_HEADER,
        '"Heart enlarged, no edema.',
        'Possible pneumonia.",,,1,,,0,,-1,,,,,,',
        ",,,,,,,,,,,,,,",
        "No acute disease.,1,,,,,,,,,,,,,",
    ]
    assert records(tmp_path / "out.csv")[0]["labels"]["cardiomegaly"] == "present"


def test_csv_says_what_a_blank_means(table):
    rows = list(csv.DictReader(io.StringIO(run(table, "--format", "csv"))))
    assert [(row["study_id"], row["status"], row["complete"], row["pneumothorax"]) for row in rows] == [
        ("007", "ok", "1", "0"),
        ("008", "unlabelled", "0", ""),
        ("009", "ok", "1", ""),
    ]


@pytest.mark.parametrize(
    "content",
    ["text\nNo effusion.\n", "id,text\n1,No effusion.\n", "1,There is no effusion at all.\n", "Al Lung,7,Edema.\n"],
)
def test_a_header_is_never_taken_for_a_report(tmp_path, content):
    (tmp_path / "in.csv").write_text(content)
    with pytest.raises(FirstreadError, match=r"--column.*--no-header"):
        run(tmp_path / "in.csv")


def test_flags_settle_an_unusual_table(tmp_path):
    (tmp_path / "in.csv").write_bytes("Acc;Text\n01;Œdème: no edema\n".encode("cp1252"))
    (line,) = records(
        tmp_path / "in.csv", "--column", "report=Text", "--column", "study_id=Acc", "--encoding", "cp1252"
    )
    assert (line["study_id"], line["labels"]) == ("01", {"edema": "absent"})
    (tmp_path / "bare.csv").write_text("ok\nedema\n")
    assert [line["row"] for line in records(tmp_path / "bare.csv", "--no-header")] == [1, 2]


def test_a_text_file_is_one_report(tmp_path):
    (tmp_path / "p1").mkdir()
    (tmp_path / "p1" / "s5.txt").write_text("REPORT\nThere is no\npneumothorax.\n")
    for source in (tmp_path, tmp_path / "p1" / "s5.txt"):
        assert [(line["study_id"], line["labels"]) for line in records(source)] == [("s5", {"pneumothorax": "absent"})]


def test_nothing_is_overwritten_by_mistake(table, tmp_path):
    with pytest.raises(FirstreadError, match="overwrite the input"):
        run(table, "--out", table)
    run(table, "--out", tmp_path / "out.jsonl")
    earlier = (tmp_path / "out.jsonl").read_text()
    (tmp_path / "broken.csv").write_text("study_id,report\n" + "1,Normal.\n" * 30 + '2,"unclosed\n')
    with pytest.raises(FirstreadError, match="row 32"):
        run(tmp_path / "broken.csv", "--out", tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == earlier


def test_workers_keep_the_order_and_the_users_lexicon(tmp_path, monkeypatch):
    monkeypatch.setattr("firstread.reports.parallel._SECONDS_ALONE", 0)
    (tmp_path / "own.yaml").write_text("findings: {nodule: {terms: [spot]}}")
    write_csv(
        tmp_path / "in.csv", ["study_id", "report"], ([n, "No spot." if n % 3 else "A spot."] for n in range(4000))
    )
    lines = records(tmp_path / "in.csv", "--workers", 2, "--lexicon", tmp_path / "own.yaml")
    assert [(line["study_id"], line["labels"]["nodule"]) for line in lines] == [
        (str(n), "absent" if n % 3 else "present") for n in range(4000)
    ]


def test_radgraph_output_is_imported(tmp_path):
    def entity(tokens, kind, index, *relations):
        return {"tokens": tokens, "label": kind, "start_ix": index, "end_ix": index, "relations": relations}

    text = "Small left pleural effusion . Heart enlarged . Lungs clear . Pneumonia doubtful . Pneumothorax gone ."
    entities = [
        entity("Small", "OBS-DP", 0, ["modify", "4"]),
        entity("left", "ANAT-DP", 1, ["modify", "3"]),
        entity("pleural", "ANAT-DP", 2),
        entity("effusion", "OBS-DP", 3, ["located_at", "3"]),
        entity("Heart", "ANAT-DP", 5),
        entity("enlarged", "Observation::definitely present", 6, ["located_at", "5"]),
        entity("Lungs", "ANAT-DP", 8),
        entity("clear", "OBS-DP", 9, ["located_at", "7"]),
        entity("Pneumonia", "OBS-U", 11),
        entity("Pneumothorax", "Observation::definitely absent", 14),
    ]
    graph = {"p1/p10/s5.txt": {"text": text, "entities": {str(n): value for n, value in enumerate(entities, 1)}}}
    (tmp_path / "graph.json").write_text(json.dumps(graph))
    (line,) = records(tmp_path / "graph.json", "--radgraph")
    assert line["study_id"] == "s5"
    assert [(m["ffl"].partition("|")[2], text[slice(*m["span"])]) for m in line["findings"]] == [
        ("yes|pleural_effusion|left|small", "effusion"),
        ("yes|cardiomegaly", "enlarged"),
        ("no|opacity", "clear"),
        ("maybe|pneumonia", "Pneumonia"),
        ("no|pneumothorax", "Pneumothorax"),
    ]
    (tmp_path / "graph.json").write_text("[1]")
    with pytest.raises(FirstreadError, match="not RadGraph's JSON"):
        run(tmp_path / "graph.json", "--radgraph")


def test_labelling_imports_nothing_heavy(table):
    command = [sys.executable, "-X", "importtime", "-m", "firstread", "label", table]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert len(finished.stdout.splitlines()) == 3
    assert not imported & {"torch", "ray", "numpy", "pyarrow"}
