"""`firstread serve`: the HTTP service and the viewer, on Ray Serve."""

import re
from typing import Annotated, Any

import typer

from firstread.cli.predict import AllowChildrenOption, TemplateOption
from firstread.core.errors import FirstreadError


def _node_option(help_text: str, metavar: str | None = None, **limits: Any) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="DICOM node", **limits)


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
    store: Annotated[
        str | None, typer.Option(metavar="DIR", help="Keep images and readings here, for the worklist and `monitor`.")
    ] = None,
    keep_days: Annotated[
        float | None, typer.Option(min=0, help="How long the store keeps a study. Default: 30.")
    ] = None,
    dicom_port: Annotated[
        int | None, _node_option("Also be a DICOM node, which reads what it is sent. Needs --store.", min=0, max=65535)
    ] = None,
    send_to: Annotated[
        str | None, _node_option("Where results go: AET@HOST:PORT, tls://AET@HOST:PORT or a DICOMweb URL.", "PEER")
    ] = None,
    ae_title: Annotated[str | None, _node_option("What the node is called. Default: FIRSTREAD.", "AET")] = None,
    dicom_host: Annotated[
        str | None, _node_option("Where the node listens. Default: 127.0.0.1. Another needs --allow-sender.", "HOST")
    ] = None,
    allow_sender: Annotated[
        list[str] | None, _node_option("An address or network that may send. Repeat it for each.", "[AET@]ADDRESS")
    ] = None,
    quiet_seconds: Annotated[
        float | None, _node_option("Read a study when no image of it has come for this long. Default: 5.", min=0)
    ] = None,
    dicom_cert: Annotated[
        str | None, _node_option("The node's certificate. With it, senders must use TLS.", "PEM")
    ] = None,
    dicom_key: Annotated[str | None, _node_option("That certificate's private key.", "PEM")] = None,
    dicom_ca: Annotated[
        str | None, _node_option("Who signs the certificates of senders and of the destination.", "PEM")
    ] = None,
) -> None:
    """Serve a model over HTTP, with a viewer at / and the API's description at /docs, and as a DICOM node."""
    from firstread.service.launch import serve_until_stopped
    from firstread.service.node.options import AllowedSender, NodeOptions, TlsFiles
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
    node_settings: dict[str, Any] = {
        "host": dicom_host,
        "title": ae_title,
        "senders": [AllowedSender.parse(entry) for entry in allow_sender] if allow_sender else None,
        "send_to": send_to,
        "quiet_seconds": quiet_seconds,
        "tls": TlsFiles(dicom_cert, dicom_key, dicom_ca) if dicom_cert or dicom_key or dicom_ca else None,
    }
    given = {name: value for name, value in node_settings.items() if value is not None}
    if given and dicom_port is None:
        raise FirstreadError("--send-to and the other options of the DICOM node need --dicom-port.")
    if store is None and dicom_port is not None:
        raise FirstreadError("--dicom-port needs --store DIR: an image is kept on disk before it is acknowledged.")
    if store is None and keep_days is not None:
        raise FirstreadError("--keep-days needs --store DIR. Without a store, nothing is kept.")
    node = None if dicom_port is None else NodeOptions(dicom_port, **given)
    serve_until_stopped(options, host, port, address, store, keep_days, node)
