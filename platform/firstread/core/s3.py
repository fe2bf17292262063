"""S3, under one configuration.

boto3 finds the credentials, endpoint, region and certificates as the AWS CLI does, and does the writing. pyarrow reads
many times more small ranges a second, so it does the reading, with what boto3 found.
"""

import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firstread.core.errors import StorageUnavailable

if TYPE_CHECKING:
    from pyarrow.fs import FileSystem

SCHEME = "s3://"
write_guards: dict[str, Callable[[], None]] = {}
"""By folder, what is called before each change below it, and may raise to prevent the change."""

# pyarrow raises a plain OSError for every failure, so only its message tells an outage from a refusal.
_PASSING = ("NETWORK_CONNECTION", "SLOW_DOWN", "SERVICE_UNAVAILABLE", "INTERNAL_FAILURE", "REQUEST_TIMEOUT")
_PYARROW_OUTAGES = (*(f"AWS Error {name}" for name in _PASSING), "HTTP status 5", "HTTP status 429")
_connecting = threading.Lock()


def _is_outage(error: BaseException | None) -> bool:
    from ssl import SSLCertVerificationError

    from botocore.exceptions import ClientError, ConnectionError, HTTPClientError

    causes = []
    while error is not None:
        causes.append(error)
        error = error.__cause__ or error.__context__
    if any(isinstance(cause, SSLCertVerificationError) for cause in causes):
        return False
    for cause in causes:
        if isinstance(cause, ClientError):
            return status_of(cause) >= 500 or status_of(cause) == 429
        if isinstance(cause, ConnectionError | HTTPClientError):
            return True
    return any(sign in str(causes[0]) for sign in _PYARROW_OUTAGES)


def status_of(error: Any) -> int:
    """The HTTP status of one of botocore's ClientErrors."""
    return int(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))


@contextmanager
def typed_errors(location: str | Path, verb: str = "read") -> Iterator[None]:
    """Whatever either library raises becomes StorageUnavailable or a plain OSError."""
    try:
        yield
    except (StorageUnavailable, FileNotFoundError):
        raise
    except Exception as error:
        if not str(location).startswith(SCHEME):
            raise
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        if not isinstance(error, OSError | Boto3Error | BotoCoreError | ClientError):
            raise
        kind = StorageUnavailable if _is_outage(error) else OSError
        raise kind(f"Could not {verb} {location}: {error}") from error


class Bucket:
    def __init__(self, name: str) -> None:
        import ssl

        import boto3
        import botocore.session
        from botocore.config import Config
        from botocore.exceptions import ClientError

        settings = botocore.session.Session()
        session = boto3.Session(botocore_session=settings)
        self.name, self._credentials = name, session.get_credentials()
        bundle = settings.get_config_variable("ca_bundle") or os.environ.get("REQUESTS_CA_BUNDLE")
        self._bundle = str(Path(bundle).expanduser()) if bundle else ssl.get_default_verify_paths().cafile
        # Without credentials, a public bucket can still be read.
        config = None if self._credentials else Config(signature_version=botocore.UNSIGNED)
        self.client = session.client("s3", verify=self._bundle, config=config)
        try:
            reply = self.client.head_bucket(Bucket=name)
        except ClientError as refusal:
            if _is_outage(refusal):
                raise
            reply = refusal.response
        region = reply["ResponseMetadata"].get("HTTPHeaders", {}).get("x-amz-bucket-region")
        if region and region != self.client.meta.region_name:
            self.client = session.client("s3", region, verify=self._bundle, config=config)
        self._reader = lru_cache(maxsize=1)(self._connect_reader)

    def reader(self) -> "FileSystem":
        """Ask again for each use: boto3 renews credentials that are about to expire, and pyarrow cannot."""
        keys = self._credentials.get_frozen_credentials() if self._credentials else None
        with _connecting:
            return self._reader(keys)

    def _connect_reader(self, keys: Any) -> "FileSystem":
        from urllib.parse import urlsplit
        from urllib.request import getproxies, proxy_bypass

        from pyarrow.fs import AwsStandardS3RetryStrategy, S3FileSystem

        meta = self.client.meta
        endpoint = urlsplit(meta.endpoint_url)
        address = urlsplit(self.client.generate_presigned_url("head_bucket", {"Bucket": self.name}))
        identity = {"anonymous": True}
        if keys:
            identity = {"access_key": keys.access_key, "secret_key": keys.secret_key, "session_token": keys.token}
        return S3FileSystem(
            **identity,
            region="us-east-1" if meta.region_name in (None, "aws-global") else meta.region_name,
            scheme=endpoint.scheme,
            endpoint_override=meta.endpoint_url.partition("://")[2].rstrip("/"),
            force_virtual_addressing=not address.path.rstrip("/").endswith(f"/{self.name}"),
            tls_ca_file_path=self._bundle,
            proxy_options=None if proxy_bypass(endpoint.netloc) else getproxies().get(endpoint.scheme),
            retry_strategy=AwsStandardS3RetryStrategy(meta.config.retries.get("total_max_attempts", 3)),
        )


