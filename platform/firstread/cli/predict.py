"""`firstread predict`: findings, locations and a draft for each image."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Annotated, Any

from typer import Argument, Exit, Option

from firstread.cli.outputs import claim_file, opened
from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.records import Reading
from firstread.core.threads import loading_threads, mapped_ahead

# In a folder, these are known not to be images. Any other file is tried, since DICOM files often have no extension.
_NOT_IMAGES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".txt", ".md", ".xml", ".yaml", ".html", ".log", ".db")

TemplateOption = Annotated[
    str | None, Option(metavar="FILE", help="A text file with your normal report, which each draft then fills in.")
]
AllowChildrenOption = Annotated[
    bool,
    Option(
        "--allow-children", help="Read films of patients under 16, even if the model was not validated on children."
    ),
]
ByStudyOption = Annotated[
    bool,
    Option(
        "--by-study",
        help="Give one record for each study, from its frontal film. A lateral beside it is then not an error.",
    ),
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


def _formats(flags: list[str], **named: str | None) -> dict[str, str]:
    folders = dict(flag.partition("=")[::2] for flag in flags)
    if not all(folders.values()):
        raise FirstreadError("--export takes FORMAT=DIR, as in --export fhir=results.")
    return folders | {name: folder for name, folder in named.items() if folder}


def predict(
    model: Annotated[str, Argument(help="A model folder.")],
    images: Annotated[
        list[str], Argument(metavar="IMAGE_OR_FOLDER", help="DICOM, PNG, JPEG or TIFF files, or folders of them.")
    ],
    describe: Annotated[
        str | None, Option(metavar="FILE", help="A YAML file that describes more findings to look for.")
    ] = None,
    template: TemplateOption = None,
    allow_children: AllowChildrenOption = False,
    by_study: ByStudyOption = False,
    dicom: Annotated[
        str | None, Option(metavar="DIR", help="Write each study's result as a DICOM structured report and a picture.")
    ] = None,
    fhir: Annotated[str | None, Option(metavar="DIR", help="Write each study's result as a FHIR bundle.")] = None,
    export: Annotated[
        list[str] | None,
        Option(
            metavar="FORMAT=DIR",
            help="Write each study's result in the named format, as in fhir=results. May be repeated.",
        ),
    ] = None,
    overlay: Annotated[
        str | None, Option(metavar="DIR", help="Write PNG files that show the heat maps over the films.")
    ] = None,
    masks: Annotated[str | None, Option(metavar="DIR", help="Write a segmenter's masks as PNG files.")] = None,
    heat_maps: Annotated[bool, Option("--heat-maps", help="Include the heat maps in the records.")] = False,
    text: Annotated[bool, Option("--text", help="Print readable text in place of JSON lines.")] = False,
    out: Annotated[str | None, Option(metavar="FILE", help="The file to write. Default: standard output.")] = None,
) -> None:
    """Find and locate the findings in each image or study, and draft its report.

    The exit status is 1 if any image was refused.
    """
    from firstread.core.progress import progress_bar, say
    from firstread.export import json_lines
    from firstread.export import text as as_text
    from firstread.export.folders import ResultFolders
    from firstread.inference.folder import read_manifest
    from firstread.inference.gathering import gather_studies
    from firstread.inference.models import load_model, template_for
    from firstread.inference.studies import study_reading, without_heat_maps
    from firstread.lexicon.descriptions import load_descriptions

    # Mistakes in the call are found before torch is imported.
    if read_manifest(model).kind != "segmenter" and masks:
        raise FirstreadError("--masks needs a model from `firstread finetune segment`. --overlay draws heat maps.")
    normal = template_for(model, template)
    paths = list(image_paths(images))
    claim_file(out, json_lines.OPENING + b"|" + as_text.OPENING)
    options: dict[str, Any] = {"describe": load_descriptions(describe)} if describe else {}
    folders = ResultFolders(
        overlay,
        masks,
        formats := _formats(export or [], dicom=dicom, fhir=fhir),
        described=list(options.get("describe", ())),
    )
    places = gather_studies(paths) if by_study or formats else [[place] for place in range(len(paths))]
    if not (studies := [[paths[place] for place in study] for study in places]):
        raise FirstreadError("The files are all firstread's own results.")

    def records_of(study: tuple[list[str], list[Reading]]) -> list[Reading]:
        folders.write(*study)
        readings = study[1] if heat_maps else list(map(without_heat_maps, study[1]))
        return [study_reading(readings)] if by_study else readings

    reader = load_model(model, template=normal, allow_children=allow_children)
    read = reader.stream(chain.from_iterable(studies), heat_maps=heat_maps or bool(overlay or formats), **options)
    records = mapped_ahead(
        records_of, ((study, list(islice(read, len(study)))) for study in studies), loading_threads()
    )
    write, refused = as_text.write_text if text else json_lines.write_json_line, False
    total, unit = (len(studies), "studies") if by_study else (sum(map(len, studies)), "images")
    # Left to the garbage collector, as after Ctrl-C, the readings could be closed by one of their own threads.
    with closing(read), closing(records), opened(out) as file, progress_bar("Reading", total, unit) as bar:
        for record in chain.from_iterable(records):
            refused |= record.status == "refused"
            write(record, file)
            bar.update()
    for reason, lacking in folders.unwritten.items():
        say(f"{len(lacking):,} of {len(studies):,} studies got no result, such as {min(lacking)}. {reason}")
    raise Exit(int(refused or bool(folders.unwritten)))
