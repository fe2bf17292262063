"""Who may send to the node, and TLS in both directions."""

import socket
import ssl
import subprocess

import pytest
from tests.export.results import need
from tests.peers import Archive, association, send
from tests.service.calls import until
from tests.studies import film

from firstread.service.node.options import AllowedSender, NodeOptions, TlsFiles


def admitted(node, **options):
    with association(node.port, **options) as opened:
        return opened.is_established and opened.send_c_echo().get("Status") == 0


def certificate(folder, name):
    need("openssl")
    files = str(folder / f"{name}.pem"), str(folder / f"{name}.key")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    command = f"openssl req -x509 {key} -subj /CN={name} -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run([*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


@pytest.mark.parametrize(
    ("allowed", "address", "title", "admits"),
    [
        ([], "127.0.0.1", "ANY", True),
        ([], "::ffff:127.0.0.1", "ANY", True),
        ([], "192.0.2.7", "ANY", False),
        (["PACS@192.0.2.7"], "192.0.2.7", "PACS", True),
        (["PACS@192.0.2.7"], "127.0.0.1", "PACS", False),
        (["PACS@192.0.2.7", "CR@192.0.2.8"], "192.0.2.7", "CR", False),
        (["192.0.2.0/24"], "192.0.2.9", "ANY", True),
    ],
)
def test_a_sender_is_known_by_its_address_and_title_together(allowed, address, title, admits):
    assert NodeOptions(0, senders=list(map(AllowedSender.parse, allowed))).admits(address, title) == admits


def test_the_node_turns_away_other_senders_and_calls_for_other_nodes(node_with, capfd):
    with node_with(model=None, senders=[AllowedSender.parse("PACS@127.0.0.1")]) as node:
        assert admitted(node, title="PACS")
        assert not admitted(node, title="OTHER") and not admitted(node, title="PACS", called="ELSE")
    with node_with(model=None, senders=[AllowedSender.parse("127.0.0.2")]) as node:
        assert not admitted(node)
    said = capfd.readouterr().err
    assert "turned away OTHER@127.0.0.1" in said and "which --allow-sender does not name" in said


def test_with_tls_both_sides_show_their_certificates(node_with, tmp_path, capfd):
    ours, theirs, strangers = (certificate(tmp_path, name) for name in ("node", "pacs", "stranger"))
    pacs, stranger = TlsFiles(*theirs, ours[0]), TlsFiles(*strangers, ours[0])
    archive = Archive()
    with archive.running(stranger.server_context()):
        pass
    with node_with(f"tls://{archive.address}", tls=TlsFiles(*ours, theirs[0])) as node:
        without_certificate = ssl.create_default_context(cafile=ours[0])
        for context in (stranger.client_context(), without_certificate):
            assert not admitted(node, tls_args=(context, "127.0.0.1"))
        assert not admitted(node)
        with archive.running(stranger.server_context()):
            # A caller that says nothing holds up no other.
            with socket.create_connection(("127.0.0.1", node.port)):
                assert send(node.port, film(1), tls_args=(pacs.client_context(), "127.0.0.1")) == [0]
            until(lambda: "its TLS handshake failed" in capfd.readouterr().err)
        assert not archive.received
        with archive.running(pacs.server_context()):
            node.settle()
    assert len(archive.received) == 2
