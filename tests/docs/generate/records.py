"""docs/reference/records.md, from the records' docstrings and types."""

from msgspec import inspect
from tests.docs.generate.descriptions import class_description, field_description
from tests.docs.generate.markdown import document, one_of, prose, table

from firstread.core.records import Reading
from firstread.drafting.database import Match
from firstread.inference.similar import SimilarFilm
from firstread.reports import LabelledReport

RECORDS = (Reading, LabelledReport, SimilarFilm, Match)
INTRODUCTION = """
This page lists the fields of the results that firstread returns. A record has the same fields as a JSON object and as
a Python object. An optional field is left out of the JSON when it does not apply or is false, and in Python it is then
`None`, `False` or empty. The keys of `metrics.json` have [their own page](metrics.md).
"""
_PLAIN = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
}


def page():
    parts = [prose(INTRODUCTION)]
    for record in RECORDS:
        for depth, struct in enumerate({each.cls: each for each in _structs(inspect.type_info(record))}.values()):
            rows = [
                (f"`{field.name}`", _type(field), field_description(struct.cls, field.name)) for field in struct.fields
            ]
            heading = f"{'###' if depth else '##'} {struct.cls.__name__}"
            parts += [heading, prose(class_description(struct.cls)), table(("Field", "Type", "Meaning"), rows)]
    return document("Records", *parts)


def _structs(kind):
    """Each record that this type is or holds."""
    match kind:
        case inspect.StructType():
            return [kind, *(each for field in kind.fields for each in _structs(field.type))]
        case inspect.UnionType():
            return [each for member in kind.types for each in _structs(member)]
        case inspect.ListType(item_type=inner) | inspect.DictType(value_type=inner):
            return _structs(inner)
    return []


def _type(field):
    return _words(field.type) + ("" if field.required else ", optional")


def _words(kind):
    match kind:
        case inspect.StructType(cls=cls):
            return f"[{cls.__name__}](#{cls.__name__.lower()})"
        case inspect.UnionType():
            return " or ".join(_words(each) for each in kind.types if not isinstance(each, inspect.NoneType))
        case inspect.LiteralType(values=choices) | inspect.EnumType(cls=choices):
            return one_of(choices)
        case inspect.ListType():
            return f"list of {_words(kind.item_type)}"
        case inspect.TupleType(item_types=(first, _)):
            return f"two {_words(first)}s"
        case inspect.DictType():
            return f"map from name to {_words(kind.value_type)}"
    return _PLAIN[type(kind)]
