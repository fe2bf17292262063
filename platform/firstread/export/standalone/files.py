"""An export's folder, and the mistakes in a call that show without loading the model."""

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.inference.folder import read_manifest

MODEL, ABOUT = "model.onnx", "export.json"
TRITON_CONFIGURATION, TRITON_LABELS, TRITON_MODEL = "config.pbtxt", "findings.txt", f"1/{MODEL}"
_FILES = {MODEL, ABOUT, TRITON_CONFIGURATION, TRITON_LABELS, TRITON_MODEL}


def claim(model: Location, out: Location, *, describing: bool) -> None:
    """Nothing is replaced but an earlier export with no file of the user's in it."""
    if (kind := read_manifest(model).kind) != "reader" and describing:
        raise FirstreadError(f"--describe needs a model from `firstread run`; {model} is a {kind}.")
    if f"{storage.absolute(out)}/".startswith(f"{storage.absolute(model)}/"):
        raise FirstreadError(f"--out must lie outside {model}, which is left as it is.")
    if storage.exists(out) and not storage.is_folder(out):
        raise FirstreadError(f"{out} is a file; --out names a folder.")
    storage.require_writable(storage.parent(storage.absolute(out)))
    files = set(storage.list_files(out) if storage.is_folder(out) else ())
    if files and (ABOUT not in files or not files <= _FILES):
        raise FirstreadError(f"{out} holds other files than an earlier export. Choose another --out.")
