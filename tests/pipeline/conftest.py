"""These tests make dozens of runs from the same few films and texts, so two pure functions remember their results."""

import pytest

from firstread.core.digests import digest_bytes
from firstread.images.view_check import ViewCheck
from firstread.models.encoders.text import TextEncoder

_RESULTS = {}


def remembered(key, compute):
    if key not in _RESULTS:
        _RESULTS[key] = compute()
    return _RESULTS[key]


@pytest.fixture(scope="module", autouse=True)
def repeated_work_is_remembered():
    real_encode, real_fit = TextEncoder.encode, ViewCheck.fit

    def encode(self, texts):
        key = self.network.name_or_path, self.settings.text_pooling, *texts
        return remembered(key, lambda: real_encode(self, texts)).clone()

    def fit(frontals, laterals, start=None):
        key = tuple(digest_bytes(films.tobytes()) for films in (frontals, laterals))
        return real_fit(frontals, laterals, start) if start else remembered(key, lambda: real_fit(frontals, laterals))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TextEncoder, "encode", encode)
        patch.setattr(ViewCheck, "fit", staticmethod(fit))
        yield
