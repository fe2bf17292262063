"""Small DICOM peers on loopback: a sender, an archive that takes results, and a DICOMweb server."""

import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pydicom
from pydicom import uid
from pynetdicom import AE, evt
from pynetdicom.sop_class import Verification
from tests.images.files import dicom_file


@contextmanager
def association(port, datasets=(), title="MODALITY", called="FIRSTREAD", **options):
    entity = AE(title)
    entity.add_requested_context(Verification)
    for kind, syntax in {(each.SOPClassUID, each.file_meta.TransferSyntaxUID) for each in datasets}:
        entity.add_requested_context(kind, syntax)
    opened = entity.associate("127.0.0.1", port, ae_title=called, **options)
    try:
        yield opened
    finally:
        opened.release()


def send(port, *datasets, **options):
    """Each one's status."""
    with association(port, datasets, **options) as opened:
        return [opened.send_c_store(each).get("Status") for each in datasets]


class Archive:
    """Keeps every object that it is sent, doubles included. `answer` gives the status for one."""

    def __init__(self):
        self.received, self.port, self.answer = [], 0, lambda _: 0

    def _store(self, event):
        dataset = pydicom.dcmread(io.BytesIO(event.encoded_dataset()))
        if not (status := self.answer(dataset)):
            self.received.append(dataset)
        return status

    @contextmanager
    def running(self, tls=None):
        entity = AE("PACS")
        entity.add_supported_context(uid.Comprehensive3DSRStorage)
        # As some older archives do.
        entity.add_supported_context(uid.SecondaryCaptureImageStorage, uid.ImplicitVRLittleEndian)
        handlers = [(evt.EVT_C_STORE, self._store)]
        server = entity.start_server(("127.0.0.1", self.port), block=False, ssl_context=tls, evt_handlers=handlers)
        self.port = server.server_address[1]
        try:
            yield self
        finally:
            entity.shutdown()

    @property
    def address(self):
        return f"PACS@127.0.0.1:{self.port}"

    @property
    def reports(self):
        return [each for each in self.received if each.Modality == "SR"]


class _WebHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _reply(self, status, body=b"", kind="application/dicom+json", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.replies:
            return self._reply(*self.server.replies.pop(0), Location=f"{self.server.url}/elsewhere")
        self.server.stored.append(
            (self.path, pydicom.dcmread(io.BytesIO(body.partition(b"\r\n\r\n")[2].rpartition(b"\r\n--")[0])))
        )
        return self._reply(200, b"{}")

    def do_GET(self):
        address = urlsplit(self.path)
        path, query = address.path.split("/")[2:], {name: value[0] for name, value in parse_qs(address.query).items()}
        if self.headers["Authorization"] != self.server.authorization:
            return self._reply(401)
        found = [each for each in self.server.images if path[1:2] in ([], [each.StudyInstanceUID])]
        if len(path) == 6:
            [image] = [each for each in found if each.SOPInstanceUID == path[5]]
            body = b"--edge\r\nContent-Type: application/dicom\r\n\r\n" + dicom_file(image) + b"\r\n--edge--\r\n"
            return self._reply(200, body, 'multipart/related; type="application/dicom"; boundary="edge"')
        if len(path) == 1:
            found = [each for each in found if query.get("AccessionNumber") in (None, each.AccessionNumber)]
            found = list({each.StudyInstanceUID: each for each in found}.values())
        page = [each[:0x00280000].to_json_dict() for each in found[int(query["offset"]) :][:2]]
        return self._reply(200, json.dumps(page).encode()) if page else self._reply(204)


@contextmanager
def web_server(images=(), authorization=None):
    """It gives two matches a page, whatever is asked. `replies` are its next answers to STOW."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _WebHandler) as server:
        server.images, server.authorization, server.stored, server.replies = list(images), authorization, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/dicom-web"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
