import os
from concurrent.futures import ThreadPoolExecutor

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


def test_the_home_folder_is_the_same_to_every_function(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    storage.write_bytes("~/folder/a", b"text")
    assert storage.exists("~/folder/a") and storage.is_folder("~/folder")
    assert (storage.list_files("~"), storage.read_bytes("~/folder/a")) == (["folder/a"], b"text")
    assert not storage.exists("~$draft.csv")


def test_a_pipe_is_written_to_and_a_links_target_is_not(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        storage.write_bytes(pipe, b"new")
    assert (received.result(), pipe.is_fifo()) == (b"new", True)
    (tmp_path / "shared").write_bytes(b"old")
    (tmp_path / "link").symlink_to("shared")
    storage.write_bytes(tmp_path / "link", b"new")
    assert [(tmp_path / name).read_bytes() for name in ("link", "shared")] == [b"new", b"old"]


def test_the_longest_name_that_a_disk_takes_can_be_written(tmp_path):
    storage.write_bytes(tmp_path / ("a" * 255), b"")
    assert storage.list_files(tmp_path) == ["a" * 255]


def test_content_is_synced_before_it_gets_its_name_and_the_name_after(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, target.exists())))
    storage.write_bytes(target := tmp_path / "file", b"content")
    assert synced == [(target.stat().st_ino, False), (tmp_path.stat().st_ino, True)]
    synced.clear()
    with storage.new_folder(target := tmp_path / "model", marker="weights") as folder:
        (folder / "weights").touch()
    assert synced == [(path.stat().st_ino, path == tmp_path) for path in (target / "weights", target, tmp_path)]
