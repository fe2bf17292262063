"""Runs first in each process of a submitted job."""

import os
import sys
from pathlib import Path


def prefer_own_python() -> None:
    """Make `python` mean Ray's own, also where Ray was started from an environment that was never activated."""
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
