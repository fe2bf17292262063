import hashlib
import json
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

from firstread import Reader
from firstread.core import storage
from firstread.core.errors import DamagedFile
from firstread.inference import folder

FORMAT_1 = Path(__file__).with_name("format_1") / "model"


def rewrite_manifest(model, **changes):
    storage.write_json(model / folder.MANIFEST, json.loads((model / folder.MANIFEST).read_text()) | changes)


@pytest.fixture
def model(request, tmp_path):
    """A model as this release writes it, or as `run` or `add-reports` of 0.2.0 did."""
    model = tmp_path / "model"
    with folder.new_model_folder(model, folder.read_manifest(FORMAT_1)) as local:
        shutil.copytree(FORMAT_1, local, dirs_exist_ok=True, copy_function=shutil.copyfile)
        storage.write_json(local / folder.TEXT_ENCODER / "config.json", {})
    names = [name for name in storage.list_files(model) if name != folder.MANIFEST]
    if request.param == "old":
        digests = [hashlib.sha256((model / name).read_bytes()).digest() for name in names]
        rewrite_manifest(model, digests={}, id=storage.fingerprint(digests))
    if request.param == "old, extended":
        rewrite_manifest(model, digests={}, training={"extends": "another"})
    return model


def overwritten(content, filler):
    middle, tenth = len(content) // 2, len(content) // 10
    return content[:middle] + filler(tenth) + content[middle + tenth :]


DAMAGE = {
    "zeroed": lambda content: overwritten(content, bytes),
    "foreign bytes": lambda content: overwritten(content, np.random.default_rng(0).bytes),
    "cut": lambda content: content[:-100],
}


@pytest.mark.parametrize("model", ["new", "old", "old, extended"], indirect=True)
def test_a_damaged_file_is_named(model):
    (model / "NOTES.json").write_text("A user's own file does no harm.")
    (model / folder.TEXT_ENCODER / ".DS_Store").touch()
    folder.verify(model)
    for name in ("weights.safetensors", "view_check.safetensors", "patterns/patterns.json", folder.MANIFEST):
        content = (model / name).read_bytes()
        for damage in DAMAGE.values():
            (model / name).write_bytes(damage(content))
            with pytest.raises(DamagedFile) as raised:
                Reader.load(model)
            assert raised.value.location == str(model / name)
        (model / name).write_bytes(content)


@pytest.mark.parametrize("model", ["new", "old"], indirect=True)
def test_one_changed_bit_is_found(model):
    content = bytearray((model / "weights.safetensors").read_bytes())
    content[len(content) // 2] ^= 1
    (model / "weights.safetensors").write_bytes(content)
    with pytest.raises(DamagedFile):
        folder.verify(model)


@pytest.mark.parametrize("model", ["new", "old", "old, extended"], indirect=True)
def test_a_missing_file_is_damage(model):
    (model / "weights.safetensors").unlink()
    with pytest.raises(DamagedFile):
        Reader.load(model)


@pytest.mark.parametrize("model", ["new"], indirect=True)
def test_a_model_that_lost_its_manifest_can_be_made_again(model):
    manifest = msgspec.structs.replace(folder.read_manifest(model), id="again")
    (model / folder.MANIFEST).unlink()
    with folder.new_model_folder(model, manifest) as local:
        (local / "weights.safetensors").touch()
    assert list(folder.read_manifest(model).digests) == ["weights.safetensors"]
