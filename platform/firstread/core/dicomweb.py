"""A DICOMweb server: searching it (QIDO-RS), fetching an image (WADO-RS) and storing an object (STOW-RS)."""

import logging
import os
import ssl
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from email.message import Message
from functools import cached_property
from http import HTTPStatus
from typing import Any

import httpx

from firstread.core.errors import FirstreadError, OversizedImage, StorageUnavailable

TOKEN_VARIABLE = "FIRSTREAD_DICOMWEB_TOKEN"
PAGE = 200
DUPLICATE = 0x0111
"""The status with which some archives refuse an object that they already have."""
_TIMEOUT_S = 60
_DICOM, _JSON = 'multipart/related; type="application/dicom"', "application/dicom+json"
_FAILED_OBJECTS, _FAILURE_REASON = "00081198", "00081197"

# It logs each URL, and these hold UIDs.
logging.getLogger("httpx").setLevel(logging.WARNING)


class RequestRefused(FirstreadError):
    def __init__(self, server: str, status: int) -> None:
        super().__init__(server, status)
        self.server, self.status = server, status

    def __str__(self) -> str:
        denied = self.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        advice = f" Put a token in {TOKEN_VARIABLE}, or USER:PASSWORD@ in the URL." if denied else ""
        return f"The DICOMweb server at {self.server} answered with status {self.status}.{advice}"


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def first_value(match: Mapping[str, Any], tag: str) -> str:
    return str(next(iter(match.get(tag, {}).get("Value") or [""])) or "")


class DicomWeb:
    """It follows no redirect and uses no proxy, so nothing goes to a server that the user did not name."""

    def __init__(self, url: str, tls: ssl.SSLContext | None = None) -> None:
        try:
            given = httpx.URL(url)
        except httpx.InvalidURL:
            given = httpx.URL()
        if not given.host:
            raise FirstreadError("A DICOMweb URL is http[s]://HOST[:PORT]/PATH, such as https://pacs/dicom-web.")
        self.root = str(given.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/")
        """Without the password and the query, so that it can be shown."""
        self.query = dict(given.params)
        self._login = (given.username, given.password) if given.username else None
        self._token, self._tls = os.environ.get(TOKEN_VARIABLE, "").strip(), tls

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the credentials, and makes its own connections."""
        return {name: value for name, value in vars(self).items() if name != "_client"}

    @cached_property
    def _client(self) -> httpx.Client:
        return httpx.Client(
            auth=self._login,
            headers={"Authorization": f"Bearer {self._token}"} if self._token else {},
            verify=self._tls or ssl.create_default_context(),
            trust_env=False,
            timeout=_TIMEOUT_S,
        )

    @contextmanager
    def _request(self, method: str, url: str, also: int = HTTPStatus.OK, **options: Any) -> Iterator[httpx.Response]:
        """`also` is a status that the caller deals with, as it does with those of success."""
        try:
            with self._client.stream(method, url, **options) as response:
                if response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
                    raise StorageUnavailable(str(RequestRefused(self.root, response.status_code)))
                if not response.is_success and response.status_code != also:
                    raise RequestRefused(self.root, response.status_code)
                yield response
        except httpx.TransportError as error:
            raise StorageUnavailable(f"The DICOMweb server at {self.root} did not answer: {error}.") from None

    def search(self, path: str, key_tag: str, query: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Every match, once by its `key_tag`. A server may cut a page short, so the last is one with nothing new."""
        found: dict[str, dict[str, Any]] = {}
        offset = 0
        while True:
            page = self._page(f"{self.root}/{path}", {**query, "limit": PAGE, "offset": offset})
            matches = {first_value(match, key_tag): match for match in page}
            if matches.keys() <= found.keys():
                if len(page) >= PAGE:
                    raise FirstreadError(
                        f"The DICOMweb server at {self.root} does not page its results, "
                        "so some would be missed. Narrow the URL's query."
                    )
                return list(found.values())
            found |= matches
            offset += len(page)

    def _page(self, url: str, query: Mapping[str, Any]) -> list[dict[str, Any]]:
        with self._request("GET", url, params=query, headers={"Accept": _JSON}) as response:
            try:
                page = response.json() if response.read() else []
            except ValueError:
                page = None
        if not isinstance(page, list) or not all(isinstance(match, dict) for match in page):
            raise FirstreadError(f"{self.root} is not the root of a DICOMweb service, such as .../dicom-web.")
        return page

    def fetch(self, url: str, most_bytes: int) -> bytes:
        """An image's file, in the transfer syntax that it is stored in."""
        body = bytearray()
        with self._request("GET", url, headers={"Accept": f"{_DICOM}; transfer-syntax=*"}) as response:
            for piece in response.iter_bytes():
                body += piece
                if len(body) > most_bytes:
                    raise OversizedImage(f"The file has more than the limit of {most_bytes:,} bytes.")
        header = Message()
        header["Content-Type"] = response.headers.get("Content-Type", "")
        if not (boundary := header.get_boundary()):
            return bytes(body)
        start = body.find(b"\r\n\r\n", body.find(boundary.encode())) + 4
        return bytes(memoryview(body)[start : body.rfind(f"\r\n--{boundary}--".encode())])

    def store(self, content: bytes) -> None:
        """Raises unless the server says that it has the object."""
        boundary = uuid.uuid4().hex
        opening, closing = f"--{boundary}\r\nContent-Type: application/dicom\r\n\r\n", f"\r\n--{boundary}--\r\n"
        headers = {"Content-Type": f"{_DICOM}; boundary={boundary}", "Accept": _JSON}
        body = opening.encode() + content + closing.encode()
        with self._request(
            "POST", f"{self.root}/studies", HTTPStatus.CONFLICT, content=body, headers=headers
        ) as answer:
            answer.read()
        if not _is_receipt(answer):
            raise FirstreadError(f"The DICOMweb server at {self.root} did not store the object.")


def _is_receipt(answer: httpx.Response) -> bool:
    """A duplicate counts as stored. A page that asks for a login does not, though it has status 200."""
    kind = answer.headers.get("Content-Type", "")
    if "json" not in kind or not answer.content:
        return answer.status_code == HTTPStatus.OK and "html" not in kind
    # Some servers wrap their one answer in a list.
    [receipt] = listed if isinstance(listed := answer.json(), list) else [listed]
    if failed := receipt.get(_FAILED_OBJECTS, {}).get("Value"):
        return all(first_value(each, _FAILURE_REASON) == str(DUPLICATE) for each in failed)
    return answer.is_success
