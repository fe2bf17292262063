"""`firstread describe`: aspect descriptions for new findings, from a language model."""

import os
from typing import Annotated

import typer

from firstread.core.errors import FirstreadError

DEFAULT_MODEL = "Qwen/Qwen2.5-1.5B-Instruct"


def describe(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME", help="The findings to describe. Quote a name of several words.")
    ],
    out: Annotated[str | None, typer.Option(help="A new YAML file to write. Default: standard output.")] = None,
    model: Annotated[
        str | None,
        typer.Option(help=f"A transformers model or folder, or a model of the endpoint. Default: {DEFAULT_MODEL}."),
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(
            help="The URL of an OpenAI-compatible server, ending in /v1. Its key is read from OPENAI_API_KEY."
        ),
    ] = None,
    attempts: Annotated[
        int, typer.Option(min=1, max=20, help="How many times to ask for an aspect before giving up.")
    ] = 4,
    timeout: Annotated[float, typer.Option(min=0.1, help="Seconds to wait for each of the endpoint's answers.")] = 120,
) -> None:
    """Have a language model describe new findings.

    The result is a YAML file. Check and edit it, and then give it to `predict --describe`.
    """
    from firstread.core import storage
    from firstread.core.progress import say
    from firstread.inference.language_models import Endpoint, LocalModel
    from firstread.lexicon.descriptions import finding_name, to_yaml
    from firstread.pipeline.describe import UnusableReply, describe_finding

    findings = list(dict.fromkeys(map(finding_name, names)))
    if out and storage.exists(out):
        raise FirstreadError(f"{out} already exists, and may hold edits. Name a new file.")
    if out:
        storage.require_writable(storage.parent(out))
    if endpoint and not model:
        raise FirstreadError("--endpoint needs --model, the name of a model that it serves.")
    name = model or DEFAULT_MODEL
    writer = Endpoint(endpoint, name, os.environ.get("OPENAI_API_KEY"), timeout) if endpoint else LocalModel(name)

    described = {}
    try:
        for finding in findings:
            say(f"Describing {finding}")
            try:
                described[finding] = describe_finding(finding, writer, attempts)
            except UnusableReply as error:
                say(f"firstread: {error} Try a larger model, or more --attempts.")
    finally:
        # What was finished is kept even if the endpoint fails on a later finding.
        if described:
            text = f"# Model-written by {writer.name!r}. Have a clinician check every line.\n{to_yaml(described)}"
            if out:
                storage.write_bytes(out, text.encode())
            else:
                typer.echo(text, nl=False)
    if len(described) < len(findings):
        raise typer.Exit(1)
