"""`firstread serve`: the HTTP service and the viewer, on Ray Serve."""

import re
from typing import Annotated

import typer

from firstread.cli.predict import AllowChildrenOption, TemplateOption
from firstread.core.errors import FirstreadError


def serve(
    model: Annotated[str, typer.Argument(help="A model folder. When it comes to hold another model, that rolls in.")],
    host: Annotated[str, typer.Option(help="Any address but loopback needs FIRSTREAD_API_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    also: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=MODEL", help="Host another model, such as a fine-tuned one, at /v1/models/NAME/read."
        ),
    ] = None,
    template: TemplateOption = None,
    allow_children: AllowChildrenOption = False,
    batch_size: Annotated[int, typer.Option(min=1, max=256, help="The most films in one forward pass.")] = 8,
    cores: Annotated[int | None, typer.Option(min=1, help="Cores for each replica. Default: all.")] = None,
    max_replicas: Annotated[int, typer.Option(min=1, help="How far each model scales out under load.")] = 1,
    max_pending: Annotated[int, typer.Option(min=1, help="Requests held at once. Any more get 429.")] = 64,
    address: Annotated[str | None, typer.Option(help="A Ray cluster to serve on. Default: a private one.")] = None,
) -> None:
    """Serve a model over HTTP, with a viewer at / and the API's description at /docs."""
    from firstread.service.launch import serve_until_stopped
    from firstread.service.options import MODEL_NAME, ServiceOptions

    others: dict[str, str] = {}
    for entry in also or []:
        name, _, folder = entry.partition("=")
        if not re.fullmatch(MODEL_NAME, name) or not folder or name in others:
            raise FirstreadError(f"--also {entry}: expected NAME=MODEL, each NAME once, of letters, digits, - and _.")
        others[name] = folder
    options = ServiceOptions(
        model=model,
        others=others,
        template=template,
        allow_children=allow_children,
        batch_size=batch_size,
        cores=cores,
        max_replicas=max_replicas,
        max_pending=max_pending,
    )
    serve_until_stopped(options, host, port, address)
