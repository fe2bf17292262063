import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import firstread

PACKAGE = Path(firstread.__file__).parent
STORED = Path(__file__).parent / "inference/format_1/model"
ROOMS = [
    *("core", "settings", "lexicon", "reports", "images", "datasets", "metrics", "models", "drafting", "inference"),
    *("export", "store", "evaluation", "monitoring", "training", "pipeline", "cluster", "service", "cli"),
]


def imports_of(room):
    for path in (PACKAGE / room).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield path.name, node.module


def test_every_room_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(ROOMS)


@pytest.mark.parametrize("room", ROOMS)
def test_a_room_imports_only_the_rooms_above_it(room):
    banned = [f"firstread.{below}" for below in ROOMS[ROOMS.index(room) + 1 :]]
    banned += [] if room in ("cluster", "service") else ["ray"]
    banned += ["torch"] if ROOMS.index(room) < ROOMS.index("models") else []
    found = {each for each in imports_of(room) if any(f"{each[1]}.".startswith(f"{name}.") for name in banned)}
    # The test for a usable GPU imports torch only when it is asked.
    assert found - {("gpus.py", "torch")} == set()


def test_no_two_classes_have_one_name():
    nodes = (node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from firstread.cli.main import *; build_app(list(COMMANDS)); firstread.label('Clear.')", {"torch", "ray"}),
        ("import firstread.training.pretraining", {"ray", "faiss", "pydicom", "boto3", "pydantic"}),
        (f"firstread.Reader.load({str(STORED)!r})", {"transformers", "sklearn", "ray"}),
    ],
)
def test_light_paths_load_no_heavy_library(code, unwanted):
    program = f"import sys, firstread; {code}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert unwanted & set(loaded.split()) == set()
