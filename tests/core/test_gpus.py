from types import SimpleNamespace

import pytest
import torch

from firstread.core import gpus


@pytest.fixture
def machine(monkeypatch):
    """Makes torch see cards of these compute capabilities."""

    def install(*capabilities, driver_works=True, built_for="sm_75 sm_80 sm_86 sm_90 sm_100 sm_120"):
        cards = [SimpleNamespace(name="Card", major=major, minor=minor) for major, minor in capabilities]
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: driver_works and bool(cards))
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
        monkeypatch.setattr(torch.cuda, "get_device_properties", cards.__getitem__)
        monkeypatch.setattr(torch.cuda, "get_arch_list", built_for.split)

    gpus._gpu_works.cache_clear()
    yield install
    gpus._gpu_works.cache_clear()


@pytest.mark.parametrize("capability", [(7, 5), (8, 0), (8, 9), (9, 0), (10, 3), (12, 1)])
def test_a_card_that_torch_has_kernels_for_is_used(machine, capsys, capability):
    machine(capability)
    assert gpus.usable_gpu()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("cards", "driver_works", "cause"),
    [
        ([(8, 0)], False, "too old for CUDA 13.0"),
        ([(7, 0)], True, "GPU 0, Card, is sm_70"),
        ([(8, 0), (6, 1)], True, "GPU 1, Card, is sm_61"),
        ([(13, 0)], True, "is sm_130"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_named_once(machine, capsys, cards, driver_works, cause):
    machine(*cards, driver_works=driver_works)
    assert [gpus.usable_gpu(), gpus.usable_gpu()] == [False, False]
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Working on the CPU") and cause in line


def test_ptx_runs_on_a_later_generation(machine):
    machine((13, 0), built_for="sm_90a compute_120")
    assert gpus.usable_gpu()


def test_nothing_is_said_without_a_gpu(machine, capsys):
    machine()
    assert not gpus.usable_gpu()
    assert capsys.readouterr().err == ""


def test_a_withheld_gpu_is_not_used_and_comes_back(machine, monkeypatch):
    machine((9, 0))
    with gpus.without_gpus():
        with gpus.without_gpus():
            pass
        assert not gpus.usable_gpu()
    assert gpus.usable_gpu()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert not gpus.usable_gpu()
