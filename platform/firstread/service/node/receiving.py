"""The storage SCP. It acknowledges an image only once the store has it on disk."""

import logging
import socket
import socketserver
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydicom import Dataset
from pynetdicom import AE, AllStoragePresentationContexts, build_context, evt
from pynetdicom.association import Association
from pynetdicom.transport import ThreadedAssociationServer

from firstread.core.errors import FirstreadError
from firstread.core.progress import say
from firstread.export.dicom import can_join
from firstread.images import MAX_BYTES
from firstread.images.dicom import TRANSFER_SYNTAXES, read_header
from firstread.images.tags import Tags, is_image, is_own_result
from firstread.service.node.options import NodeOptions
from firstread.service.replies import log_fault
from firstread.store import Store
from firstread.store.database import StoreFull
from firstread.store.intake import add_image, move_reading
from firstread.store.outbox import has_result

SUCCESS, OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0x0000, 0xA700, 0xC000
MAX_ASSOCIATIONS = 10
MAX_OBJECT_BYTES = MAX_BYTES + 20_000_000
"""A little more than can be read, so that an image just past that limit still gets a result that says so."""
PDU_BYTES = 2**17
_SILENCE_S = 60
_VERIFICATION = "1.2.840.10008.1.1"
_CLASSES = {_VERIFICATION, *(context.abstract_syntax for context in AllStoragePresentationContexts)}
# An A-ASSOCIATE-RJ's result, source and reason.
_CALLER_NOT_RECOGNISED = (1, 1, 3)

# It logs UIDs, and the messages of exceptions.
logging.getLogger("pynetdicom").setLevel(logging.CRITICAL + 1)


@dataclass
class _Transfer:
    """How far one association has come."""

    object_bytes: int = 0
    study: int | None = None
    arrived: float = 0.0


class _Receiver:
    def __init__(self, store: Store, options: NodeOptions) -> None:
        self._store, self._options = store, options
        self._transfers: dict[Association, _Transfer] = {}

    def handlers(self) -> list[Any]:
        return [
            (evt.EVT_REQUESTED, self._negotiate),
            (evt.EVT_DATA_RECV, self._count),
            (evt.EVT_C_STORE, self._answer_store),
            (evt.EVT_RELEASED, lambda event: self._leave_study(self._transfers.pop(event.assoc, _Transfer()))),
            (evt.EVT_ABORTED, lambda event: self._transfers.pop(event.assoc, None)),
            (evt.EVT_REJECTED, self._note_rejection),
        ]

    def _negotiate(self, event: Any) -> None:
        """Of the syntaxes that we decode, the sender's first choice is taken, so that it need not convert an image."""
        association, request = event.assoc, event.assoc.requestor.primitive
        if not self._options.admits(association.requestor.address, request.calling_ae_title):
            association.acse.send_reject(*_CALLER_NOT_RECOGNISED)
            self._note_rejection(event)
            association.kill()
            return
        proposed: dict[str, list[str]] = defaultdict(list)
        for context in request.presentation_context_definition_list:
            proposed[context.abstract_syntax] += [each for each in context.transfer_syntax if each in TRANSFER_SYNTAXES]
        association.acceptor.supported_contexts = [
            build_context(kind, syntaxes) for kind, syntaxes in proposed.items() if kind in _CLASSES and syntaxes
        ]
        self._transfers[association] = _Transfer()

    def _note_rejection(self, event: Any) -> None:
        self._transfers.pop(event.assoc, None)
        request, reason = event.assoc.requestor.primitive, event.assoc.acceptor.primitive.reason_str
        caller = f"{request.calling_ae_title}@{event.assoc.requestor.address}"
        say(f"The DICOM node turned away {caller}, which called {request.called_ae_title}: {reason}.")

    def _count(self, event: evt.Event) -> None:
        """An object is held in memory until it is whole, and DICOM does not announce its size."""
        if transfer := self._transfers.get(event.assoc):
            transfer.object_bytes += len(event.data)
            if transfer.object_bytes > MAX_OBJECT_BYTES:
                say(f"The DICOM node aborted the transfer of an object of over {MAX_OBJECT_BYTES:,} bytes.")
                del self._transfers[event.assoc]
                event.assoc.abort()

    def _answer_store(self, event: evt.Event) -> Dataset:
        transfer, answer = self._transfers.get(event.assoc, _Transfer()), Dataset()
        transfer.object_bytes = 0
        try:
            status, comment = self._take(event.encoded_dataset(), transfer)
        except StoreFull:
            status, comment = OUT_OF_RESOURCES, "The store's disk is full"
        except Exception as error:
            log_fault("Storing an image", error)
            status, comment = OUT_OF_RESOURCES, "The image could not be stored"
        answer.Status = status
        if comment:
            answer.ErrorComment = comment
            say(f"The DICOM node refused an image. {comment}.")
        return answer

    def _take(self, content: bytes, transfer: _Transfer) -> tuple[int, str]:
        header = read_header(content)
        if not (header and can_join(header)):
            return CANNOT_UNDERSTAND, "It is damaged, or lacks its study, series or instance UID"
        tags = Tags.of(header)
        if is_image(header) and not is_own_result(header) and not has_result(self._store, tags.instance_uid):
            study = add_image(self._store, content, tags, "dicom", time.time() + self._options.held_seconds).study
            if study != transfer.study:
                self._leave_study(transfer)
            transfer.study, transfer.arrived = study, time.time()
        return SUCCESS, ""

    def _leave_study(self, transfer: _Transfer) -> None:
        """Its sender has hung up or moved on, so the study waits only the short time."""
        study, transfer.study = transfer.study, None
        if study is not None and all(other.study != study for other in list(self._transfers.values())):
            move_reading(self._store, study, transfer.arrived + self._options.quiet_seconds)


