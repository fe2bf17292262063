"""`firstread compare` as a function: two models on the patients of a table that neither is known to have used."""

from collections.abc import Sequence
from datetime import UTC, datetime
from heapq import nlargest
from operator import itemgetter
from typing import Any, cast

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.core.tables import write_csv
from firstread.datasets.files import LeftOut, in_table_order
from firstread.datasets.locations import Datasets
from firstread.evaluation.comparison import measures, wording
from firstread.evaluation.comparison.figures import judge_sites
from firstread.evaluation.comparison.files import COMPARISON, DIFFERENCES, FORMAT
from firstread.evaluation.comparison.samples import Difference, PairedSample, differences
from firstread.evaluation.evaluate import Options, table_tasks
from firstread.evaluation.examples import TableExamples
from firstread.evaluation.files import LEFT_OUT, REPORT
from firstread.evaluation.observer import Observer
from firstread.evaluation.pages import write_page
from firstread.evaluation.sites import Task, count_reasons

MOST_DIFFERENCES = 100


def _assessed(observer: Observer) -> list[str]:
    return [name for name in observer.findings if observer.standing(name)["threshold_from"]]


def _sample(old: Observer, new: Observer, task: Task, options: Options) -> PairedSample | None:
    if old.members.keys().isdisjoint(task.sources):
        return None
    return PairedSample.take(old, new, cast(TableExamples, task.examples), options.children)


def _nothing_to_compare(samples: Sequence[PairedSample]) -> FirstreadError:
    if not samples:
        return FirstreadError("The two models have none of the table's findings in common.")
    left_out = [row for sample in samples for row in sample.left_out()]
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in count_reasons(left_out).items())
    return FirstreadError(f"No test image is read by both models: {reasons or 'there are none'}.")


def compare(
    old: Location, new: Location, tables: Datasets, out: Location, options: Options | None = None
) -> dict[str, Any]:
    """Do what `firstread compare` does, and return the content of comparison.json."""
    options, before, after = options or Options(), Observer(old), Observer(new)
    tasks = table_tasks(after, new, tables, options, rivals=[old])
    taken = {task.site: sample for task in tasks if (sample := _sample(before, after, task, options))}
    if not (samples := {site: sample for site, sample in taken.items() if sample.facts}):
        raise _nothing_to_compare([*taken.values()])

    was, now = _assessed(before), _assessed(after)
    lost, critical = (
        [name for name in was if name not in now],
        [*before.model.rule.critical, *after.model.rule.critical],
    )
    pairings = {site: sample.pairing() for site, sample in samples.items()}
    verdict, sites = judge_sites(pairings, [name for name in lost if name in critical])
    for site, figures in sites.items():
        figures["read_by_one"] = samples[site].read_by_one()
    compared = {name for site in sites.values() for name, entry in site["findings"].items() if entry["cases"]}
    left_out = [*tasks[0].left_out, *(row for sample in taken.values() for row in sample.left_out())]
    comparison: dict[str, Any] = {
        "format": FORMAT,
        "verdict": verdict,
        "critical_worse": list(dict.fromkeys(name for site in sites.values() for name in site["critical_worse"])),
        "old": before.model_entry(),
        "new": after.model_entry(),
        "no_longer_assessed": lost,
        "newly_assessed": [name for name in now if name not in was],
        "critical_not_compared": [
            name for name in dict.fromkeys(critical) if name in was + now and name not in compared
        ],
        "split": options.split,
        "truth": "; ".join(dict.fromkeys(source for task in tasks for source in task.sources.values())),
        "notes": list(dict.fromkeys(note for task in tasks for note in task.notes)),
        "left_out": count_reasons(left_out),
        **({"sites": sites} if len(sites) > 1 else next(iter(sites.values()))),
    }
    comparison["summary"] = wording.verdict_sentence(comparison)

    every = (each for site, pairing in pairings.items() for each in differences(pairing, samples[site].facts))
    _write(out, comparison, [row for _, row in nlargest(MOST_DIFFERENCES, every, itemgetter(0))], left_out)
    return comparison


def _write(out: Location, comparison: dict[str, Any], largest: list[Difference], left_out: list[LeftOut]) -> None:
    write_csv(storage.join(out, DIFFERENCES), Difference._fields, largest)
    storage.remove(storage.join(out, COMPARISON))
    if left_out:
        write_csv(storage.join(out, LEFT_OUT), LeftOut._fields, in_table_order(left_out))
    else:
        storage.remove(storage.join(out, LEFT_OUT))
    files = {"differences_file": DIFFERENCES, "left_out_file": LEFT_OUT}
    page = {"comparison": comparison, "wording": wording, "measures": measures, "now": datetime.now(UTC)}
    write_page(storage.join(out, REPORT), "comparison.html", **page, **files)
    storage.write_json(storage.join(out, COMPARISON), comparison)
