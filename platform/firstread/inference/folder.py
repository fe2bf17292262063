"""The model folder: all that inference needs, and what made it. It holds no identifier, image or file path."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec

from firstread import __version__
from firstread.core import storage
from firstread.core.digests import damaged_files, digest_bytes, digest_folder
from firstread.core.errors import DamagedFile, FirstreadError
from firstread.core.storage import Location
from firstread.core.weights import look_damaged
from firstread.images import view_check

FORMAT = 1
MANIFEST = "model.json"
LEXICON, CALIBRATION, DECISION = "lexicon.json", "calibration.json", "decision.json"
TRIAGE, CARD, CARD_PAGE = "triage.json", "model_card.json", "model_card.html"
PATTERNS, TEXT_ENCODER = "patterns", "text_encoder"
_ADVICE = "Copy the model again, or repeat the command that made it."
_OLD_FILES = (
    *(LEXICON, CALIBRATION, DECISION, view_check.FILE, f"{PATTERNS}/patterns.json"),
    *("network.json", "weights.safetensors", "labels.safetensors", "pyramids.json"),
)

Kind = Literal["reader", "classifier", "segmenter"]


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    id: str
    kind: Kind = "reader"
    version: str = __version__
    """Of the package that wrote it."""
    synthetic: bool
    """Whether it was trained on phantoms."""
    image_size: int
    """The side of the square that a film is first brought to."""
    findings: list[str]
    data: str
    """The fingerprint of the training data."""
    settings: dict[str, Any]
    """As resolved, seeds included."""
    training: dict[str, Any] = {}
    """Counts and figures of the run."""
    reads_children: bool = False
    """Whether it was validated on enough children to read their films unasked."""
    digests: dict[str, str] = {}
    """The SHA-256 of each other file. `new_model_folder` fills it in."""

    def to_dict(self) -> dict[str, Any]:
        builtins: dict[str, Any] = msgspec.to_builtins(self)
        return builtins


def shareable(settings: Any) -> dict[str, Any]:
    """Settings as plain data, without the cluster's and with "(given)" in place of each file or folder."""

    def scrub(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: scrub(name, item) for name, item in value.items() if name != "cluster"}
        is_folder = isinstance(value, str) and key in _ENCODER_KEYS and Path(value).expanduser().is_dir()
        return "(given)" if is_folder or (key in _PATH_KEYS and value) else value

    scrubbed: dict[str, Any] = scrub("", msgspec.to_builtins(settings))
    return scrubbed


_ENCODER_KEYS = ("backbone", "text_encoder", "vgg", "resnet")
_PATH_KEYS = ("lexicon", "images", "corrections", "view_check", "descriptions", "radgraph", "start_from")


def read_manifest(location: Location) -> Manifest:
    file = storage.join(storage.absolute(location), MANIFEST)
    if not storage.exists(file):
        inner = storage.join(location, "model")
        hint = f" Did you mean {inner}?" if storage.exists(storage.join(inner, MANIFEST)) else ""
        raise FirstreadError(f"{location} is not a model folder: it has no {MANIFEST}.{hint}")
    try:
        stored = json.loads(storage.read_bytes(file))
    except ValueError:
        raise DamagedFile(file, _ADVICE) from None
    if isinstance(stored, dict) and isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise FirstreadError(
            f"{location} is a model of format {stored['format']}, and firstread {__version__} reads formats up to "
            f"{FORMAT}. Upgrade firstread."
        )
    try:
        return msgspec.convert(stored, Manifest)
    except msgspec.ValidationError as error:
        raise FirstreadError(f"{file} does not describe a firstread model: {error}.") from None


@contextmanager
def new_model_folder(location: Location, manifest: Manifest) -> Iterator[Path]:
    """A local folder to fill. It appears whole or not at all, and replaces nothing but another model."""
    files = set(storage.list_files(location) if storage.is_folder(location) else ())
    # In S3, a write that was cut short leaves the first files without their manifest.
    remains = {CALIBRATION} if storage.is_remote(location) else {CALIBRATION, DECISION, view_check.FILE}
    if files and MANIFEST not in files and not remains <= files:
        raise FirstreadError(f"{location} holds files that are not a firstread model. Choose another --out.")
    with storage.new_folder(location, marker=MANIFEST) as local:
        yield local
        write_manifest(local, manifest)


def write_manifest(local: Path, manifest: Manifest) -> None:
    """With the digests of all that the folder now holds, so that it can be loaded."""
    manifest.digests = digest_folder(local, [name for name in storage.list_files(local) if name != MANIFEST])
    storage.write_json(local / MANIFEST, manifest.to_dict())


def add_files(location: Location, files: Mapping[str, bytes]) -> None:
    """To a finished model. They do not change its id, so they must not change what it says."""
    manifest = read_manifest(location)
    for name, content in files.items():
        storage.write_bytes(storage.join(location, name), content)
        manifest.digests[name] = digest_bytes(content)
    storage.write_json(storage.join(location, MANIFEST), manifest.to_dict())


def copy_model(location: Location, target: Path) -> None:
    """Its own files, but for the manifest. Whatever else a user has put in its folder may name patients."""
    manifest = read_manifest(location)
    with opened(location) as local:
        for name in manifest.digests or _files_of_old(local):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(local / name, target / name)


def verify(location: Location) -> None:
    """Raises DamagedFile unless each of the model's files is as it was written."""
    with opened(location):
        pass


@contextmanager
def opened(location: Location) -> Iterator[Path]:
    """The folder on local disk, verified. Raises DamagedFile."""
    manifest = read_manifest(location)
    with storage.local_folder(location) as local:
        damaged = damaged_files(local, manifest.digests) if manifest.digests else _damaged_in_old(local, manifest)
        if damaged:
            raise DamagedFile(storage.join(location, damaged[0]).rstrip("/"), _ADVICE)
        try:
            yield local
        except (FileNotFoundError, msgspec.MsgspecError, KeyError, TypeError, RuntimeError) as error:
            # Without digests, files that do not belong together show only here. A GPU's errors are subclasses.
            if manifest.digests or (isinstance(error, RuntimeError) and type(error) is not RuntimeError):
                raise
            raise DamagedFile(location, _ADVICE) from error


def _files_of_old(local: Path) -> list[str]:
    present = storage.list_files(local)
    encoder = [name for name in present if name.startswith(f"{TEXT_ENCODER}/") and "/." not in name]
    return sorted({*_OLD_FILES} & {*present} | {*encoder})


def _damaged_in_old(local: Path, manifest: Manifest) -> list[str]:
    """For a folder of release 0.2.0 or before. The name is blank where no single file is to blame.

    The id of a model straight from `run` is a fingerprint of its files. For the rest, the content must tell.
    """
    names = _files_of_old(local)
    has_encoder = any(name.startswith(f"{TEXT_ENCODER}/") for name in names)
    fingerprinted = manifest.kind == "reader" and "extends" not in manifest.training and has_encoder
    if fingerprinted and manifest.id == storage.fingerprint(
        [*map(bytes.fromhex, digest_folder(local, names).values())]
    ):
        return []
    return [name for name in names if _looks_damaged(local / name)] or ([""] if fingerprinted else [])


def _looks_damaged(file: Path) -> bool:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        return file.suffix == ".safetensors" and look_damaged(load_file(file))
    except (ValueError, SafetensorError):
        return True
