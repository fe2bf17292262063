"""Checks that a wheel holds every file of the package, and that it works from outside the checkout."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = """
import sys, firstread
from firstread.cli.main import COMMANDS, build_app
from firstread.lexicon import Lexicon
from firstread.lexicon.descriptions import descriptions_for
assert firstread.__file__.startswith(sys.argv[1]), firstread.__file__
assert firstread.label("Small left effusion.").labels["pleural_effusion"] == "present"
assert descriptions_for(Lexicon.load()) and build_app(list(COMMANDS))
"""

with zipfile.ZipFile(sys.argv[-1]) as wheel, tempfile.TemporaryDirectory() as folder:
    shipped = [ROOT / "platform" / "firstread", ROOT / "jobs", ROOT / "tune"]
    files = [path for source in shipped for path in source.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    packed = {wheel.read(name) for name in wheel.namelist()}
    if missing := [str(path.relative_to(ROOT)) for path in files if path.read_bytes() not in packed]:
        sys.exit(f"The wheel lacks: {', '.join(missing)}")
    wheel.extractall(folder)
    subprocess.run(
        [sys.executable, "-c", PROGRAM, folder], cwd="/", env=os.environ | {"PYTHONPATH": folder}, check=True
    )
print("The wheel is whole.")
