"""docs/reference/commands.md, from the commands' own help."""

import inspect
from enum import Enum
from typing import get_args

from tests.docs.generate.descriptions import Undescribed
from tests.docs.generate.markdown import document, one_of, prose, table
from typer.core import TyperArgument
from typer.main import get_command

from firstread.cli.main import COMMANDS, build_app

INTRODUCTION = """
This page lists every command with its arguments and options. Add `--help` to a command to see the same text in your
terminal. The option `--set` changes the [settings](settings.md), and `firstread --version` prints the version.
"""


def page():
    commands = dict(_leaves("firstread", get_command(build_app(list(COMMANDS)))))
    first_lines = {name: _help(command).partition("\n\n")[0] for name, command in commands.items()}
    overview = [(f"[`{name}`](#{name.replace(' ', '-')})", line) for name, line in first_lines.items()]
    parts = [prose(INTRODUCTION), table(("Command", "What it does"), overview)]
    listed = {}
    for name, command in commands.items():
        rows = tuple((f"`{_spelling(each)}`", _meaning(each)) for each in _arguments_first(command))
        usage = " ".join([name, *(_spelling(each) for each in _arguments_first(command) if _is_in_usage(each))])
        parts += [f"## {name}", prose(_help(command)), f"```text\n{usage} [OPTIONS]\n```"]
        if (first := listed.setdefault(rows, name)) == name:
            parts.append(table(("Argument or option", "Meaning"), rows))
        else:
            parts.append(f"It takes the same arguments and options as [`{first}`](#{first.replace(' ', '-')}).")
    return document("Commands", *parts)


def _leaves(name, command):
    if not hasattr(command, "commands"):
        yield name, command
    for word, below in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {word}", below)


def _help(item):
    if not item.help:
        raise Undescribed(f"{item.name} needs a help text, which the manual shows.")
    return inspect.cleandoc(item.help)


def _arguments_first(command):
    return sorted(command.params, key=lambda parameter: not isinstance(parameter, TyperArgument))


def _is_in_usage(parameter):
    return parameter.required or isinstance(parameter, TyperArgument)


def _types(parameter):
    annotation = parameter.type_descriptor.annotation
    return [kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type)]


def _spelling(parameter):
    if isinstance(parameter, TyperArgument):
        name = (parameter.metavar or parameter.name.upper()) + "..." * (parameter.nargs == -1)
        return name if parameter.required else f"[{name}]"
    if parameter.is_flag:
        return parameter.opts[0]
    is_number = not {int, float}.isdisjoint(_types(parameter))
    return f"{parameter.opts[0]} {parameter.metavar or ('N' if is_number else parameter.name.upper())}"


def _meaning(parameter):
    sentences = [_help(parameter)]
    sentences += [f"It is {one_of(kind)}." for kind in _types(parameter) if issubclass(kind, Enum)]
    if parameter.envvar:
        sentences.append(f"Default: the variable `{parameter.envvar}`.")
    elif isinstance(parameter.show_default, str):
        sentences.append(f"Default: {parameter.show_default}.")
    elif parameter.default is not None and parameter.default is not False:
        sentences.append(f"Default: `{parameter.default}`.")
    return " ".join(sentences)
