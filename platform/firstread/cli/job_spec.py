"""A job spec becomes a command line. Its fields are the command's own arguments and flags, and are checked as such."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import typer

from firstread.cli.main import COMMANDS, build_app
from firstread.cli.run_options import weight_overrides
from firstread.core import storage
from firstread.core.errors import FirstreadError, suggestion
from firstread.settings import specs
from firstread.settings.overrides import flatten

_NOT_JOBS = ("submit", "job", "serve")
_DATA_FIELDS = ("dataset", "data", "table", "images", "reports")
_SHARED_FIELDS = (*_DATA_FIELDS, "model", "from", "corrections", "view_check", "out")
_SENT_FIELDS = ("spec", "settings", "describe", "lexicon")
_SECRET_NAME = re.compile("(SECRET|TOKEN(?!IZER)|PASSWORD|CREDENTIAL|KEY)(?!.*_(FILE|PATH)$)", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/\s]*:[^\s]*@")
_PLACEHOLDER = "YOUR-BUCKET"


@dataclass
class Submission:
    arguments: list[str]
    files: dict[str, bytes] = field(default_factory=dict)
    """Small files of the user's, which travel with the code."""
    variables: dict[str, str] = field(default_factory=dict)


def load_job(
    name: str,
    *,
    data: Sequence[str] = (),
    start_from: str | None = None,
    weight: Sequence[str] = (),
    out: str | None = None,
    changes: list[str] | None = None,
) -> Submission:
    """`changes` are KEY=VALUE flags: a dotted key is a setting, and any other a field of the spec."""
    location = specs.locate(name, "jobs")
    fields = specs.read(location)
    try:
        words = str(fields.pop("command", "")).split()
        command = _command(words)
        parameters = {_field_name(parameter): parameter for parameter in command.params}
        given = flatten(changes or [])
        settings = flatten(_mapping(fields, "set")) | {key: value for key, value in given.items() if "." in key}
        variables = {str(key): str(value) for key, value in _mapping(fields, "env").items()}
        fields |= {key: value for key, value in given.items() if "." not in key}
        if data:
            fields[next((name for name in _DATA_FIELDS if name in parameters), "data")] = (
                list(data) if data[1:] else data[0]
            )
        # `--from` is the setting `start_from`, and is checked as one thing however it is given.
        start_from = start_from or fields.pop("start_from", None) or fields.get("from") or settings.get("start_from")
        settings.pop("start_from", None)
        fields |= {
            key: value for key, value in {"from": start_from, "weight": list(weight), "out": out}.items() if value
        }
        if settings:
            fields["set"] = [f"{key}={_text(value)}" for key, value in settings.items()]
        fields = {str(key).replace("-", "_"): value for key, value in fields.items() if value is not None}
        _check_no_secret(fields, variables)
        _check_fields(fields, parameters, " ".join(words))
        local = _local_files(fields, storage.parent(location))
        _check_settings(words[0], fields | local, flatten(fields.get("set", [])) | _weights(fields))
        sent = {key: f"{key}{Path(path).suffix}" for key, path in local.items()}
        arguments = _arguments(fields | sent, parameters)
        command.make_context(words[-1], list(arguments)).close()
    except typer.TyperException as error:
        raise FirstreadError(f"{location}: {getattr(error, 'format_message', error.__str__)()}") from None
    except FirstreadError as error:
        raise FirstreadError(f"{location}: {error}") from None
    files = {sent[key]: storage.read_bytes(path) for key, path in local.items()}
    return Submission([*words, *arguments], files, variables)


def _command(words: list[str]) -> Any:
    names = [name for name in COMMANDS if name not in _NOT_JOBS]
    if not words or words[0] not in names:
        raise FirstreadError(f"command must be one of {', '.join(names)}.{suggestion(' '.join(words), names)}")
    command: Any = typer.main.get_command(build_app(words[:1]))
    for word in words:
        if word not in getattr(command, "commands", {}):
            raise FirstreadError(f"command: there is no `firstread {' '.join(words)}`. Give each argument as a field.")
        command = command.commands[word]
    if getattr(command, "commands", None):
        raise FirstreadError(f"command must be {' or '.join(f'`{words[0]} {name}`' for name in command.commands)}.")
    return command


def _is_flag(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "option")


def _long_flag(parameter: Any) -> str:
    return str(max(parameter.opts, key=len))


