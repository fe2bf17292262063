"""The `firstread` command: finds the subcommand, and turns users' errors into one message and an exit status."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from firstread import __version__
from firstread.core.errors import FirstreadError
from firstread.core.threads import available_cores

_MOST_CODEC_THREADS = 8

# Each command's function, as "module:name" within this package. A Typer in its place is a group of commands.
COMMANDS = {
    "run": "run:run",
    "prepare": "run:prepare",
    "pretrain": "run:pretrain",
    "train-labels": "run:train_labels",
    "index": "run:index",
    "check": "check:check",
    "phantoms": "phantoms:phantoms",
    "label": "label:label",
    "audit": "audit:audit",
    "predict": "predict:predict",
    "describe": "describe:describe",
    "evaluate": "evaluate:evaluate",
    "calibrate": "calibrate:calibrate",
    "compare": "compare:compare",
    "monitor": "monitor:monitor",
    "finetune": "finetune:finetune",
    "add-reports": "add_reports:add_reports",
    "export": "export:export",
    "serve": "serve:serve",
    "batch": "batch:batch",
    "similar": "similar:similar",
    "sweep": "sweep:sweep",
    "submit": "submit:submit",
    "job": "submit:job",
    "preflight": "preflight:preflight",
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"firstread {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Label reports, train a model that finds and locates findings on chest X-rays, and draft reports with it.

    For research use only. Start with `firstread run --out runs/demo`, which trains on synthetic images.
    """


def build_app(names: list[str]) -> typer.Typer:
    # Typer's own tracebacks print local variables, which may hold report text.
    app = typer.Typer(
        callback=_about,
        rich_markup_mode="markdown",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name in names:
        module, _, attribute = COMMANDS[name].partition(":")
        command = getattr(import_module(f"firstread.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _run(arguments: list[str]) -> int | str | None:
    """The command's status. Typer turns Ctrl-C and a closed pipe into statuses too, so those are raised again."""
    asked = [name for name in arguments[:1] if name in COMMANDS]
    try:
        build_app(asked or list(COMMANDS))(arguments, prog_name="firstread")
    except SystemExit as leaving:
        cause = leaving.__context__
        cause = cause.__cause__ if isinstance(cause, typer.Exit) else cause
        if isinstance(cause, BrokenPipeError | KeyboardInterrupt):
            raise cause from None
        sys.stdout.flush()
        return leaving.code
    return 0


def _silence(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _drop_unwritten_output() -> None:
    """Python would try again on exit, and print its failure."""
    try:
        sys.stdout.flush()
    except OSError:
        _silence(sys.stdout.fileno())


def _skip_the_last_collection() -> None:
    """Triton would then list each object that is left as a leak. Every other exit handler has run by now."""
    gc.freeze()
    _silence(2)


def _hang_up(*_: object) -> None:
    """A closing terminal sends the signal twice, and the second must not cut the clearing up short."""
    signal.signal(signal.SIGHUP, lambda *_: None)
    raise KeyboardInterrupt


def main() -> None:
    # Collecting garbage while torch is imported, and again at exit, takes over a second.
    gc.set_threshold(50_000)
    atexit.register(_skip_the_last_collection)
    # Without a network, the hub's client would print twenty lines before our one.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # After each matrix product, NumPy's threads would spin on cores that the network needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Pillow holds the GIL while it decodes JPEG 2000, so only the codec's own threads can use the other cores.
    os.environ.setdefault("OPJ_NUM_THREADS", str(min(_MOST_CODEC_THREADS, available_cores())))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, _hang_up)
    try:
        sys.exit(_run(sys.argv[1:]))
    except BrokenPipeError:
        sys.exit(141)
    except KeyboardInterrupt:
        with suppress(OSError):
            print("firstread: Stopped.", file=sys.stderr)
        sys.exit(130)
    except FirstreadError as error:
        print(f"firstread: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"firstread: {where}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
    finally:
        _drop_unwritten_output()
