import pytest
import yaml

from firstread.cli.job_spec import load_job
from firstread.core.errors import FirstreadError
from firstread.settings.specs import shipped

RUN = {"command": "run", "dataset": "s3://b/pairs.csv", "out": "s3://b/out"}


def written(folder, fields):
    (folder / "job.yaml").write_text(yaml.safe_dump(fields))
    return str(folder / "job.yaml")


@pytest.mark.parametrize("name", shipped("jobs"))
def test_every_shipped_job_is_valid_once_it_names_a_bucket(tmp_path, name):
    text = shipped("jobs")[name].read_text()
    (tmp_path / "job.yaml").write_text(text.replace("YOUR-BUCKET", "mine"))
    assert " ".join(load_job(str(tmp_path / "job.yaml")).arguments).startswith(yaml.safe_load(text)["command"])


def test_shipped_jobs_are_found_by_name_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {"prepare", "pretrain", "run", "finetune", "predict", "sweep", "preflight"} <= shipped("jobs").keys()
    assert load_job("preflight") == load_job("jobs/preflight.yaml")
    with pytest.raises(FirstreadError, match="Did you mean 'preflight'"):
        load_job("prefligt")
    with pytest.raises(FirstreadError, match="dataset still says YOUR-BUCKET"):
        load_job("run")


def test_fields_become_the_commands_own_arguments_and_flags_go_over_them(tmp_path):
    fields = RUN | {
        "one-study-per-patient": True,
        "column": ["report=Text; rm -rf"],
        "set": {"pretrain": {"epochs": 3}},
    }
    job = load_job(written(tmp_path, fields), data=["/mnt/a b.csv"], changes=["preset=cpu", "pretrain.alpha=1e-2"])
    assert job.arguments[:2] == ["run", "/mnt/a b.csv"]
    assert set(job.arguments[2:]) == {
        "--out=s3://b/out",
        "--preset=cpu",
        "--set=pretrain.epochs=3",
        "--set=pretrain.alpha=1e-2",
        "--one-study-per-patient",
        "--column=report=Text; rm -rf",
    }


@pytest.mark.parametrize("name", ["run", "prepare", "pretrain", "sweep", "preflight"])
def test_a_job_takes_several_tables_and_a_model_to_start_from(name):
    tables = ["s3://b/pairs.csv", "s3://b/labels.csv"]
    arguments = load_job(name, data=tables, start_from="s3://b/model", out="s3://b/out").arguments
    assert [word.removeprefix("--data=") for word in arguments if word.endswith(".csv")] == tables
    assert "--from=s3://b/model" in arguments


def test_a_tables_weight_is_checked_and_sent(tmp_path):
    assert "--weight=s3://b/pairs.csv=2" in load_job(written(tmp_path, RUN), weight=["s3://b/pairs.csv=2"]).arguments


def test_small_files_beside_the_spec_travel_with_it(tmp_path):
    (tmp_path / "best.yaml").write_text("pretrain.alpha: 0.25\n")
    job = load_job(written(tmp_path, RUN | {"settings": "best.yaml"}))
    assert "--settings=settings.yaml" in job.arguments
    assert job.files == {"settings.yaml": b"pretrain.alpha: 0.25\n"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"command": "rn"}, "command must be one of.*Did you mean 'run'"),
        ({"command": "batch"}, "`batch predict` or `batch label`"),
        ({"command": "run --out x"}, "Give each argument as a field"),
        ({"datset": "s3://b/x"}, "no field 'datset'. Did you mean 'dataset'"),
        ({"out": None}, "needs the field 'out'"),
        ({"out": "runs/first"}, "out must be s3:// or an absolute path"),
        ({"preset": ["cpu", "gpu"]}, "preset takes one value"),
        ({"from": "runs/first/model"}, "from must be s3:// or an absolute path"),
        ({"weight": "s3://b/other.csv=2"}, "--weight takes TABLE=N"),
        ({"weight": ["s3://b/pairs.csv=much"]}, "source_weights cannot be"),
        ({"preset": "gpus"}, "no preset 'gpus'"),
        ({"settings": {"pretrain.epochs": 2}}, "Settings go under `set`"),
        ({"settings": "missing.yaml"}, "no file at missing.yaml"),
        ({"set": {"pretrain.epoch": 2}}, "Did you mean 'pretrain.epochs'"),
        ({"set": {"cluster.workers": "many"}}, "cluster.workers cannot be"),
        ({"set": ["pretrain.epochs=2"]}, "set must hold"),
        ({"one_study_per_patient": "perhaps"}, "one_study_per_patient must be true or false"),
        ({"command": "batch label", "dataset": None, "reports": "/r.csv", "scheme": "x"}, "--scheme"),
        ({"command": "sweep", "dataset": None, "spec": "smoke", "set": {"model.wdth": 8}}, "model.width"),
    ],
)
def test_a_wrong_spec_names_its_field(tmp_path, change, message):
    with pytest.raises(FirstreadError, match=message):
        load_job(written(tmp_path, RUN | change))


def test_a_sweeps_test_set_that_would_stay_behind_is_refused(tmp_path):
    (tmp_path / "mine.yaml").write_text("space: {pretrain.alpha: [1]}\ntest_sets: {nih: nih/labels.csv}")
    with pytest.raises(FirstreadError, match="test_sets: nih must be s3:// or an absolute path"):
        load_job(written(tmp_path, {"command": "sweep", "spec": "mine.yaml", "out": "s3://b/out"}))


def test_variables_that_only_sound_secret_are_sent(tmp_path):
    variables = {"TOKENIZERS_PARALLELISM": "false", "AWS_SHARED_CREDENTIALS_FILE": "/mnt/aws", "HF_TOKEN_PATH": "/t"}
    assert load_job(written(tmp_path, RUN | {"env": variables})).variables == variables


@pytest.mark.parametrize("change", [{"env": {"AWS_SECRET_ACCESS_KEY": "hunter2"}}, {"out": "s3://key:hunter2@b/out"}])
def test_a_secret_is_refused_and_not_repeated(tmp_path, change):
    with pytest.raises(FirstreadError, match="holds a secret") as caught:
        load_job(written(tmp_path, RUN | change))
    assert "hunter2" not in str(caught.value)
