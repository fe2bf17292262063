"""docs/reference/python.md, from the signatures and docstrings of the public names."""

import griffe
from tests.docs.generate.descriptions import description, source_of
from tests.docs.generate.markdown import document, prose

INTRODUCTION = """
These are the functions and classes that are meant for your own programs.
[In a notebook](notebooks.md) shows the common ones in use, and [Records](records.md) lists the fields of the results.
A `Location` is a path on disk or an `s3://` URL. `Datasets` is the location of one table, or a list of them.
"""
PUBLIC = {
    "Reading images": {
        "firstread.Reader": ("load", "read", "stream", "embed"),
        "firstread.inference.models.load_model": (),
        "firstread.core.records.Reading": ("concerns", "to_dict", "to_json"),
        "firstread.lexicon.descriptions.load_descriptions": (),
        "firstread.inference.masks.decode_mask": (),
    },
    "Labelling reports": {
        "firstread.label": (),
        "firstread.reports.LabelledReport": ("to_dict", "to_json", "from_dict", "from_json"),
        "firstread.reports.Labeller": ("label",),
        "firstread.lexicon.Lexicon": ("load",),
    },
    "Tables of results": {"firstread.to_arrow": (), "firstread.to_pandas": ()},
    "Searching": {
        "firstread.inference.similar.SimilarFilms": ("load", "search", "nearest"),
        "firstread.drafting.PatternDatabase": ("retrieve",),
    },
    "Training and scoring": {
        "firstread.settings.resolve_settings": (),
        "firstread.pipeline.run.run_stages": (),
        "firstread.pipeline.executor.LocalExecutor": (),
        "firstread.evaluation.evaluate.evaluate_table": (),
        "firstread.evaluation.evaluate.Options": ("__init__",),
        "firstread.pipeline.compare.compare": (),
        "firstread.pipeline.monitor.monitor": (),
    },
    "Errors": {"firstread.FirstreadError": (), "firstread.core.errors.RefusedImage": ()},
}
"""Each name as it is imported, with the methods to show."""
_WIDEST_LINE = 88


def page():
    parts = [prose(INTRODUCTION)]
    for heading, names in PUBLIC.items():
        parts.append(f"## {heading}")
        for path, methods in names.items():
            source, (module, _, name) = source_of(path), path.rpartition(".")
            shown = [source] if source.is_function else [source[each] for each in methods if each == "__init__"]
            code = [f"from {module} import {name}", *(_signatures(name, each) for each in shown)]
            parts += [f"### {name}", _code(*code), prose(description(source))]
            for method in (source[each] for each in methods if each != "__init__"):
                signature = _signatures(f"{name}.{method.name}", method)
                parts += [f"#### {name}.{method.name}", _code(signature), prose(description(method))]
    return document("Python API", *parts)


def _code(*pieces):
    # The tests run each `python` block of the manual, and a signature is not a program.
    return "```py\n" + "\n\n".join(pieces) + "\n```"


def _signatures(name, function):
    return "\n".join(_signature(name, each) for each in function.overloads or [function])


def _signature(name, function):
    pieces = []
    for parameter in (each for each in function.parameters if each.name not in ("self", "cls")):
        if parameter.kind is griffe.ParameterKind.keyword_only and "*" not in pieces:
            pieces.append("*")
        if parameter.kind is griffe.ParameterKind.var_keyword:
            pieces.append(f"**{parameter.name}")
        else:
            default = "" if parameter.default is None else f" = {parameter.default}"
            pieces.append(f"{parameter.name}: {parameter.annotation}{default}")
    returns = "" if function.name == "__init__" else f" -> {function.returns}"
    if len(line := f"{name}({', '.join(pieces)}){returns}") <= _WIDEST_LINE:
        return line
    return f"{name}(\n" + "".join(f"    {piece},\n" for piece in pieces) + f"){returns}"
