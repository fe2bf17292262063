import os
import time

import pyarrow as pa
import pytest

from firstread.cluster.executor import RayExecutor
from firstread.core.errors import FirstreadError
from firstread.settings.cluster import ClusterSettings

pytestmark = pytest.mark.ray


@pytest.fixture
def executor(shared_ray):
    with RayExecutor(ClusterSettings(shared_ray["RAY_ADDRESS"], workers=2, use_gpu=False, retries=1)) as executor:
        yield executor


def test_each_table_comes_back_whole_even_if_empty_or_of_another_shape(executor):
    def work(table):
        return table.rename_columns([f"rows_{len(table)}"])

    tables = [pa.table({"a": pa.array(range(count), pa.int8())}) for count in (0, 1, 7, 100)]
    assert sorted(executor.map_tables(work, tables), key=len) == [work(table) for table in tables]


def test_workers_wait_for_a_slow_caller(executor, tmp_path):
    def work(table):
        (tmp_path / str(table["a"][0])).touch()
        return pa.table({"pixels": [bytes(32 * 2**20)]})

    count = 40 * os.cpu_count()
    results = executor.map_tables(work, [pa.table({"a": [index]}) for index in range(count)])
    next(results)
    time.sleep(4)
    assert len(list(tmp_path.iterdir())) < count / 2


def test_a_users_error_in_a_map_arrives_as_itself(executor):
    def work(table):
        raise FirstreadError("Row 3 has no image.")

    with pytest.raises(FirstreadError, match=r"^Row 3 has no image\.$"):
        list(executor.map_tables(work, [pa.table({"a": [1]})]))


def test_a_table_that_kills_its_worker_ends_the_map(executor):
    with pytest.raises(FirstreadError, match="died 2 times"):
        list(executor.map_tables(lambda table: os._exit(1), [pa.table({"a": [1]})]))


def test_held_workers_serve_several_tasks_outlast_a_death_and_end_on_a_users_error(executor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def introduce(report):
        import torch.distributed

        report({"rank": torch.distributed.get_rank(), "backend": torch.distributed.get_backend(), "pid": os.getpid()})
        assert tmp_path.samefile("."), "a relative path must mean what it does in the driver"

    def fail(report):
        import torch.distributed

        introduce(report)
        rank = torch.distributed.get_rank()
        torch.distributed.barrier()
        if rank == 1 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        if rank == 1:
            raise FirstreadError("The loss is not finite.")
        torch.distributed.barrier()

    first, second = [], []
    with pytest.raises(FirstreadError, match=r"^The loss is not finite\.$"), executor.holding_workers():
        executor.train(introduce, folder=str(tmp_path), on_report=first.append)
        executor.train(fail, folder=str(tmp_path), on_report=second.append)
    assert sorted((report["rank"], report["backend"]) for report in first) == [(0, "gloo"), (1, "gloo")]
    assert sorted(report["rank"] for report in second) == [0, 0, 1, 1]
    assert [report in first for report in second] == [True, True, False, False]
    assert len(list(executor.map_tables(lambda table: table, [pa.table({"a": [1]})]))) == 1, "the CPUs are free again"


def test_a_busy_cluster_is_waited_for_only_so_long(shared_ray, tmp_path):
    import ray

    taken = ray.util.placement_group([{"CPU": ray.cluster_resources()["CPU"]}])
    try:
        ray.get(taken.ready(), timeout=120)
        with RayExecutor(ClusterSettings(wait_s=1)) as executor, pytest.raises(FirstreadError, match="had no room"):
            executor.train(lambda report: None, folder=str(tmp_path), on_report=print)
    finally:
        ray.util.remove_placement_group(taken)


def test_an_executor_with_little_to_do_starts_no_ray(monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setattr("firstread.cluster.executor.ray_session", None)
    with RayExecutor(ClusterSettings(use_gpu=False)) as executor:
        assert not executor.has_gpu()
        for sizes in ([], [5000], [128, 128]):
            tables = [pa.table({"a": range(size)}) for size in sizes]
            assert list(executor.map_tables(lambda table: table, tables)) == tables
        with pytest.raises(TypeError, match="'NoneType' object is not callable"):
            executor.map_tables(lambda table: table, [pa.table({"a": range(129)})] * 2)
