"""One private Ray for all the tests that need one: starting it takes seconds."""

import os

import pytest

from firstread.cluster.session import ray_session


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Its tests go last. Once connected, every command in this process would train on it, and it idles at a cost."""
    items.sort(key=lambda item: "shared_ray" in item.fixturenames)


@pytest.fixture(scope="session")
def shared_ray():
    """Connects this process, and gives the environment in which a command joins the same cluster."""
    with ray_session("local"):
        import ray

        yield os.environ | {"RAY_ADDRESS": ray.get_runtime_context().gcs_address}
