"""The charts of a sweep's report, as data URLs, in colours that show on a light page and on a dark one."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from firstread.pipeline.sweep.spec import Range
from firstread.pipeline.sweep.summary import Level, Trial

CURVE_COLOURS = ("#2f86d1", "#e8820c", "#2ca02c", "#d64545", "#9467bd", "#17a9b8")
"""Of the first few pretrainings. The others are grey."""
_INK, _ACCENT = "#7d8a99", CURVE_COLOURS[0]
_SIZE = (4.2, 2.6)
_LEAST_MARGIN = 0.01


def learning_curves(trials: Sequence[Trial], score: str, title: str) -> str:
    """A line for each run of each trial."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    axes = figure.subplots()
    for place, trial in enumerate(trials):
        named = place < len(CURVE_COLOURS)
        for run in trial.runs:
            axes.plot(
                [scores.epoch for scores in run.history],
                [getattr(scores, score) for scores in run.history],
                color=CURVE_COLOURS[place] if named else _INK,
                alpha=0.9 if named else 0.3,
                linewidth=1.3,
                marker=".",
                zorder=-place,
            )
    axes.set(xlabel="Epoch", ylabel=title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _picture(figure)


def effect(
    key: str,
    values: list[Any] | Range,
    levels: Sequence[Level],
    score: str,
    trials: Sequence[Trial],
    *,
    labels: tuple[str, str],
) -> str:
    """A dot for each run. All charts of a score span all `trials`, so that a small effect looks small."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    axes = figure.subplots()
    for place, level in enumerate(levels):
        for status, fill in (("done", "full"), ("stopped_early", "none")):
            runs = [run for run in level.runs if run.status == status]
            across = [run.point[key] if isinstance(values, Range) else place for run in runs]
            axes.plot(across, np.array([run.score(score) for run in runs], float), "o", color=_ACCENT, fillstyle=fill)
    if not isinstance(values, Range):
        axes.plot(np.array([level.mean(score) for level in levels], float), color=_ACCENT, alpha=0.4, linewidth=1)
        axes.set_xticks(range(len(levels)), [_plain(level.label) for level in levels])
        axes.set_xlim(-0.5, len(levels) - 0.5)
    elif values.log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_xlim(values.low / 1.2, values.high * 1.2)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=isinstance(values.low, int)))
    if spanned := [value for trial in trials for value in trial.values(score)]:
        margin = max(_LEAST_MARGIN, (max(spanned) - min(spanned)) / 10)
        axes.set_ylim(min(spanned) - margin, max(spanned) + margin)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    return _picture(figure)


def _plain(text: str) -> str:
    """Matplotlib would read what lies between dollar signs as a formula."""
    return text.replace("$", r"\$")


def _picture(figure: Figure) -> str:
    for axes in figure.axes:
        axes.tick_params(colors=_INK, which="both")
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color(_INK)
        for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
            text.set_color(_INK)
    content = io.BytesIO()
    figure.savefig(content, format="svg", transparent=True, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(content.getvalue()).decode()}"
