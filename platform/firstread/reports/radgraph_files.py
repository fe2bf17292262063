"""RadGraph's files: the data set's JSON, the `radgraph` package's output, lists of that, and RadGraph-XL's lines."""

import codecs
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import msgspec

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location


class Entity(msgspec.Struct, gc=False):
    tokens: str
    label: str
    start_ix: int
    end_ix: int
    """Its first and last word."""
    relations: list[tuple[str, str]] = []


class Annotated(msgspec.Struct, gc=False):
    """A report, or a section of one."""

    study_id: str | None
    """None where the file only counts its reports."""
    text: str
    entities: dict[str, Entity]


class _LabelerEntities(msgspec.Struct):
    entities: dict[str, Entity]


class _Document(msgspec.Struct):
    text: str
    entities: dict[str, Entity] | None = None
    labeler_1: _LabelerEntities | None = None
    """Where RadGraph's test set keeps them."""


class _Span(msgspec.Struct, array_like=True):
    first: int
    last: int
    label: str


class _Relation(msgspec.Struct, array_like=True):
    first: int
    last: int
    target_first: int
    target_last: int
    label: str


class _DygieDocument(msgspec.Struct):
    """DyGIE's format, whose words are counted through all the sentences."""

    doc_key: str | int
    sentences: list[list[str]]
    ner: list[list[_Span]] | None = None
    relations: list[list[_Relation]] = []
    predicted_ner: list[list[_Span]] | None = None
    predicted_relations: list[list[_Relation]] = []


def read_annotations(location: Location) -> list[Annotated]:
    """The reports in the file's order. A key such as p10/p100/s504.txt gives the study_id s504."""
    try:
        keyed = list(_documents(storage.read_bytes(location).removeprefix(codecs.BOM_UTF8)))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise FirstreadError(f"{location} is not RadGraph's JSON of texts and entities by report: {error}.") from None
    # The package numbers its output from 0 in each call.
    counted = all(key.isdecimal() for key, _ in keyed) and any(key == "0" for key, _ in keyed)
    reports = []
    for number, (key, document) in enumerate(keyed, 1):
        entities = document.labeler_1.entities if document.labeler_1 else document.entities
        words = len(document.text.split())
        if entities is None or not all(0 <= e.start_ix <= e.end_ix < words for e in entities.values()):
            raise FirstreadError(f"{location}, report {number}: its entities are missing, or lie outside its text.")
        study_id = PurePosixPath(key).stem if key.endswith(".txt") else key
        reports.append(Annotated(None if counted else study_id, document.text, entities))
    kinds = {entity.label[:3].lower() for report in reports for entity in report.entities.values()}
    if "obs" not in kinds and "ana" not in kinds:
        raise FirstreadError(f"{location} has none of RadGraph's observation or anatomy entities.")
    return reports


def _documents(content: bytes) -> Iterator[tuple[str, _Document]]:
    # Raw leaves each report undecoded until its format is known, so a file of gigabytes is never held as dicts.
    decoder = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[dict[str, msgspec.Raw] | None])
    for value in decoder.decode_lines(content):
        for record in value if isinstance(value, list) else [value]:
            if not record:
                yield "0", _Document("", {})
            elif "sentences" in record:
                line = _decoded(record, _DygieDocument)
                yield str(line.doc_key), _of_line(line)
            elif "text" in record:
                yield "0", _decoded(record, _Document)
            else:
                yield from (
                    (key, msgspec.json.decode(raw, type=_Document, strict=False)) for key, raw in record.items()
                )


def _decoded(record: dict[str, msgspec.Raw], kind: type) -> Any:
    return msgspec.json.decode(msgspec.json.encode(record), type=kind, strict=False)


def _of_line(line: _DygieDocument) -> _Document:
    # A token that is blank or holds a space would shift every later word.
    words = ["_".join(word.split()) or "_" for sentence in line.sentences for word in sentence]
    spans, relations = line.ner, line.relations
    if line.predicted_ner is not None and not any(spans or ()):
        spans, relations = line.predicted_ner, line.predicted_relations
    if spans is None:
        return _Document(" ".join(words))
    entities = {
        f"{span.first}-{span.last}": Entity(
            " ".join(words[span.first : span.last + 1]), span.label, span.first, span.last
        )
        for sentence in spans
        for span in sentence
    }
    for relation in (relation for sentence in relations for relation in sentence):
        if entity := entities.get(f"{relation.first}-{relation.last}"):
            entity.relations.append((relation.label, f"{relation.target_first}-{relation.target_last}"))
    return _Document(" ".join(words), entities)
