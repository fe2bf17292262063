import io
from contextlib import contextmanager

import pydicom
import pytest
from tests.peers import Archive
from tests.service.calls import until
from tests.studies import reading_of

from firstread.service.decoding import preview_png
from firstread.service.keeping import held_store
from firstread.service.metrics import Metrics
from firstread.service.node.node import DicomNode
from firstread.service.node.options import NodeOptions
from firstread.service.replies import Reply, json_reply
from firstread.store.intake import waiting_count
from firstread.store.outbox import unsent_count


class ScriptedModel:
    """Finds an effusion on every frontal film, once it has given its `replies`."""

    def __init__(self):
        self.replies = []

    async def read(self, upload):
        if self.replies:
            return self.replies.pop(0)
        return json_reply(reading_of(pydicom.dcmread(io.BytesIO(upload.content)), pleural_effusion=0.9))

    async def preview(self, content, side):
        return Reply(200, preview_png(content, side))


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def archive():
    with Archive().running() as running:
        yield running


@pytest.fixture
def node_with(tmp_path, model):
    """Starts a node on the test's store. `node.settle()` waits until all is read and sent."""

    @contextmanager
    def start(send_to=None, model=model, **options):
        settings = NodeOptions(0, send_to=send_to, **({"quiet_seconds": 0.05} | options))
        with held_store(str(tmp_path / "store"), 30) as store, DicomNode(store, settings, Metrics()) as node:
            node.store = store
            node.settle = lambda: until(lambda: not waiting_count(store) and not unsent_count(store), 120)
            if model is None:
                yield node
            else:
                with node.reading_with(model):
                    yield node

    return start
