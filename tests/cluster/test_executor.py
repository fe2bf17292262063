import itertools
import os
import time
from contextlib import nullcontext
from unittest.mock import Mock

import pyarrow as pa
import pytest

from firstread.cluster.executor import RayExecutor
from firstread.core import gpus
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.pipeline.executor import cpu_seconds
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


def test_tables_are_grouped_into_few_tasks_that_shrink_towards_the_end():
    from firstread.cluster.mapping import _grouped

    for count, cpus in itertools.product((1, 2, 7, 50, 1000), (1, 2, 64)):
        tasks = [task["a"].to_pylist() for task in _grouped([pa.table({"a": [row]}) for row in range(count)], cpus)]
        assert list(itertools.chain(*tasks)) == list(range(count))
        assert min(count, cpus) <= len(tasks) <= count / 8 + 6 * cpus
        assert len(tasks[-1]) == 1


@pytest.mark.drill
def test_workers_wait_for_a_slow_caller(executor, tmp_path):
    def work(table):
        (tmp_path / str(table["a"][0])).touch()
        return pa.table({"pixels": [bytes(32 * 2**20)]})

    count = 40 * os.cpu_count()
    results = executor.map_tables(work, [pa.table({"a": [index]}) for index in range(count)])
    next(results)
    time.sleep(3)
    assert len(list(tmp_path.iterdir())) < count / 2


def test_a_users_error_in_a_map_arrives_as_itself(executor):
    def work(table):
        raise DamagedFile("part-3.parquet", "Make it again.")

    with pytest.raises(DamagedFile, match=r"^part-3\.parquet is incomplete or damaged\. Make it again\.$"):
        list(executor.map_tables(work, [pa.table({"a": [1]})]))


@pytest.mark.drill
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
            raise DamagedFile("best.safetensors")
        torch.distributed.barrier()

    first, second = [], []
    with pytest.raises(DamagedFile, match=r"^best\.safetensors is incomplete"), executor.holding_workers():
        executor.train(introduce, folder=str(tmp_path), on_report=first.append)
        executor.train(fail, folder=str(tmp_path), on_report=second.append)
    assert sorted((report["rank"], report["backend"]) for report in first) == [(0, "gloo"), (1, "gloo")]
    assert sorted(report["rank"] for report in second) == [0, 0, 1, 1]
    assert [report in first for report in second] == [True, True, False, False]
    assert len(list(executor.map_tables(lambda table: table, [pa.table({"a": [1]})]))) == 1, "the CPUs are free again"


@pytest.mark.drill
def test_a_tasks_own_fault_is_named_when_the_retries_run_out(shared_ray, tmp_path):
    with (
        RayExecutor(ClusterSettings(retries=0)) as executor,
        pytest.raises(FirstreadError, match=r"failed 1 time.*worker 0: ZeroDivisionError: division by zero\. "),
    ):
        executor.train(lambda report: 1 / 0, folder=str(tmp_path), on_report=print)


@pytest.mark.drill
def test_a_busy_cluster_is_waited_for_only_so_long(shared_ray, tmp_path):
    import ray

    taken = ray.util.placement_group([{"CPU": ray.cluster_resources()["CPU"]}])
    try:
        ray.get(taken.ready(), timeout=120)
        with RayExecutor(ClusterSettings(wait_s=1)) as executor, pytest.raises(FirstreadError, match="had no room"):
            executor.train(lambda report: None, folder=str(tmp_path), on_report=print)
    finally:
        ray.util.remove_placement_group(taken)


@pytest.mark.parametrize(
    ("cores", "sizes", "cpu_s", "starts_ray"),
    [
        (64, [], None, False),
        (64, [5000], None, False),
        (64, [4] * 64, None, False),
        (64, [8] * 64, None, True),
        (2, [250] * 2, None, False),
        (2, [300] * 2, None, True),
        (1, [5000] * 2, None, False),
        (2, [5000] * 8, cpu_seconds(reports=40_000), False),
        (2, [5000] * 16, cpu_seconds(reports=80_000), True),
        (2, [250] * 24, cpu_seconds(images=6000, image_bytes=10**8), False),
        (2, [50] * 4, cpu_seconds(images=200, image_bytes=2 * 10**9), True),
    ],
)
def test_ray_starts_only_where_it_saves_time(monkeypatch, cores, sizes, cpu_s, starts_ray):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setattr("firstread.cluster.executor.available_cores", lambda: cores)
    monkeypatch.setattr("firstread.cluster.executor.ray_session", Mock(side_effect=InterruptedError))
    tables = [pa.table({"a": range(size)}) for size in sizes]
    with RayExecutor(ClusterSettings()) as executor, pytest.raises(InterruptedError) if starts_ray else nullcontext():
        assert list(executor.map_tables(lambda table: table, tables, cpu_s=cpu_s)) == tables


@pytest.mark.parametrize(
    ("settings", "offered"),
    [({}, True), ({"use_gpu": True}, True), ({"use_gpu": False}, False), ({"address": "auto"}, False)],
)
def test_the_driver_uses_a_gpu_only_on_its_own_machine(monkeypatch, settings, offered):
    for name in ("RAY_ADDRESS", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(gpus, "_gpu_works", lambda: True)
    with RayExecutor(ClusterSettings(**settings)):
        assert gpus.usable_gpu() == offered
    assert gpus.usable_gpu()
