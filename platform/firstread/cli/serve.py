"""`firstread serve`: the HTTP service and the viewer, on Ray Serve."""

import re
from typing import Annotated, Any

import typer

from firstread.cli.predict import AllowChildrenOption, TemplateOption
from firstread.core.errors import FirstreadError


def _node_option(help_text: str, metavar: str | None = None, **limits: Any) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="DICOM node", **limits)


def serve(
    model: Annotated[
        str,
        typer.Argument(
            help="A model folder. If you put another model there, the service switches to it without stopping."
        ),
    ],
    host: Annotated[
        str,
        typer.Option(help="The address to listen on. Any other than loopback needs a token in FIRSTREAD_API_TOKEN."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port. 0 takes any free one.")] = 8000,
    also: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=MODEL", help="Also serve this model, at /v1/models/NAME/read. May be repeated."),
    ] = None,
    template: TemplateOption = None,
    allow_children: AllowChildrenOption = False,
    batch_size: Annotated[int, typer.Option(min=1, max=256, help="The most films in one forward pass.")] = 8,
    cores: Annotated[
        int | None, typer.Option(min=1, help="The CPU cores for each replica of a model. Default: all.")
    ] = None,
    max_replicas: Annotated[int, typer.Option(min=1, help="The most replicas that each model gets under load.")] = 1,
    max_pending: Annotated[
        int, typer.Option(min=1, help="The most requests that may wait at once. Further ones get status 429.")
    ] = 64,
    address: Annotated[
        str | None,
        typer.Option(help="The address of a Ray cluster to serve on. Default: a private Ray on this machine."),
    ] = None,
    store: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="Keep images and readings in this folder, for the worklist and for `monitor`."
        ),
    ] = None,
    keep_days: Annotated[
        float | None, typer.Option(min=0, help="How many days the store keeps a study. Default: 30.")
    ] = None,
    dicom_port: Annotated[
        int | None, _node_option("Also receive and read DICOM studies on this port. Needs --store.", min=0, max=65535)
    ] = None,
    send_to: Annotated[
        str | None,
        _node_option(
            "Where to send results: AET@HOST:PORT, tls://AET@HOST:PORT or a DICOMweb URL. Without it, studies are "
            "only read for the worklist.",
            "PEER",
        ),
    ] = None,
    ae_title: Annotated[
        str | None,
        _node_option("The AE title that senders must call, and that results come from. Default: FIRSTREAD.", "AET"),
    ] = None,
    dicom_host: Annotated[
        str | None,
        _node_option(
            "The address to listen on. Any other than loopback needs --allow-sender. Default: 127.0.0.1.", "HOST"
        ),
    ] = None,
    allow_sender: Annotated[
        list[str] | None,
        _node_option(
            "An address or network that may send images, such as PACS@10.1.2.3 or 10.1.2.0/24. May be repeated. "
            "Default: this machine.",
            "[AET@]ADDRESS",
        ),
    ] = None,
    quiet_seconds: Annotated[
        float | None,
        _node_option("Read a study once no new image of it has arrived for this many seconds. Default: 5.", min=0),
    ] = None,
    dicom_cert: Annotated[
        str | None, _node_option("The node's certificate. With it, senders must use TLS.", "PEM")
    ] = None,
    dicom_key: Annotated[str | None, _node_option("The private key of the node's certificate.", "PEM")] = None,
    dicom_ca: Annotated[
        str | None,
        _node_option("The certificate of the authority that signs for the senders and the destination.", "PEM"),
    ] = None,
) -> None:
    """Serve a model over HTTP, and optionally as a DICOM node.

    The viewer is at / and the description of the API is at /docs.
    """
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
