"""`firstread similar`: the films of an archive that are most like the given ones."""

from typing import Annotated

import typer
from typer import Argument, Option

from firstread.cli.predict import AllowChildrenOption, image_paths


def similar(
    model: Annotated[str, Argument(help="The folder of the model that read the archive.")],
    results: Annotated[str, Argument(help="The folder that `batch predict --index` wrote.")],
    images: Annotated[list[str], Argument(help="Image files, or folders of them.")],
    k: Annotated[int, Option("-k", min=1, help="How many films to find for each image.")] = 5,
    allow_children: AllowChildrenOption = False,
) -> None:
    """Find the films of an archive that are most like each image, and print them as JSON lines.

    The exit status is 1 if any image was refused.
    """
    import msgspec
    import numpy as np

    from firstread.inference.folder import read_manifest
    from firstread.inference.reader import Reader
    from firstread.inference.similar import SimilarFilms

    archive, any_refused = SimilarFilms.load(results), False
    archive.require_model(read_manifest(model).id)
    for reading in Reader.load(model, allow_children=allow_children).stream(image_paths(images), embeddings=True):
        refused = reading.embedding is None
        found = (
            {"reason": reading.reason} if refused else {"similar": archive.nearest(np.array([reading.embedding]), k)[0]}
        )
        print(msgspec.json.encode({"image": reading.image, "status": reading.status} | found).decode())
        any_refused |= refused
    raise typer.Exit(int(any_refused))
