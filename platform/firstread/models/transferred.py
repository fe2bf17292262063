from firstread.models.transfer import Transferred  # noqa: F401
