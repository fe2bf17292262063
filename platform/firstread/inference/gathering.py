"""Sorts files into studies, by their tags. No torch."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from firstread.core.progress import progress_bar
from firstread.core.threads import loading_threads, mapped_ahead
from firstread.images.tags import Tags, is_image, is_own_result
from firstread.inference.films import header_of
from firstread.inference.studies import study_key


def gather_studies(paths: Sequence[str]) -> list[list[int]]:
    """Each study's places in `paths`. A file that names no study is one of its own.

    firstread's own results are left out, and so are the reports and annotations of a study that has images.
    """
    images: dict[Hashable, list[int]] = defaultdict(list)
    others: dict[Hashable, list[int]] = defaultdict(list)
    with progress_bar("Sorting", len(paths), "files") as bar:
        for place, header in enumerate(mapped_ahead(header_of, paths, loading_threads())):
            bar.update()
            key = (header and study_key(Tags.of(header))) or place
            if not (header and is_own_result(header)):
                (images if not header or is_image(header) else others)[key].append(place)
    return sorted((others | images).values())