def _split(location: str) -> tuple[str, str]:
    bucket, _, key = location.removeprefix(SCHEME).partition("/")
    return bucket, key


def bucket_of(location: str) -> Bucket:
    """A process keeps its connection until its variables change, or a login tool rewrites the credentials file."""
    variables = tuple((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
    written_at = None
    with suppress(OSError, RuntimeError):
        written_at = (
            Path(os.environ.get("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")).expanduser().stat().st_mtime
        )
    with _connecting:
        return _connected(_split(location)[0], os.getpid(), variables, written_at)


@lru_cache(maxsize=32)
def _connected(name: str, *circumstances: object) -> Bucket:
    return Bucket(name)


def request(operation: str, location: str, **arguments: Any) -> Any:
    """One of boto3's operations on an object."""
    bucket, key = _split(location)
    return getattr(bucket_of(location).client, operation)(Bucket=bucket, Key=key, **arguments)


def _guard(location: str) -> None:
    for folder, guard in list(write_guards.items()):
        if location.startswith(f"{folder}/"):
            guard()


def upload(source: Path, location: str) -> None:
    """boto3 abandons a failed upload, where closing a pyarrow stream would publish the part that was sent."""
    _guard(location)
    with typed_errors(location, "write"):
        request("upload_file", location, Filename=str(source))


def copy(source: str, target: str) -> None:
    _guard(target)
    with typed_errors(target, "write"):
        request("copy", target, CopySource=dict(zip(("Bucket", "Key"), _split(source), strict=True)))


def delete(location: str) -> None:
    """An object, or all that lie below it."""
    _guard(location)
    with typed_errors(location, "remove"):
        files, path = bucket_of(location).reader(), location.removeprefix(SCHEME)
        kind = files.get_file_info(path).type.name
        if kind != "NotFound":
            (files.delete_dir if kind == "Directory" else files.delete_file)(path)


class RemoteFile(io.RawIOBase):
    """An object open for reading, which outlasts the credentials that it was opened with."""

    def __init__(self, location: str) -> None:
        self._location, self._position = location, 0
        with typed_errors(location):
            self._open()
            self._size: int = self._file.size()

    def _open(self) -> None:
        files = bucket_of(self._location).reader()
        self._file, self._opener = files.open_input_file(self._location.removeprefix(SCHEME)), files

    def read_at(self, length: int, offset: int) -> bytes:
        """Threads may share it."""
        if (length := min(length, self._size - offset)) <= 0:
            return b""
        with typed_errors(self._location):
            opener = self._opener
            try:
                content: bytes = self._file.read_at(length, offset)
            except OSError:
                if bucket_of(self._location).reader() is opener:
                    raise
                self._open()
                content = self._file.read_at(length, offset)
        return content

    def read(self, size: int | None = -1) -> bytes:
        content = self.read_at(self._size if size is None or size < 0 else size, self._position)
        self._position += len(content)
        return content

    def readall(self) -> bytes:
        return self.read()

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer).cast("B")
        content = self.read(len(view))
        view[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
