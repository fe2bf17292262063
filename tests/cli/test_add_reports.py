import pyarrow as pa
import pytest
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.datasets.shards import Shards
from firstread.drafting import PatternDatabase
from firstread.inference import folder
from firstread.inference.reader import Reader
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.extend import extend_model
from firstread.pipeline.index import index_reports
from firstread.reports.sources import read_reports
from firstread.settings.drafts import DraftSettings

LEXICON = Lexicon.load()
REPORTS = """study_id,report
s1,Emphysema. No fracture. Discussed with Dr. Okonkwo.
s1,Emphysema. No fracture. Discussed with Dr. Okonkwo.
s2,
s3,Cardiomegaly.
"""


@pytest.fixture
def model(tmp_path):
    manifest = folder.Manifest(id="first", synthetic=True, image_size=64, findings=[], data="", settings={})
    rows = pa.table({"report": ["Cardiomegaly."], "study_id": ["a"], "patient_id": ["a"]})
    with folder.new_model_folder(tmp_path / "model", manifest) as local:
        storage.write_json(local / folder.LEXICON, LEXICON.to_dict())
        index_reports(rows, LEXICON, DraftSettings(), LocalExecutor()).save(local / folder.PATTERNS)
        (local / "weights.safetensors").write_text("weights")
    return tmp_path / "model"


def add_reports(model, out, table=REPORTS):
    (model.parent / "more.csv").write_text(table)
    arguments = ["add-reports", str(model), str(model.parent / "more.csv"), "--out", str(out)]
    return CliRunner().invoke(build_app(["add-reports"]), arguments, catch_exceptions=False)


def contents(path):
    return {name: (path / name).read_text() for name in storage.list_files(path)}


def test_the_copy_has_the_new_reports_and_the_model_is_untouched(model, tmp_path):
    before, out = contents(model), tmp_path / "more"
    result = add_reports(model, out)
    assert "Left out 1 unlabelled (input numbers 3)" in result.stderr
    database = PatternDatabase.load(out / folder.PATTERNS, LEXICON)
    assert database.counts["reports"] == 3
    assert database.retrieve(["emphysema"], 1)[0].report == "Emphysema. No fracture."
    assert contents(model) == before
    assert {name for name, text in contents(out).items() if text != before[name]} == {
        "model.json",
        "patterns/patterns.json",
    }
    assert folder.read_manifest(out).id != "first"
    assert "Okonkwo" not in str(contents(out)) + result.output


@pytest.mark.parametrize("out", ["model", "model/copy", ".", "more.csv"])
def test_nothing_is_overwritten(model, tmp_path, out):
    before = contents(model)
    with pytest.raises(FirstreadError, match=r"--out|is a file"):
        add_reports(model, tmp_path / out)
    assert contents(model) == before


def test_a_table_with_nothing_to_add_writes_nothing(model, tmp_path):
    with pytest.raises(FirstreadError, match="None of the reports"):
        add_reports(model, tmp_path / "more", "study_id,report\ns1,\n")
    assert not (tmp_path / "more").exists()


def test_the_copy_of_a_trained_model_makes_the_same_calls(tiny_run, tiny_model, tmp_path):
    (tmp_path / "more.csv").write_text(REPORTS)
    extend_model(tiny_model, read_reports(tmp_path / "more.csv"), tmp_path / "more", LocalExecutor())
    films = list(Shards.open(tiny_run / "shards").pixels("test")[:4])
    before, after = (Reader.load(path).read(films) for path in (tiny_model, tmp_path / "more"))
    assert all(reading.status == "ok" for reading in after)
    assert [(one.findings, one.labels) for one in after] == [(one.findings, one.labels) for one in before]
