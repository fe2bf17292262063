"""What `serve --store` keeps: studies, their images and readings, and the results that wait to be sent."""

from firstread.store.database import Store
from firstread.store.queries import (
    StoredImage,
    StoredStudy,
    StudySummary,
    Worklist,
    image_content,
    set_done,
    stored_readings,
    stored_study,
    worklist,
)

__all__ = [
    "Store",
    "StoredImage",
    "StoredStudy",
    "StudySummary",
    "Worklist",
    "image_content",
    "set_done",
    "stored_readings",
    "stored_study",
    "worklist",
]
