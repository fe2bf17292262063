"""The model folder: all that inference needs, and what made it. It holds no identifier, image or file path."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec

from firstread import __version__
from firstread.core import storage
from firstread.core.digests import digest_folder
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location

FORMAT = 1
MANIFEST = "model.json"
LEXICON, CALIBRATION, DECISION = "lexicon.json", "calibration.json", "decision.json"
PATTERNS, TEXT_ENCODER = "patterns", "text_encoder"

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
_PATH_KEYS = ("lexicon", "images", "corrections", "view_check", "descriptions", "radgraph")


def read_manifest(location: Location) -> Manifest:
    file = storage.join(storage.absolute(location), MANIFEST)
    if not storage.exists(file):
        inner = storage.join(location, "model")
        hint = f" Did you mean {inner}?" if storage.exists(storage.join(inner, MANIFEST)) else ""
        raise FirstreadError(f"{location} is not a model folder: it has no {MANIFEST}.{hint}")
    stored = storage.read_json(file)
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
    files = storage.list_files(location) if storage.is_folder(location) else []
    # In S3, a write that was cut short leaves the files without their manifest.
    if files and MANIFEST not in files and not (storage.is_remote(location) and CALIBRATION in files):
        raise FirstreadError(f"{location} holds files that are not a firstread model. Choose another --out.")
    with storage.new_folder(location, marker=MANIFEST) as local:
        yield local
        manifest.digests = digest_folder(local, [name for name in storage.list_files(local) if name != MANIFEST])
        storage.write_json(local / MANIFEST, manifest.to_dict())


@contextmanager
def opened(location: Location) -> Iterator[Path]:
    """The folder on local disk. A file that is missing or damaged becomes one clear message."""
    from safetensors import SafetensorError

    with storage.local_folder(location) as local:
        try:
            yield local
        except (FileNotFoundError, SafetensorError, msgspec.MsgspecError) as error:
            raise FirstreadError(f"The model at {location} is incomplete or damaged: {error}") from None
        except (KeyError, TypeError):
            raise FirstreadError(f"The model at {location} is damaged: a file holds something else.") from None
        except RuntimeError as error:
            if "loading state_dict" not in str(error):
                raise
            raise FirstreadError(f"The model at {location} is damaged: its weights do not match its network.") from None
