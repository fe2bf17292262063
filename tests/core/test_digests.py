import pickle

import pytest

from firstread.core.digests import damaged_files, digest_bytes, digest_folder, verify_folder
from firstread.core.errors import DamagedFile


def test_a_missing_cut_or_changed_file_is_named_and_an_added_one_is_not(tmp_path):
    for name in "abcd":
        (tmp_path / name).write_bytes(b"content")
    digests = digest_folder(tmp_path)
    assert digests["a"] == digest_bytes(b"content")
    (tmp_path / "b").unlink()
    (tmp_path / "c").write_bytes(b"cont")
    (tmp_path / "d").write_bytes(b"con\0ent")
    (tmp_path / "notes.txt").touch()
    assert damaged_files(tmp_path, digests) == ["b", "c", "d"]
    with pytest.raises(DamagedFile) as raised:
        verify_folder(tmp_path, digests, "Copy it again.")
    from_a_worker = pickle.loads(pickle.dumps(raised.value))
    assert from_a_worker.location == str(tmp_path / "b")
    assert str(from_a_worker) == f"{tmp_path}/b is incomplete or damaged. Copy it again."
