import pyarrow as pa
import pytest

from firstread.core.records import Call
from firstread.drafting.decision import Decision, roll_up
from firstread.lexicon import Lexicon
from firstread.pipeline.executor import LocalExecutor
from firstread.pipeline.index import index_reports
from firstread.settings.drafts import DraftSettings


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon.load()


@pytest.fixture(scope="session")
def database_of(lexicon):
    def build(reports, lexicon=lexicon):
        ids = [str(number) for number in range(len(reports))]
        rows = pa.table({"report": reports, "study_id": ids, "patient_id": ids})
        return index_reports(rows, lexicon, DraftSettings(), LocalExecutor())

    return build


@pytest.fixture
def decide(lexicon):
    def decide(*labels, others=Call.ABSENT, **given):
        present = {label: lexicon.findings[label.split("|")[0]] for label in labels}
        calls = dict.fromkeys(lexicon.findings, others) | given | {each.name: Call.PRESENT for each in present.values()}
        roll_up(calls, lexicon)
        return Decision(calls, sorted(f"{finding.type}|yes|{label}" for label, finding in present.items()))

    return decide
