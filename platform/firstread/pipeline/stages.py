"""A finished stage's folder carries the digests of its files, so that a damaged one is made again and never used."""

import msgspec
from safetensors import SafetensorError
from safetensors.numpy import load

from firstread.core import storage
from firstread.core.digests import damaged_files, digest_folder
from firstread.core.progress import say
from firstread.core.weights import look_damaged

DIGESTS = "digests.json"


def seal(folder: str) -> None:
    names = [name for name in storage.list_files(folder) if name != DIGESTS]
    storage.write_json(storage.join(folder, DIGESTS), digest_folder(folder, names))


def is_finished(folder: str, marker: str) -> bool:
    """Whether the folder is whole. A damaged one is named and removed."""
    if not storage.exists(storage.join(folder, marker)):
        return False
    if damaged := _damaged(folder):
        say(f"{storage.join(folder, damaged[0])} is incomplete or damaged, so it is made again.")
        storage.remove(folder)
    return not damaged


def _damaged(folder: str) -> list[str]:
    if storage.exists(file := storage.join(folder, DIGESTS)):
        try:
            return damaged_files(folder, msgspec.json.decode(storage.read_bytes(file), type=dict[str, str]))
        except msgspec.DecodeError:
            return [DIGESTS]
    # An earlier release wrote it, or a run was stopped just before sealing it.
    damaged = [name for name in storage.list_files(folder) if _looks_damaged(storage.join(folder, name))]
    if not damaged:
        seal(folder)
    return damaged


def _looks_damaged(file: str) -> bool:
    try:
        if file.endswith(".json"):
            msgspec.json.decode(storage.read_bytes(file))
        return file.endswith("weights.safetensors") and look_damaged(load(storage.read_bytes(file)))
    except (msgspec.DecodeError, SafetensorError):
        return True
