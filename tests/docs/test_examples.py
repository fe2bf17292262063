"""Runs each page's commands and Python in order, as a reader would, but for those of `manual.NOT_RUN`.

| In the manual | Here |
|---|---|
| Data, runs and models | Phantoms and the small model: see stand_ins.py. The tutorial starts in an empty folder |
| Every preset | `demo`, at its smallest |
| `run`, on a page that is not in TRAINING_PAGES | `prepare`, and then the small model |
| A download | A stand-in, made of phantoms |
| Ray's workers, for training and decoding | This process. Sweeps, `batch` and `serve` use the tests' shared Ray |
| s3://BUCKET | A folder |
| `submit` | With --dry-run |
| Any host and port | A free port on loopback; for `describe`, a mock's |
"""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from tests.cli.calls import InProcess, firstread
from tests.cli.test_describe import TEXTS, listed, server  # noqa: F401
from tests.datasets.archive import save
from tests.docs import stand_ins
from tests.docs.manual import DOCS, PAGES, ROOT, blocks, commands, is_run

from firstread.cli.job_spec import load_job
from firstread.datasets.corrections import Corrections
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import load_descriptions
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.spec import load_sweep_spec
from firstread.reports import Labeller
from firstread.settings import PRESETS, resolve_settings

LANGUAGES = ("sh", "bash", "console", "python")
ON_RAY = ("sweep", "batch", "preflight", "serve")
SMALLEST = {"data.phantom_patients": 30, "model.image_size": 48, "pretrain.epochs": 1, "labels.epochs": 1}
ADDED_FLAGS = {
    "submit": ["--dry-run"],
    "phantoms": [f"--patients={stand_ins.PATIENTS}"],
    "finetune": ["--set=finetune.epochs=1", "--set=finetune.image_size=48"],
}
TRAINING_PAGES = {
    DOCS / f"{name}.md" for name in ("tutorial", "own-data", "encoders", "architecture", "reference/new-findings")
}


def examples(page):
    """In order: ("python", a block) or ("shell", a command)."""
    for language, text in blocks(page, *LANGUAGES):
        if language == "python":
            yield language, text
        else:
            yield from (("shell", command) for command in commands(language, text) if is_run(command))


class Terminal(ExitStack):
    def __init__(self, folder, request, trains):
        super().__init__()
        self._trains = trains
        self.folder, self._fixture = folder, request.getfixturevalue
        self._service, self._url, self._names = self.enter_context(ExitStack()), None, {}

    def python(self, text):
        text = text.replace("s3://BUCKET", f"{self.folder}/BUCKET")
        if text.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(text, self._names, "the manual", None, 0)
            assert doctest.DocTestRunner().run(session).failed == 0
        else:
            exec(text, self._names)

    def shell(self, command):
        command = command.replace("s3://BUCKET", f"{self.folder}/BUCKET")
        if command.startswith("firstread "):
            self._firstread(shlex.split(command.partition(" > ")[0])[1:])
        elif exported := re.match(r"export (\w+)=", command):
            self._fixture("monkeypatch").setenv(exported[1], self._bash(f'{command}; printf %s "${exported[1]}"'))
        elif command.startswith("curl ") and "https://" in command:
            stand_ins.download(self.folder / command.rpartition("/")[2], self._fixture("archive"))
        elif command.startswith("curl "):
            assert self._url, "No service was started."
            self._bash(re.sub(r"http://[^/\s]+", self._url, command) + " --fail --noproxy '*'")
        else:
            self._bash(command)

    def _bash(self, command):
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        done = subprocess.run(["bash", "-ec", command], env=os.environ | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        return done.stdout

    def _firstread(self, words):
        if words[0] == "serve":
            return self._serve(words)
        if "--endpoint" in words:
            (mock := self._fixture("server")).replies = [listed(TEXTS)]
            words[words.index("--endpoint") + 1] = f"http://127.0.0.1:{mock.server_port}/v1"
        if "--score" in words:
            stand_ins.tick_every_row(self.folder / words[-1])
        shared = words[0] == "run" and not self._trains
        command = ["prepare" if shared else words[0], *words[1:], *ADDED_FLAGS.get(words[0], [])]
        with pytest.MonkeyPatch.context() as patch:
            if words[0] not in ON_RAY:
                patch.setattr("firstread.cluster.executor.RayExecutor", InProcess)
            done = firstread(*command)
        assert done.status == 0, f"{words}\n{done.err}"
        if shared and not (model := self.folder / words[words.index("--out") + 1] / "model").exists():
            stand_ins.linked(self._fixture("tiny_model"), model)
        return None

    def _serve(self, words):
        self._service.close()
        token = {name: value for name, value in os.environ.items() if name == "FIRSTREAD_API_TOKEN"}
        command = [sys.executable, "-m", "firstread", *words, "--host=127.0.0.1", "--port=0", "--cores=1"]
        process = subprocess.Popen(command, env=self._fixture("shared_ray") | token, stderr=subprocess.PIPE, text=True)
        self._service.callback(process.communicate, timeout=300)
        self._service.callback(process.terminate)
        said = []
        for line in process.stderr:
            if serving := re.search(r"at (http://\S+)", line):
                self._url = serving[1]
                return
            said.append(line)
        pytest.fail("".join(said))


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    stand_ins.write_archive(folder := tmp_path_factory.mktemp("archive"))
    return folder


@pytest.fixture
def terminal(page, archive, tmp_path, monkeypatch, request):
    if request.node.get_closest_marker("ray"):
        # Now, so that Ray inherits neither this folder nor what a page exports.
        request.getfixturevalue("shared_ray")
    smallest = resolve_settings("demo", SMALLEST)
    for name in PRESETS:
        monkeypatch.setitem(PRESETS, name, replace(smallest, preset=name))
    if page.name != "tutorial.md":
        stand_ins.furnish(tmp_path, archive, request.getfixturevalue("tiny_run"))
    monkeypatch.chdir(tmp_path)
    with Terminal(tmp_path, request, trains=page in TRAINING_PAGES) as opened:
        yield opened
    # Each run holds two copies of the text encoder.
    shutil.rmtree(tmp_path)


def marked(page):
    used = {text.split()[1] for _, text in examples(page) if text.startswith("firstread ")}
    marks = [pytest.mark.ray] if used & {*ON_RAY} else []
    if marks or page in TRAINING_PAGES or "finetune" in used:
        marks.append(pytest.mark.drill)
    return pytest.param(page, id=str(page.relative_to(ROOT)), marks=marks)


@pytest.mark.parametrize("page", [marked(page) for page in PAGES if any(examples(page))])
def test_a_page_works_from_top_to_bottom(terminal, page):
    for language, text in examples(page):
        getattr(terminal, language)(text)


def test_the_example_files_load(tmp_path):
    def file(page, language="yaml"):
        return str(save(tmp_path / f"example.{language}", stand_ins.example(page, language)))

    assert "hampton_hump" in Lexicon.load(file("reference/labelling.md")).findings
    assert list(load_descriptions(file("reference/new-findings.md"))) == ["miliary_pattern"]
    assert SweepPlan(load_sweep_spec(file("sweeps.md")), None, {}, default_preset="cpu").spec.space
    assert Corrections(file("reference/tables.md", "csv"), Labeller(Lexicon.load())).coverage([{"study_id": "CXR12"}])
    save(tmp_path / "best.yaml", "pretrain.alpha: 0.2")
    assert load_job(file("cluster.md")).arguments[0] == "run"
