import os
from pathlib import Path

import pytest
from tests.tiny import tiny_settings

pytest_plugins = ["tests.ray_fixtures"]


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("FIRSTREAD_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FIRSTREAD_TEST_DATA does not name the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """A finished run on a few small phantoms, without Ray. Tests must not change it."""
    from firstread.pipeline.executor import LocalExecutor
    from firstread.pipeline.run import run_stages

    # While working on tests, naming a folder here saves training again for each pytest call.
    out = Path(os.environ.get("FIRSTREAD_TEST_RUN") or tmp_path_factory.mktemp("tiny_run"))
    run_stages(None, out, tiny_settings(), LocalExecutor())
    return out


@pytest.fixture(scope="session")
def tiny_model(tiny_run):
    return tiny_run / "model"
