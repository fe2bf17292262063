"""From a model and each site's examples to metrics.json, report.html and the files of patient data beside them."""

from collections.abc import Iterator, Sequence
from typing import Any

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets.files import LeftOut, in_table_order
from firstread.evaluation.files import FORMAT, GALLERY, LEFT_OUT, METRICS, PREDICTIONS, REPORT
from firstread.evaluation.gallery import write_gallery
from firstread.evaluation.observer import Observer
from firstread.evaluation.outcomes import CALLS
from firstread.evaluation.report import write_report
from firstread.evaluation.sites import ScoredSite, Task, count_reasons, score_site
from firstread.metrics.bootstrap import RESAMPLES

__all__ = ["FROM_REPORTS", "Task", "score", "score_site"]

FROM_REPORTS = "reports, as read by firstread's labeller"


def _nothing_scored(site: ScoredSite) -> str:
    images = f"{site.task.split} images" + (f" of {site.task.site}" if site.task.site else "")
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in count_reasons(site.sample.left_out).items())
    return f"None of the {images} can be scored: {reasons}." if reasons else f"There are no {images} to score."


def _prediction_rows(site: ScoredSite, findings: list[str]) -> Iterator[list[Any]]:
    sample = site.sample
    for facts, *answers in zip(sample.facts, sample.truth, sample.probabilities, sample.calls, strict=True):
        cells = {
            name: (truth if truth >= 0 else None, probability, CALLS[call].value)
            for name, truth, probability, call in zip(sample.findings, *answers, strict=True)
        }
        yield [facts.image, facts.patient, *(cell for name in findings for cell in cells.get(name, (None,) * 3))]


def _write_patient_data(out: Location, sites: Sequence[ScoredSite]) -> None:
    several = len(sites) > 1

    def write(name: str, header: Sequence[str], rows: Iterator[tuple[ScoredSite, Sequence[Any]]]) -> None:
        cells = ([*row, site.task.site] if several else row for site, row in rows)
        write_csv(storage.join(out, name), [*header, "site"] if several else header, cells)

    findings = list(dict.fromkeys(name for site in sites for name in site.sample.findings))
    header = [
        "image",
        "patient_id",
        *(f"{name}_{part}" for name in findings for part in ("truth", "probability", "call")),
    ]
    write(PREDICTIONS, header, ((site, row) for site in sites for row in _prediction_rows(site, findings)))
    if any(site.left_out for site in sites):
        write(LEFT_OUT, LeftOut._fields, ((site, row) for site in sites for row in in_table_order(site.left_out)))
    else:
        storage.remove(storage.join(out, LEFT_OUT))


def _metrics(observer: Observer, sites: Sequence[ScoredSite]) -> dict[str, Any]:
    scored = [site for site in sites if site.scores]
    first, contexts = scored[0], [site.context() for site in scored]
    shared = [note for note in contexts[0]["notes"] if all(note in context["notes"] for context in contexts)]
    metrics = {
        "format": FORMAT,
        "model": observer.model_entry(),
        "split": first.task.split,
        "truth": contexts[0]["truth"],
        "resamples": RESAMPLES,
        "notes": shared + [_nothing_scored(site) for site in sites if not site.scores],
        "left_out": count_reasons(row for site in sites for row in site.left_out),
    }
    if len(sites) == 1:
        return metrics | {first.task.split: first.scores}
    by_site = {site.task.site: context | site.scores for site, context in zip(scored, contexts, strict=True)}
    return metrics | {"site": first.task.site, first.task.split: by_site[first.task.site], "sites": by_site}


def score(observer: Observer, tasks: Task | Sequence[Task], out: Location) -> dict[str, Any]:
    """Score each site apart. Write all the files into `out`, metrics.json last, and return what that holds."""
    tasks = [tasks] if isinstance(tasks, Task) else tasks
    if len({task.site for task in tasks}) < len(tasks):
        raise ValueError("Each task needs a site name of its own.")
    sites = [score_site(observer, task) for task in tasks]
    scored = [site for site in sites if site.scores]
    if not scored:
        details = [site.sample.left_out[0].detail for site in sites if site.sample.left_out]
        raise FirstreadError(" ".join([*map(_nothing_scored, sites), *details[:1]]).strip())

    metrics = _metrics(observer, sites)
    storage.remove(storage.join(out, METRICS))
    _write_patient_data(out, sites)
    write_gallery(storage.join(out, GALLERY), observer, scored)
    write_report(storage.join(out, REPORT), metrics)
    storage.write_json(storage.join(out, METRICS), metrics)
    return metrics
