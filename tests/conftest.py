import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("FIRSTREAD_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FIRSTREAD_TEST_DATA does not name the folder of public data")
    return Path(folder).resolve()
