"""Whatever a user can get wrong gives one line, its exit status, no traceback, and changes no file of theirs."""

import errno
import json
import os
import re
import resource
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from tests.cli.calls import InProcess, firstread
from tests.datasets.archive import save

from firstread.cluster.executor import RayExecutor
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.datasets.phantoms import write_phantoms
from firstread.lexicon.descriptions import shipped_descriptions, to_yaml
from firstread.settings.cluster import ClusterSettings

SMALLEST = "--preset demo --set model.image_size=48 --set pretrain.epochs=1 --set labels.epochs=1"
FILM = "data/images/phantom00000-1.png"
TAKE_A_MODEL = [
    f"predict MODEL {FILM}",
    "evaluate MODEL data/labels.csv --out out",
    "finetune classify MODEL data/labels.csv --out out",
    "add-reports MODEL data/pairs.csv --out out",
    "batch predict MODEL data/images --out out",
    "serve MODEL --port 0",
]
TAKE_A_TABLE = [
    "run TABLE --out out",
    "check TABLE",
    "sweep smoke --data TABLE --out out",
    "label TABLE",
    "audit TABLE",
    "add-reports model TABLE --out out",
    "evaluate model TABLE --out out",
    "finetune segment model TABLE --out out",
    "batch label TABLE --out out",
    "batch predict model TABLE --out out",
]
KEEP_A_FOLDER = [
    "run data --out OUT",
    "sweep smoke --out OUT",
    "finetune classify model data/labels.csv --out OUT",
    "add-reports model data/pairs.csv --out OUT",
    "batch label data/pairs.csv --out OUT",
    "batch predict model data/images --out OUT",
]
WRITE = [
    *KEEP_A_FOLDER,
    "evaluate model data/labels.csv --out OUT",
    "audit data/pairs.csv --out OUT",
    "label data/pairs.csv --out OUT/labels.csv",
    "check data --left-out OUT/rows.csv",
    "describe silicosis --model absent --out OUT/new.yaml",
    f"predict model {FILM} --out OUT/readings.jsonl",
    f"predict model {FILM} --overlay OUT",
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_phantoms(folder / "data", 12, 0)
    save(folder / "mine/thesis.tex", "Mine.")
    save(folder / "binary", bytes(range(256)))
    save(folder / "new.yaml", to_yaml({"lump": shipped_descriptions()["mass"]}))
    return folder


@pytest.fixture(autouse=True)
def home(files, tiny_model, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    shutil.copytree(tiny_model, tmp_path / "model", copy_function=os.link)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    return tmp_path


@pytest.fixture
def without_ray(monkeypatch):
    monkeypatch.setattr(RayExecutor, "connect", lambda _: pytest.fail("Ray was started."))
    monkeypatch.setattr("firstread.service.launch.ray_session", lambda _: pytest.fail("Ray was started."))


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr("firstread.cluster.executor.RayExecutor", InProcess)


def stamps():
    return {name: storage.stamp(name) for name in storage.list_files(".")}


def refusal(command):
    """The one line that a command ends with, having changed no file and left no part of one."""
    before = stamps()
    done = firstread(*shlex.split(command))
    assert (done.status, done.out) == (2, ""), done
    *progress, message = done.err.splitlines()
    assert message.startswith("firstread: ") and "firstread:" not in "".join(progress), done.err
    assert before.items() <= stamps().items()
    assert not list(Path().rglob("*.partial"))
    return message


def replace_file(path, content):
    """The tests' model is linked here, and must stay as it is."""
    Path(path).unlink()
    if content is not None:
        save(Path(path), content)


@pytest.mark.parametrize("command", TAKE_A_TABLE)
def test_a_wrong_table_or_column(without_ray, command):
    assert "absent.csv" in refusal(command.replace("TABLE", "absent.csv"))
    assert "not UTF-8" in refusal(command.replace("TABLE", "binary"))
    assert "A path is empty" in refusal(command.replace("TABLE", "''"))
    assert "gs:// locations are not supported" in refusal(command.replace("TABLE", "gs://bucket/pairs.csv"))
    assert "no column 'Text'" in refusal(command.replace("TABLE", "data/pairs.csv") + " --column report=Text")


@pytest.mark.parametrize("command", TAKE_A_MODEL)
def test_a_wrong_model_folder_or_one_of_a_newer_format(without_ray, command):
    assert "mine is not a model folder" in refusal(command.replace("MODEL", "mine"))
    replace_file("model/model.json", json.dumps({"format": 2}))
    assert "model is a model of format 2" in refusal(command.replace("MODEL", "model"))


@pytest.mark.parametrize("command", WRITE)
def test_an_output_below_a_file(without_ray, command):
    assert "binary" in refusal(command.replace("OUT", "binary"))
    assert "binary is a file" in refusal(command.replace("OUT", "binary/below"))


@pytest.mark.parametrize("command", KEEP_A_FOLDER)
def test_an_output_folder_that_holds_something_else(without_ray, command):
    assert "--out" in refusal(command.replace("OUT", "mine"))
    assert storage.list_files("mine") == ["thesis.tex"]


@pytest.mark.parametrize("command", WRITE)
def test_a_read_only_output(without_ray, monkeypatch, command):
    # Permissions do not stop root, so the disk's refusal is imitated.
    def mkdir(path, *_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    monkeypatch.setattr(Path, "mkdir", mkdir)
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)
    assert refusal(command.replace("OUT", "out")).endswith("it is read-only.")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run data --out out --preset gpus", "Did you mean 'gpu'"),
        ("run data --out out --set epochs=3", "Did you mean 'pretrain.epochs'"),
        ("run data --out out --settings binary", "not valid YAML"),
        ("run data --out out --set pretrain.withheld=nodul", "Did you mean 'nodule'"),
        ("run data --out out --set pretrain.descriptions=absent.yaml", "no file at absent.yaml"),
        ("run data --out out --set model.backbone=./absent", "./absent"),
        ("run data --out out --corrections absent.csv", "no file at absent.csv"),
        ("run data --out out --images mine", "None of the images"),
        ("run data --out out --encoding ansi-ish", "is not an encoding"),
        ("run --out ''", "A path is empty"),
        ("run --out s3://", "s3://BUCKET/PATH"),
        ("label data/pairs.csv --out mine", "mine is a folder"),
        ("label data/pairs.csv --out data/pairs.csv", "would overwrite the input"),
        ("label /dev/null", "is a pipe"),
        ("audit data/pairs.csv --out ''", "A path is empty"),
        ("evaluate model data/labels.csv --out out --by site", "no column 'site'"),
        ("finetune classify model data/labels.csv --out out --fraction 10", "0.1 is 10%"),
        ("finetune classify model data/labels.csv --out out --set pretrain.epochs=3", "'finetune.epochs'"),
        ("sweep smok --out out", "Did you mean 'smoke'"),
        ("submit binary --dry-run", "not valid YAML"),
        ("preflight --preset none", "no preset 'none'"),
    ],
)
def test_a_wrong_flag_is_named_before_any_work(without_ray, command, cause):
    assert cause in refusal(command)


