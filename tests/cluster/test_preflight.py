import pytest
from typer.testing import CliRunner

from firstread.cli.main import build_app
from firstread.pipeline.preflight import check_encoders
from firstread.settings import resolve_settings


def test_a_run_from_a_model_needs_no_encoder_from_the_hub():
    settings = resolve_settings("demo", {"start_from": "/any/model", "model.backbone": "no_such_network"})
    assert check_encoders(settings) == "the starting model has all that are needed"


@pytest.mark.drill
@pytest.mark.ray
def test_each_check_gets_a_line_and_a_broken_encoder_fails_only_its_own(shared_ray, tmp_path):
    (tmp_path / "empty").mkdir()
    changes = [f"--set=model.backbone={tmp_path / 'empty'}", "--set=cluster.workers=2", "--set=cluster.use_gpu=false"]
    arguments = ["preflight", "--preset", "demo", "--out", str(tmp_path / "out"), *changes]
    result = CliRunner().invoke(build_app(["preflight"]), arguments, catch_exceptions=False)
    *checks, plan, verdict = result.stdout.splitlines()
    assert [line.split()[:2] for line in checks] == [
        ["ok", "versions"],
        ["ok", "FAISS"],
        ["FAILED", "encoders"],
        ["ok", "storage"],
        *[["ok", "CUDA"]] * 2,
        *[["ok", "all-reduce"]] * 2,
    ]
    assert "among 2 over gloo" in checks[-1]
    assert "global batch 32, learning rate 0.002" in plan
    assert (verdict, result.exit_code) == ("1 check(s) failed.", 1)
    assert list((tmp_path / "out").iterdir()) == []
