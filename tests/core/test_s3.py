import io
import os
import re
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from threading import Thread

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug import Response
from werkzeug.serving import make_server

from firstread.core import storage
from firstread.core.errors import FirstreadError, StorageUnavailable
from firstread.core.s3 import bucket_of


def test_an_object_reads_as_a_local_file_does(s3):
    pq.write_table(table := pa.table({"row": range(100)}), content := io.BytesIO())
    storage.write_bytes(location := f"{s3.folder}/a b/ü.parquet", content.getvalue())
    with storage.open_binary(location) as stream:
        assert pq.read_table(stream) == table
        assert (stream.seek(-4, io.SEEK_END), stream.read(9), stream.read()) == (content.tell() - 4, b"PAR1", b"")
        assert stream.read_at(3, 1) == b"AR1"
    assert storage.list_files(s3.folder) == ["a b/ü.parquet"]
    storage.remove(f"{s3.folder}/a b")
    with pytest.raises(FirstreadError, match="no file at"):
        storage.read_bytes(location)


def test_an_outage_has_a_type_of_its_own_and_a_refusal_does_not(s3):
    storage.write_bytes(location := f"{s3.folder}/file", b"content")
    stream = storage.open_binary(location)
    with s3.gate.shut():
        for call in (storage.exists, storage.read_bytes, storage.list_files, storage.remove, lambda _: stream.read()):
            with pytest.raises(StorageUnavailable, match=location):
                call(location)
        with pytest.raises(StorageUnavailable):
            storage.write_bytes(location, b"other")
        with pytest.raises(StorageUnavailable):
            storage.exists("s3://not-yet-connected/file")
    assert stream.read() == b"content"
    with pytest.raises(OSError, match="NoSuchBucket") as refusal:
        storage.write_bytes("s3://no-such-bucket/file", b"")
    assert not isinstance(refusal.value, StorageUnavailable)


def certificate_for_loopback(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=hospital"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(IPv4Address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    (folder / "ca.pem").write_bytes(certificate.public_bytes(Encoding.PEM))
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return str(folder / "ca.pem"), str(folder / "key.pem")


@pytest.fixture
def signers(s3, tmp_path, monkeypatch):
    """The same bucket behind a private authority's TLS. Gives the key id and region of each request to it."""
    moto, seen = DomainDispatcherApplication(create_backend_app), []

    def app(environ, respond):
        if environ["PATH_INFO"].startswith("/archive/"):
            signed = re.search(r"Credential=(\w+)/\d+/([\w-]+)", environ.get("HTTP_AUTHORIZATION", ""))
            seen.append(signed and signed.groups())
            if signed and (tmp_path / f"{signed[1]}.expired").exists():
                return Response("<Error><Code>ExpiredToken</Code></Error>", 400)(environ, respond)
        return moto(environ, respond)

    server = make_server("127.0.0.1", 0, app, threaded=True, ssl_context=certificate_for_loopback(tmp_path))
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{server.port}")
    monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    write_keys(tmp_path, "FIRST")
    yield seen
    server.shutdown()


def write_keys(folder, key):
    (folder / "credentials").write_text(f"[default]\naws_access_key_id = {key}\naws_secret_access_key = dummy\n")


def round_trip(folder):
    storage.write_bytes(f"{folder}/file", b"content")
    storage.duplicate(f"{folder}/file", f"{folder}/copy")
    assert (storage.list_files(folder), storage.read_bytes(f"{folder}/copy")) == (["copy", "file"], b"content")


def test_a_private_authority_is_trusted_only_when_named(s3, signers, monkeypatch):
    round_trip(s3.folder)
    assert set(signers) == {("FIRST", "us-east-1")}
    monkeypatch.delenv("AWS_CA_BUNDLE")
    with pytest.raises(OSError, match="certificate") as refusal:
        storage.exists(s3.folder)
    assert not isinstance(refusal.value, StorageUnavailable)


def test_reads_and_writes_both_follow_a_profile(s3, signers, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(
        "[profile archive]\nrole_arn = arn:aws:iam::123456789012:role/reader\nsource_profile = default\n"
        f"ca_bundle = {os.environ['AWS_CA_BUNDLE']}\n"
    )
    monkeypatch.setenv("AWS_PROFILE", "archive")
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", os.environ["AWS_ENDPOINT_URL"])
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", os.environ["AWS_ENDPOINT_URL"])
    for name in ("AWS_ENDPOINT_URL", "AWS_CA_BUNDLE"):
        monkeypatch.delenv(name)
    round_trip(s3.folder)
    ((key, _),) = set(signers)
    assert key.startswith("ASIA")


@pytest.mark.parametrize("source", ["a rewritten file", "a process"])
def test_an_open_file_takes_up_new_credentials(s3, signers, tmp_path, source):
    def issue(key):
        if source == "a rewritten file":
            return write_keys(tmp_path, key)
        soon = (datetime.now(UTC) + timedelta(minutes=1)).isoformat()
        keys = {"Version": 1, "AccessKeyId": key, "SecretAccessKey": "dummy", "SessionToken": "t", "Expiration": soon}
        return storage.write_json(tmp_path / "keys", keys)

    if source == "a process":
        (tmp_path / "credentials").write_text(f"[default]\ncredential_process = cat {tmp_path / 'keys'}\n")
    issue("FIRST")
    round_trip(s3.folder)
    with storage.open_binary(f"{s3.folder}/file") as stream:
        assert stream.read(3) == b"con" and {key for key, _ in signers} == {"FIRST"}
        issue("SECOND")
        (tmp_path / "FIRST.expired").touch()
        assert stream.read() == b"tent"
    signers.clear()
    storage.write_bytes(f"{s3.folder}/file", b"")
    assert {key for key, _ in signers} == {"SECOND"}


def test_a_public_object_is_read_without_credentials(s3, signers, tmp_path):
    s3.client.put_object(Bucket="archive", Key="public", Body=b"content", ACL="public-read")
    (tmp_path / "credentials").unlink()
    assert storage.read_bytes("s3://archive/public") == b"content"
    assert set(signers) == {None}


def test_a_bucket_in_another_region_is_signed_for_there(s3):
    s3.client.create_bucket(Bucket="abroad", CreateBucketConfiguration={"LocationConstraint": "eu-west-2"})
    round_trip("s3://abroad/folder")
    bucket = bucket_of("s3://abroad")
    assert bucket.reader().region == bucket.client.meta.region_name == "eu-west-2"
