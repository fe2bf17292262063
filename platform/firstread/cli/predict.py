"""`firstread predict`: findings, locations and a draft for each image."""

import textwrap
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, Any

from typer import Argument, Exit, Option

from firstread.cli.outputs import claim_file, opened
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Call, FindingScore, Reading
from firstread.core.threads import loading_threads, mapped_ahead

# In a folder, these are known not to be images. Any other file is tried, since DICOM files often have no extension.
_NOT_IMAGES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".txt", ".md", ".xml", ".yaml", ".html", ".log", ".db")
# A record as JSON, a refusal as text, or a reading as text, which ends in its notice.
_EARLIER_READINGS = rb'{"image":.*,"status":"(ok|refused)"|.*: refused\. |(.*\n){2,200}A draft for research'

TemplateOption = Annotated[
    str | None, Option(metavar="FILE", help="Your normal report as plain text, for each draft to fill.")
]
AllowChildrenOption = Annotated[
    bool, Option("--allow-children", help="Read films tagged under 16, though the model was not validated on children.")
]


def image_paths(inputs: list[str]) -> Iterator[str]:
    for given in inputs:
        if not storage.is_folder(given):
            yield given
            continue
        names = [
            name
            for name in storage.list_files(given)
            if "/." not in f"/{name}" and not name.lower().endswith((*_NOT_IMAGES, "dicomdir"))
        ]
        if not names:
            raise FirstreadError(f"The folder {given} holds no images.")
        yield from (storage.join(given, name) for name in names)


def as_text(reading: Reading) -> str:
    if reading.findings is None:
        return f"{reading.image}: refused. {reading.reason}\n"
    ranked = sorted(reading.findings.items(), key=lambda item: -item[1].probability)
    suggested = {each.finding: each.sentence for each in reading.suggestions or ()}

    def rows(title: str, lines: list[str]) -> list[str]:
        return ["", title, *(f"  {line}" for line in lines)] if lines else []

    def row(name: str, score: FindingScore, ending: str = "") -> str:
        return f"{name:<24} {score.probability:.2f}  at {score.peak}  {ending}".rstrip()

    unassessed = ", ".join(reading.not_assessed or ()).replace("_", " ")
    unchecked = ", ".join(reading.unchecked or ()).replace("_", " ")
    any_of = {"any finding": reading.abnormal, "any critical finding": reading.urgency}
    lines = [
        reading.image,
        *(f"Warning: {warning}" for warning in reading.warnings or ()),
        *rows("Present:", [row(name, score) for name, score in ranked if score.call is Call.PRESENT]),
        *(["", reading.report] if reading.report else []),
        *rows("Worth a look:", [row(name, reading.findings[name], sentence) for name, sentence in suggested.items()]),
        *rows("Probability of:", [f"{name:<24} {value:.2f}" for name, value in any_of.items() if value is not None]),
        *rows("Critical findings that this model cannot judge:", textwrap.wrap(unassessed, 100)),
        *rows("Not checked at the site that this model was calibrated for:", textwrap.wrap(unchecked, 100)),
    ]
    return "\n".join([*lines, "", reading.notice or "", ""])


def predict(
    model: Annotated[str, Argument(help="A model folder.")],
    images: Annotated[list[str], Argument(metavar="IMAGE_OR_FOLDER...", help="DICOM, PNG, JPEG or TIFF.")],
    describe: Annotated[
        str | None, Option(metavar="FILE", help="Descriptions of further findings to look for.")
    ] = None,
    template: TemplateOption = None,
    allow_children: AllowChildrenOption = False,
    overlay: Annotated[str | None, Option(metavar="DIR", help="Draw heat maps over the films, as PNG.")] = None,
    masks: Annotated[str | None, Option(metavar="DIR", help="Write a segmenter's masks, as PNG.")] = None,
    heat_maps: Annotated[bool, Option("--heat-maps", help="Put the heat maps in the records.")] = False,
    text: Annotated[bool, Option("--text", help="Print for a person to read, not as JSON lines.")] = False,
    out: Annotated[str | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None,
) -> None:
    """Findings, locations and a draft for each image. Exits with 1 if any image was refused."""
    from firstread.core.progress import progress_bar
    from firstread.inference.folder import read_manifest
    from firstread.inference.models import load_model, template_for
    from firstread.lexicon.descriptions import load_descriptions

    # Mistakes in the call are found before torch is imported.
    if read_manifest(model).kind != "segmenter" and masks:
        raise FirstreadError("--masks needs a model from `firstread finetune segment`. --overlay draws heat maps.")
    normal = template_for(model, template)
    paths = list(image_paths(images))
    claim_file(out, _EARLIER_READINGS)
    options: dict[str, Any] = {"describe": load_descriptions(describe)} if describe else {}

    from firstread.inference.masks import write_masks
    from firstread.inference.overlay import write_overlays

    def with_pictures(each: tuple[str, Reading]) -> Reading:
        path, reading = each
        if overlay and reading.findings:
            write_overlays(path, reading, overlay, also=list(options.get("describe", ())))
            for score in () if heat_maps else reading.findings.values():
                score.heat_map = None
        if masks:
            write_masks(reading, masks)
        return reading

    reader = load_model(model, template=normal, allow_children=allow_children)
    read = reader.stream(paths, heat_maps=heat_maps or bool(overlay), **options)
    readings = mapped_ahead(with_pictures, zip(paths, read, strict=True), loading_threads())
    refused = False
    # Left to the garbage collector, as after Ctrl-C, the readings could be closed by one of their own threads.
    with closing(read), closing(readings), opened(out) as file, progress_bar("Reading", len(paths), "images") as bar:
        for reading in readings:
            refused |= reading.status == "refused"
            print(as_text(reading) if text else reading.to_json(), file=file)
            bar.update()
    raise Exit(int(refused))