def test_each_file_of_a_model_may_be_lost_cut_or_mixed_up(home, tiny_model):
    for name in storage.list_files("model"):
        whole = (tiny_model / name).read_bytes()
        other = b"{}" if name.endswith(".json") else (tiny_model / "view_check.safetensors").read_bytes()
        # A tokenizer's settings are optional.
        for content in {None, whole[: len(whole) // 2], other} - {whole} if "_config" not in name else ():
            replace_file(f"model/{name}", content)
            assert "model" in refusal(f"predict model {FILM} --describe new.yaml"), name
            Path(f"model/{name}").unlink(missing_ok=True)
            os.link(tiny_model / name, f"model/{name}")


def test_a_file_name_that_is_not_utf_8():
    name = os.fsdecode(b"mine/caf\xe9.png")
    shutil.copy(FILM, name)
    assert json.loads(firstread("predict", "model", name).out)["image"] == "mine/caf?.png"
    assert "not UTF-8" in firstread("predict", "model", "mine").err


@contextmanager
def room_for(size):
    """Past this size a file cannot grow, whichever library writes it."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_run_that_fills_its_disk_goes_on_once_there_is_room(in_process):
    run = f"run data --out out {SMALLEST}"
    for size, stage in ((10_000, "shards/parts"), (300_000, "view_check"), (10_000_000, "cache/texts")):
        with room_for(size):
            done = firstread(*run.split())
        assert done.status == 2 and re.search(
            f"^firstread: Could not write .*{stage}.*Make room.*\n\\Z", done.err, re.M
        )
        assert not list(Path().rglob("*.partial"))
    assert firstread(*run.split()).status == 0


@pytest.mark.parametrize(
    "command",
    [
        "label data/pairs.csv --out",
        "label data/pairs.csv --format csv --out",
        "label data/pairs.csv --format csv --scheme chexpert --out",
        f"predict model {FILM} --out",
        f"predict model {FILM} --text --out",
        "predict model binary --text --out",
    ],
)
def test_a_file_is_replaced_only_if_the_command_wrote_it_and_there_is_room(command):
    for other in ("mine/thesis.tex", "data/labels.csv", "model/model.json", "new.yaml", FILM):
        assert "did not write it" in refusal(f"{command} {other}")
    statuses = [firstread(*command.split(), "result").status for _ in range(2)]
    assert statuses in ([0, 0], [1, 1])
    with room_for(20):
        assert "Could not write result" in refusal(f"{command} result")


@pytest.mark.drill
@pytest.mark.ray
def test_a_full_disk_under_a_ray_worker_is_not_tried_again(shared_ray, home):
    def fill(*_):
        import torch
        from safetensors.torch import save_file

        with (home / "attempts").open("a") as attempts:
            attempts.write("x")
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000, before[1]))
        try:
            with storage.new_file(home / "weights") as path:
                save_file({"weights": torch.zeros(5_000_000)}, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    with RayExecutor(ClusterSettings()) as executor, pytest.raises(FirstreadError, match=r"^Could not write .*room"):
        executor.train(fill, folder=str(home), on_report=print)
    assert (home / "attempts").read_text() == "x"


@pytest.fixture
def offline(monkeypatch, home):
    """Puts the encoders in folders, then takes away the hub's cache and the network. Gives the hosts asked for."""
    from huggingface_hub import constants, hf_hub_download

    shutil.copytree("model/text_encoder", "text", copy_function=os.link)
    for name in ("config.json", "model.safetensors"):
        save(home / "image" / name, Path(hf_hub_download("timm/resnet18.a1_in1k", name)).read_bytes())
    asked = []

    def refuse(*address, **_):
        asked.append(address)
        raise OSError(errno.ENETUNREACH, "No network.")

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(home / "no cache"))
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    return asked


def test_without_a_network_an_encoder_is_named_and_folders_do(in_process, offline, monkeypatch):
    run, text, image = f"run data --out out {SMALLEST}", "--set model.text_encoder=text", "--set model.backbone=image"
    with monkeypatch.context() as patch:
        # The hub's client would try for half a minute.
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        assert "all-MiniLM-L6-v2' could not be loaded" in refusal(run)
        assert "resnet18.a1_in1k' could not be loaded" in refusal(f"{run} {text}")
        assert "could not be loaded" in refusal("describe silicosis")
    offline.clear()
    assert firstread(*f"{run} {text} {image}".split()).status == 0
    assert firstread(*f"predict out/model {FILM} --describe new.yaml".split()).status == 0
    assert offline == []


def started(command, **options):
    words = [sys.executable, "-m", "firstread", *command.split()]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    # A shell's background job ignores Ctrl-C, and passes that on.
    return subprocess.Popen(words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)


@pytest.mark.parametrize("command", ["label data/pairs.csv", "predict model" + " data/images" * 9])
def test_a_closed_pipe_ends_a_command_without_a_word(command):
    reading, writing = os.pipe()
    os.close(reading)
    with started(command, stdout=writing) as process:
        os.close(writing)
        assert (process.stderr.read(), process.wait()) == ("", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_standard_output_on_a_full_disk():
    with Path("/dev/full").open("w") as full, started("--version", stdout=full) as process:
        assert (process.stderr.read(), process.wait()) == ("firstread: No space left on device\n", 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_command_says_so_and_writes_nothing(number):
    os.mkfifo("terms.yaml")
    # The pipe opens once the command reads it, and holds the command there.
    with started("label data/pairs.csv --lexicon terms.yaml --out labels.csv") as process, Path("terms.yaml").open("w"):
        process.send_signal(number)
        assert (process.communicate(), process.returncode) == (("", "firstread: Stopped.\n"), 130)
    assert not Path("labels.csv").exists()
