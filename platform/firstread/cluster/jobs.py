"""Sends a firstread command to a cluster through Ray's Jobs API, with this very code, and follows it."""

import asyncio
import logging
import secrets
import shlex
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import requests
from ray.exceptions import AuthenticationError
from ray.job_submission import JobDetails, JobStatus, JobSubmissionClient

import firstread
from firstread.cluster.ray_internals import job_hook_variable
from firstread.cluster.session import environment
from firstread.core.errors import FirstreadError

_HOOK = "firstread.cluster.job_hook.prefer_own_python"
_PAUSE_S = 1.0
_RECONNECT_FOR_S = 60.0
_STOPPED_STATUS = 130


class Jobs:
    """The jobs of the cluster whose dashboard is at `address`."""

    def __init__(self, address: str) -> None:
        self.address = _dashboard_url(address)
        for name in ("ray", "ray.dashboard.modules.dashboard_sdk", "ray.dashboard.modules.job.sdk"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        # Ray's client lets RAY_ADDRESS overrule the address that it is given, but not this variable.
        with self._explained(), environment({"RAY_API_SERVER_ADDRESS": self.address}):
            self._client = JobSubmissionClient(self.address)

    def submit(self, arguments: Sequence[str], files: Mapping[str, bytes], variables: Mapping[str, str]) -> str:
        """Start `firstread ARGUMENTS` beside `files`, and return the job's id."""
        with tempfile.TemporaryDirectory() as folder, self._explained():
            shutil.copytree(
                Path(firstread.__file__).parent, Path(folder, "firstread"), ignore=shutil.ignore_patterns("__pycache__")
            )
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            job_id: str = self._client.submit_job(
                entrypoint=entrypoint(arguments, files),
                submission_id=f"firstread-{arguments[0]}-{secrets.token_hex(4)}",
                runtime_env={"working_dir": folder, "env_vars": {**variables, job_hook_variable(): _HOOK}},
            )
        return job_id

    def describe(self, job_id: str) -> dict[str, Any]:
        return _summary(self._details(job_id))

    def describe_all(self) -> list[dict[str, Any]]:
        with self._explained():
            jobs = [job for job in self._client.list_jobs() if job.submission_id]
        return [_summary(job) for job in sorted(jobs, key=lambda job: job.start_time or 0)]

    def stop(self, job_id: str) -> None:
        self._details(job_id)
        with self._explained():
            self._client.stop_job(job_id)
        while not self._details(job_id).status.is_terminal():
            time.sleep(_PAUSE_S)

    def follow(self, job_id: str) -> int:
        """Copy the job's log to standard error until it ends, and return its exit status."""
        self._details(job_id)
        shown = 0
        lost_at: float | None = None

        async def copy() -> None:
            nonlocal shown, lost_at
            received = 0
            async for text in self._client.tail_job_logs(job_id):
                # After a reconnection the log starts over.
                print(text[max(0, shown - received) :], end="", file=sys.stderr, flush=True)
                received += len(text)
                shown, lost_at = max(shown, received), None

        while True:
            try:
                asyncio.run(copy())
                job = self._client.get_job_info(job_id)
                if job.status.is_terminal():
                    break
            except (aiohttp.ClientError, OSError, RuntimeError):
                lost_at = lost_at or time.monotonic()
                if time.monotonic() - lost_at > _RECONNECT_FOR_S:
                    raise FirstreadError(
                        f"Lost the connection to the cluster at {self.address}. Job {job_id} may still run."
                    ) from None
            time.sleep(_PAUSE_S)
        if job.status == JobStatus.FAILED and job.driver_exit_code is None:
            print(job.message, file=sys.stderr)
        elif job.status == JobStatus.STOPPED or (job.driver_exit_code or 0) < 0:
            ending = "stopped" if job.status == JobStatus.STOPPED else "killed, perhaps for lack of memory"
            print(f"\nJob {job_id} was {ending}. Submit it again to resume.", file=sys.stderr)
        return _exit_status(job) or 0

    def _details(self, job_id: str) -> JobDetails:
        with self._explained():
            return self._client.get_job_info(job_id)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthenticationError:
            raise FirstreadError(
                f"The cluster at {self.address} did not accept the token. "
                "Put the cluster's token in RAY_AUTH_TOKEN, in the "
                "file that RAY_AUTH_TOKEN_PATH names, or in ~/.ray/auth_token. If it has none, "
                "set RAY_AUTH_MODE=disabled."
            ) from None
        except (ConnectionError, requests.RequestException):
            raise FirstreadError(f"No Ray dashboard answers at {self.address}; its usual port is 8265.") from None
        except RuntimeError as error:
            raise FirstreadError(f"The cluster at {self.address} refused: {error}") from None


def entrypoint(arguments: Sequence[str], files: Collection[str]) -> str:
    """The shell line of a job, which starts in the folder that holds the code and `files`.

    It leaves that folder: a second node on the same disk unpacks it anew, and torch dies in a deleted folder.
    Ray gives the driver one thread, but scoring runs there.
    """
    words = []
    for argument in arguments:
        flag, equals, value = argument.rpartition("=")
        if value in files and "=" not in flag:
            words.append(f'{flag and shlex.quote(flag)}{equals}"$OLDPWD"/{shlex.quote(value)}')
        else:
            words.append(shlex.quote(argument))
    return f"cd .. && exec env -u OMP_NUM_THREADS python -m firstread {' '.join(words)}"


def _dashboard_url(address: str) -> str:
    url = address if "://" in address else f"http://{address}"
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError
        port = parts.port or socket.getservbyname(parts.scheme)
    except ValueError:
        raise FirstreadError("--address is the dashboard's URL, such as http://head:8265, with no password.") from None
    if not requests.utils.get_environ_proxies(url):
        # Ray's client has no timeout.
        try:
            socket.create_connection((parts.hostname, port), timeout=10).close()
        except OSError:
            raise FirstreadError(f"No Ray dashboard answers at {url}; its usual port is 8265.") from None
    return url.rstrip("/")


def _exit_status(job: JobDetails) -> int | None:
    if job.status == JobStatus.FAILED:
        code = job.driver_exit_code or 1
        return code if code > 0 else 128 - code
    return {JobStatus.SUCCEEDED: 0, JobStatus.STOPPED: _STOPPED_STATUS}.get(job.status)


def _summary(job: JobDetails) -> dict[str, Any]:
    def moment(milliseconds: int | None) -> str | None:
        return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat() if milliseconds else None

    return {
        "id": job.submission_id,
        "status": job.status.value.lower(),
        "exit_status": _exit_status(job),
        "started": moment(job.start_time),
        "ended": moment(job.end_time),
        "command": job.entrypoint.rpartition("python -m ")[2],
    }
