"""`firstread submit` sends a job to a cluster; `firstread job` follows, lists and stops jobs."""

import json
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from firstread.cli import run_options as flags
from firstread.core.errors import FirstreadError

if TYPE_CHECKING:
    from firstread.cluster.jobs import Jobs

Address = Annotated[
    str | None,
    typer.Option(envvar="RAY_API_SERVER_ADDRESS", help="The URL of the cluster's dashboard, such as http://head:8265."),
]
JobId = Annotated[str, typer.Argument(metavar="ID", help="The id that `submit` printed.")]

job = typer.Typer(help="Follow, list or stop submitted jobs.", no_args_is_help=True)


def submit(
    spec: Annotated[
        str,
        typer.Argument(
            metavar="SPEC", help="A YAML file that describes the job, or the name of a shipped one, such as run."
        ),
    ],
    address: Address = None,
    data: Annotated[
        list[str] | None, typer.Option(help="Use this table in place of the spec's. May be repeated.")
    ] = None,
    start_from: flags.From = None,
    weight: flags.Weight = None,
    out: Annotated[str | None, typer.Option(help="Use this folder in place of the spec's `out`.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change a setting if KEY has a dot, and otherwise a field of the spec. May be repeated.",
        ),
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", help="Print the job's id and return, without following its log.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the spec and print its command, without sending it.")
    ] = False,
) -> None:
    """Send a job to a Ray cluster, together with your copy of firstread.

    The command follows the job's log, and exits with the job's status.
    """
    from firstread.cli.job_spec import load_job

    planned = load_job(spec, data=data or (), start_from=start_from, weight=weight or (), out=out, changes=changes)
    if dry_run:
        typer.echo(shlex.join(["firstread", *planned.arguments]))
        return
    jobs = _jobs(address)
    job_id = jobs.submit(planned.arguments, planned.files, planned.variables)
    typer.echo(job_id)
    if not detach:
        _follow(jobs, job_id)


@job.command()
def status(
    job_id: Annotated[str | None, typer.Argument(metavar="ID", help="The id of a job. Default: every job.")] = None,
    address: Address = None,
) -> None:
    """Print a JSON line for each job: its status, exit status, times and command."""
    jobs = _jobs(address)
    for summary in [jobs.describe(job_id)] if job_id else jobs.describe_all():
        typer.echo(json.dumps(summary))


@job.command()
def logs(job_id: JobId, address: Address = None) -> None:
    """Follow a job's log from its start, and exit with its status."""
    _follow(_jobs(address), job_id)


@job.command()
def stop(job_id: JobId, address: Address = None) -> None:
    """Stop a job. Submitting it again resumes from its last checkpoint."""
    jobs = _jobs(address)
    jobs.stop(job_id)
    typer.echo(json.dumps(jobs.describe(job_id)))


def _jobs(address: str | None) -> "Jobs":
    if not address:
        raise FirstreadError("Give the cluster's dashboard with --address, such as http://head:8265.")
    from firstread.cluster.jobs import Jobs

    return Jobs(address)


def _follow(jobs: "Jobs", job_id: str) -> None:
    try:
        raise typer.Exit(jobs.follow(job_id))
    except KeyboardInterrupt:
        typer.echo(f"\nThe job runs on. To stop it: firstread job stop {job_id} --address {jobs.address}", err=True)
        raise
