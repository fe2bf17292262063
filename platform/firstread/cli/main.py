"""The `firstread` command: finds the subcommand, and turns users' errors into one message and an exit status."""

import os
import signal
import sys
from importlib import import_module

import typer

from firstread.core.errors import FirstreadError

# Each command's function, as "module:name" within this package. A Typer in its place is a group of commands.
COMMANDS = {
    "run": "run:run",
    "prepare": "run:prepare",
    "pretrain": "run:pretrain",
    "train-labels": "run:train_labels",
    "index": "run:index",
    "check": "check:check",
    "label": "label:label",
    "audit": "audit:audit",
    "predict": "predict:predict",
    "describe": "describe:describe",
    "evaluate": "evaluate:evaluate",
    "finetune": "finetune:finetune",
    "add-reports": "add_reports:add_reports",
    "serve": "serve:serve",
    "batch": "batch:batch",
    "sweep": "sweep:sweep",
    "submit": "submit:submit",
    "job": "submit:job",
    "preflight": "preflight:preflight",
}


def _about() -> None:
    """Labels, located findings and draft reports from chest X-rays. For research use only."""


def build_app(names: list[str]) -> typer.Typer:
    # Typer's own tracebacks print local variables, which may hold report text.
    app = typer.Typer(callback=_about, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    for name in names:
        module, _, attribute = COMMANDS[name].partition(":")
        command = getattr(import_module(f"firstread.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        build_app(asked or list(COMMANDS))(prog_name="firstread")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (FirstreadError, OSError) as error:
        print(f"firstread: {error}", file=sys.stderr)
        sys.exit(2)