def _field_name(parameter: Any) -> str:
    if _is_flag(parameter):
        return _long_flag(parameter).lstrip("-").replace("-", "_")
    return {"datasets": "dataset", "tables": "table"}.get(parameter.name, str(parameter.name))


def _mapping(fields: dict[str, Any], name: str) -> Mapping[str, Any]:
    value = fields.pop(name, None) or {}
    if not isinstance(value, Mapping):
        raise FirstreadError(f"{name} must hold `key: value` pairs.")
    return value


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _check_no_secret(fields: Mapping[str, Any], variables: Mapping[str, str]) -> None:
    """Anyone who can open the dashboard can read a job's command and variables."""
    secret = [f"env: {name}" for name in variables if _SECRET_NAME.search(name)]
    secret += [name for name, value in {**fields, **variables}.items() if _PASSWORD_IN_URL.search(_text(value))]
    if secret:
        raise FirstreadError(
            f"{secret[0]} holds a secret, which anyone with the dashboard could read. "
            "Give the nodes their own credentials."
        )


def _check_fields(fields: Mapping[str, Any], parameters: Mapping[str, Any], command: str) -> None:
    for name, value in fields.items():
        if name not in parameters:
            raise FirstreadError(f"`{command}` has no field '{name}'.{suggestion(name, [*parameters, 'env'])}")
        takes_many = parameters[name].multiple or parameters[name].nargs == -1
        if isinstance(value, Mapping) or (isinstance(value, list) and not takes_many):
            raise FirstreadError(f"{name} takes one value. Settings go under `set`.")
        for place in map(str, _listed(value)) if name in _SHARED_FIELDS else ():
            if _PLACEHOLDER in place:
                raise FirstreadError(f"{name} still says {_PLACEHOLDER}. Edit the spec, or give --set {name}=LOCATION.")
            _check_shared(name, place)
    for name, parameter in parameters.items():
        if parameter.required and name not in fields:
            raise FirstreadError(f"`{command}` needs the field '{name}'.")


def _check_shared(name: str, place: str) -> None:
    if not (storage.is_remote(place) or place.startswith("/")):
        raise FirstreadError(f"{name} must be s3:// or an absolute path on the cluster, not '{place}'.")


def _local_files(fields: Mapping[str, Any], folder: str) -> dict[str, str]:
    """A relative name is looked for beside the spec, then in the current folder."""
    found = {}
    for name in _SENT_FIELDS:
        if name in fields and not storage.is_remote(given := str(fields[name])):
            beside = storage.join(folder, given)
            found[name] = beside if storage.stamp(beside) else specs.locate(given, "tune") if name == "spec" else given
    return found


def _weights(fields: Mapping[str, Any]) -> dict[str, Any]:
    tables = [str(table) for name in _DATA_FIELDS for table in _listed(fields.get(name, []))]
    return weight_overrides([*map(str, _listed(fields.get("weight", [])))], tables)


def _check_settings(command: str, fields: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    from firstread.settings import resolve_settings

    preset, file = fields.get("preset"), fields.get("settings")
    if command == "sweep":
        from firstread.pipeline.sweep.plan import SweepPlan
        from firstread.pipeline.sweep.spec import load_sweep_spec

        if not storage.is_remote(fields["spec"]):
            SweepPlan(load_sweep_spec(fields["spec"]), preset, settings, default_preset="gpu")
            for name, table in specs.read(fields["spec"]).get("test_sets", {}).items():
                _check_shared(f"spec: test_sets: {name}", table)
    elif command == "finetune":
        from firstread.settings.finetune import resolve_finetune

        resolve_finetune("classifier", preset or "gpu", settings)
    else:
        resolve_settings(preset, settings, None if file and storage.is_remote(file) else file)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _arguments(fields: Mapping[str, Any], parameters: Mapping[str, Any]) -> list[str]:
    flags, positional = [], []
    for name, parameter in parameters.items():
        for value in _listed(fields.get(name, [])):
            if not _is_flag(parameter):
                positional.append(_text(value))
            elif not parameter.is_flag:
                flags.append(f"{_long_flag(parameter)}={_text(value)}")
            elif _text(value) not in ("true", "false"):
                raise FirstreadError(f"{name} must be true or false.")
            else:
                flags += [_long_flag(parameter)] if _text(value) == "true" else parameter.secondary_opts[:1]
    return [*flags, "--", *positional] if any(word.startswith("-") for word in positional) else [*positional, *flags]
