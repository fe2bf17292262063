"""The stated limits on one request, and on all that wait at once."""

from dataclasses import dataclass

from firstread.images import MAX_BYTES

MAX_REPORT_CHARACTERS = 100_000
MAX_DESCRIBED = 16
MAX_LABELS = 200
MAX_MATCHES = 100
MAX_PENDING = 64

# Room for the longest report with every character escaped, or for the fields that accompany an image.
_TEXT_BYTES = 2_000_000


@dataclass(frozen=True)
class Limits:
    image_bytes: int = MAX_BYTES
    pending_requests: int = MAX_PENDING
    pending_bytes: int = 1_000_000_000
    bytes_in_hand: int = 150_000_000
    """Of those, how many are read and worked on at once. Decoding an image takes several times its size."""
    stall_seconds: float = 60
    """How long a body may pause before its request loses its place."""

    def body_bytes(self, route: str | None) -> int:
        return _TEXT_BYTES + (self.image_bytes if route and route.endswith(("/read", "/preview")) else 0)
