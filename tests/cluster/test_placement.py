import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstread.cluster.placement import Node, Placement, capacity, place, without_unusable_gpus
from firstread.core.errors import FirstreadError
from firstread.settings import resolve_settings
from firstread.settings.cluster import ClusterSettings


def cluster(*sizes):
    return [Node(str(index), f"node {index}", cpus, gpus) for index, (cpus, gpus) in enumerate(sizes)]


@pytest.mark.parametrize(
    ("sizes", "asked", "runs", "expected"),
    [
        ([(8, 0)], {}, 1, Placement(1, False, 8)),
        ([(2, 0)], {"workers": 2}, 1, Placement(2, False, 1)),
        ([(1, 0)], {"workers": 2}, 1, Placement(2, False, 0.5)),
        ([(0, 0), (16, 0), (12, 0)], {}, 1, Placement(2, False, 12)),
        ([(4, 0), (48, 4), (48, 4)], {}, 1, Placement(8, True, 12)),
        ([(4, 0), (48, 4), (48, 4)], {}, 4, Placement(2, True, 12)),
        ([(48, 4)], {"use_gpu": False}, 1, Placement(1, False, 48)),
        ([(2, 0)], {}, 2, Placement(1, False, 1)),
        ([(0, 0)], {"workers": 8, "use_gpu": True, "autoscale": True}, 1, Placement(8, True, 1)),
    ],
)
def test_workers_follow_the_cluster(sizes, asked, runs, expected):
    assert place(ClusterSettings(**asked), cluster(*sizes), runs=runs) == expected


@pytest.mark.parametrize("asked", [{"workers": 64}, {"use_gpu": True}, {"cpus_per_worker": 3}])
def test_a_request_past_the_cluster_says_what_there_is(asked):
    with pytest.raises(FirstreadError, match="0 GPUs and 2 CPUs on 1 node"):
        place(ClusterSettings(**asked), cluster((2, 0)))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(8, 96), st.integers(0, 8)), min_size=1, max_size=6))
def test_the_default_fits_and_uses_every_gpu(sizes):
    nodes = cluster(*sizes)
    placement = place(ClusterSettings(), nodes)
    assert capacity(nodes, gpu=placement.gpu, cpus=placement.cpus) >= placement.workers
    assert placement.workers == (sum(gpus for _, gpus in sizes) or len(sizes))


@pytest.mark.parametrize("wrong", [{"workers": 0}, {"retries": -1}, {"wait_s": float("nan")}, {"wait_s": "inf"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(FirstreadError, match=f"cluster.{next(iter(wrong))}"):
        resolve_settings("demo", {"cluster": wrong})


def test_unusable_gpus_are_not_counted_and_may_not_mix_with_good_ones():
    head, old, other = Node("0", "head", 8, 0), Node("1", "old", 8, 2), Node("2", "other", 8, 2)
    counted = without_unusable_gpus([head, old], {old: "the driver is too old"})
    assert place(ClusterSettings(), counted) == Placement(workers=2, gpu=False, cpus=8)
    assert without_unusable_gpus([head, other], {}) == [head, other]
    with pytest.raises(FirstreadError, match="node old cannot be used: the driver is too old"):
        without_unusable_gpus([head, old, other], {old: "the driver is too old"})