class _Listener(ThreadedAssociationServer):
    daemon_threads = True
    request_queue_size = 64
    options: NodeOptions
    tls: Any

    def verify_request(self, request: Any, client_address: Any) -> bool:
        if not (admitted := self.options.admits(client_address[0])):
            say(f"The DICOM node turned away {client_address[0]}, which --allow-sender does not name.")
        return admitted

    def finish_request(self, request: Any, client_address: Any) -> None:
        request.settimeout(_SILENCE_S)
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # pynetdicom would shake hands in the one thread that accepts, which a silent caller then holds up.
        super().finish_request(self.tls.wrap_socket(request, server_side=True) if self.tls else request, client_address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        say(f"A connection to the DICOM node from {client_address[0]} failed{', in TLS' if self.tls else ''}.")


@contextmanager
def receiving(store: Store, options: NodeOptions) -> Iterator[tuple[int, threading.Thread]]:
    """Listens until the block ends. Gives the port, and the thread that accepts."""
    entity = AE(options.title)
    entity.require_called_aet = True
    entity.maximum_associations, entity.maximum_pdu_size, entity.network_timeout = (
        MAX_ASSOCIATIONS,
        PDU_BYTES,
        _SILENCE_S,
    )
    entity.add_supported_context(_VERIFICATION)
    tls, handlers = options.tls.server_context(), _Receiver(store, options).handlers()
    try:
        listener: Any = entity.make_server((options.host, options.port), evt_handlers=handlers, server_class=_Listener)
    except OSError as error:
        raise FirstreadError(
            f"Cannot listen on {options.host}, port {options.port}: {error.strerror}. Try another --dicom-port."
        ) from None
    listener.options, listener.tls = options, tls
    accepting = threading.Thread(target=listener.serve_forever, args=[0.2], daemon=True)
    accepting.start()
    try:
        yield listener.server_address[1], accepting
    finally:
        # pynetdicom's own `shutdown` is only for a server that it started.
        socketserver.BaseServer.shutdown(listener)
        listener.server_close()
        entity.shutdown()
