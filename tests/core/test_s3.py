import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from firstread.core import storage
from firstread.core.errors import FirstreadError, StorageUnavailable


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
