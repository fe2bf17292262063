"""The `firstread` command in this process, through the same entry point as a shell's."""

import io
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from firstread.cli.main import main
from firstread.cluster.executor import RayExecutor
from firstread.pipeline.executor import LocalExecutor


class InProcess(LocalExecutor, RayExecutor):
    """To put in RayExecutor's place, where starting workers would only cost time."""

    def connect(self):
        raise AssertionError("This command needs Ray.")


class Done(NamedTuple):
    status: int
    out: str
    err: str


def firstread(*arguments):
    handler = signal.getsignal(signal.SIGTERM)
    with (
        pytest.MonkeyPatch.context() as patch,
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
    ):
        patch.setattr(sys, "argv", ["firstread", *map(str, arguments)])
        try:
            with pytest.raises(SystemExit) as leaving:
                main()
        finally:
            signal.signal(signal.SIGTERM, handler)
    return Done(leaving.value.code, out.getvalue(), err.getvalue())
