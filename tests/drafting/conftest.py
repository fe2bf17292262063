import pyarrow as pa
import pytest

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
