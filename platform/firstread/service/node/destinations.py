"""Where results go: another DICOM node, or a DICOMweb server."""

import re
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pydicom import uid
from pynetdicom import AE, evt
from pynetdicom.association import Association
from pynetdicom.status import code_to_category

from firstread.core.dicomweb import DUPLICATE, DicomWeb, is_url
from firstread.core.errors import FirstreadError, StorageUnavailable
from firstread.service.node.options import TITLE_PATTERN, TlsFiles

_RESULT_CLASSES = (uid.Comprehensive3DSRStorage, uid.SecondaryCaptureImageStorage)
_CONNECT_S, _ANSWER_S = 10, 60
_ADDRESS = rf"(?P<tls>tls://)?(?P<title>{TITLE_PATTERN})@(?P<host>[\w.-]+|\[[\da-fA-F:]+\]):(?P<port>\d{{1,5}})"

Send = Callable[[Path], None]
"""Raises StorageUnavailable if the destination is away, and FirstreadError if it refuses this file."""


class Destination(Protocol):
    def connected(self) -> AbstractContextManager[Send]: ...


@dataclass(frozen=True)
class DimseDestination:
    own_title: str
    title: str
    host: str
    port: int
    tls: ssl.SSLContext | None

    def __str__(self) -> str:
        return f"{self.title}@{self.host}:{self.port}"

    @contextmanager
    def connected(self) -> Iterator[Send]:
        entity = AE(self.own_title)
        entity.connection_timeout, entity.acse_timeout, entity.dimse_timeout = _CONNECT_S, _CONNECT_S, _ANSWER_S
        for kind in _RESULT_CLASSES:
            entity.add_requested_context(kind, [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
        tls = (self.tls, self.host) if self.tls else None
        opened: list[Any] = [(evt.EVT_CONN_OPEN, _tune)]
        try:
            association = entity.associate(self.host, self.port, ae_title=self.title, tls_args=tls, evt_handlers=opened)
        except OSError as error:
            raise StorageUnavailable(f"{self} cannot be reached: {error.strerror}.") from None
        if not association.is_established:
            raise StorageUnavailable(f"{self} {self._why_not(association)}.")
        try:
            yield lambda path: self._send(association, path)
        finally:
            association.release()

    def _why_not(self, association: Association) -> str:
        if association.is_rejected:
            return f"turned {self.own_title} away: {association.acceptor.primitive.reason_str}"  # type: ignore[union-attr]
        if association.rejected_contexts:
            return "accepts neither structured reports nor secondary captures"
        return "cannot be reached" + (", or its TLS handshake failed" if self.tls else "")

    def _send(self, association: Association, path: Path) -> None:
        try:
            status = association.send_c_store(path).get("Status")
        except RuntimeError:
            status = None
        except ValueError:
            kinds = " or ".join(
                str(each.abstract_syntax and each.abstract_syntax.name) for each in association.rejected_contexts
            )
            raise FirstreadError(f"{self} does not accept {kinds}.") from None
        if status is None:
            raise StorageUnavailable(f"{self} broke off a transfer.")
        if status != DUPLICATE and code_to_category(status) not in ("Success", "Warning"):
            raise FirstreadError(f"{self} refused a result with status 0x{status:04X}.")


def _tune(event: Any) -> None:
    """Otherwise each object waits 40 ms for an acknowledgement, and a peer that stops reading holds us up."""
    connection = event.assoc.dul.socket.socket
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.settimeout(_ANSWER_S)


@dataclass(frozen=True)
class WebDestination:
    server: DicomWeb

    def __str__(self) -> str:
        return self.server.root

    @contextmanager
    def connected(self) -> Iterator[Send]:
        yield lambda path: self.server.store(path.read_bytes())


def destination_at(address: str, own_title: str, tls: TlsFiles) -> Destination:
    if is_url(address):
        return WebDestination(DicomWeb(address, tls.client_context()))
    found = re.fullmatch(_ADDRESS, address)
    if not found or not 0 < int(found["port"]) < 2**16:
        raise FirstreadError("--send-to is AET@HOST:PORT, tls://AET@HOST:PORT, or the URL of a DICOMweb service.")
    context = tls.client_context() if found["tls"] else None
    return DimseDestination(own_title, found["title"], found["host"].strip("[]"), int(found["port"]), context)
