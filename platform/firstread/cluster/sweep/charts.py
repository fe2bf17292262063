"""The charts of a sweep's report, as data URLs, in colours that show on a light page and on a dark one."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from firstread.cluster.sweep.runs import pretraining_part
from firstread.cluster.sweep.spec import Range
from firstread.cluster.sweep.summary import Level, Trial, families, shown

_CURVES = {"seen": "AUC, seen findings", "withheld": "AUC, withheld findings", "location": "Location score"}
_NAMED_CURVES = 6
_INK, _ACCENT = "#7d8a99", "#2f86d1"
_LEAST_MARGIN = 0.01


def learning_curves(trials: Sequence[Trial], names: dict[str, str]) -> str | None:
    """A line for each pretraining, under the rank of its best trial."""
    history = [scores for trial in trials for run in trial.runs for scores in run.history]
    drawn = [score for score in _CURVES if any(getattr(scores, score) is not None for scores in history)]
    if not drawn:
        return None
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    for axes, score in zip(figure.subplots(1, len(drawn), squeeze=False)[0], drawn, strict=True):
        for place, (trial, *_) in enumerate(families(trials)):
            named, point = place < _NAMED_CURVES, pretraining_part(trial.point)
            values = ", ".join(f"{names[key]} {shown(value)}" for key, value in point.items())
            is_keyed = named and point and score == drawn[0]
            for run in trial.runs:
                axes.plot(
                    [scores.epoch for scores in run.history],
                    [getattr(scores, score) for scores in run.history],
                    color=f"C{place}" if named else _INK,
                    alpha=0.9 if named else 0.3,
                    linewidth=1.3,
                    marker=".",
                    zorder=-place,
                    label=_plain(f"{trials.index(trial) + 1}: {values}") if is_keyed and run is trial.runs[0] else None,
                )
        axes.set(title=_CURVES[score], xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside lower center", ncols=2, frameon=False, labelcolor=_INK)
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
    figure = Figure(figsize=(4.6, 2.6), layout="constrained")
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
