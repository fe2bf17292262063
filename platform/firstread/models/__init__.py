"""Plain torch modules and losses."""

import os

# ONNX Runtime would report its use to Microsoft. It reads this once, before any module of this package can load it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
