"""The docstrings and signatures in the source. Python itself drops the docstring of a field, so Griffe reads them."""

from functools import cache

import griffe
from tests.docs.manual import ROOT


class Undescribed(Exception):
    pass


@cache
def _package():
    return griffe.load("firstread", search_paths=[ROOT / "platform"])


def source_of(path):
    return _package()[path.removeprefix("firstread.")]


def description(source):
    if source.docstring is None:
        raise Undescribed(f"{source.path} needs a docstring, which the manual shows.")
    return source.docstring.value


def class_description(cls):
    return description(_class_source(cls))


def field_description(cls, name):
    """A subclass that only changes a field's default keeps its description."""
    owners = [_class_source(each) for each in cls.__mro__ if each.__module__.startswith("firstread.")]
    fields = [owner.members[name] for owner in owners if name in owner.members]
    return description(next((field for field in fields if field.docstring), fields[0]))


def _class_source(cls):
    return source_of(f"{cls.__module__}.{cls.__name__}")
