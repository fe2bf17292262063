import pytest

from firstread.core import storage
from firstread.core.errors import FirstreadError


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    storage.write_bytes(tmp_path / "a", b"old")
    with pytest.raises(KeyboardInterrupt), storage.new_file(tmp_path / "a") as path:
        path.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("a", b"old")]


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    storage.write_bytes(tmp_path / "model" / "old", b"")
    with pytest.raises(KeyboardInterrupt), storage.new_folder(tmp_path / "model", marker="new") as folder:
        (folder / "new").touch()
        raise KeyboardInterrupt
    assert storage.list_files(tmp_path) == ["model/old"]
    with storage.new_folder(tmp_path / "model", marker="new") as folder:
        (folder / "new").touch()
    assert storage.list_files(tmp_path) == ["model/new"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FirstreadError, match=r"no file at .*absent"):
        storage.read_bytes(tmp_path / "absent")
