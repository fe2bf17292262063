"""A whole sweep: prepare the data once, make the runs that are still due, and write the results."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import msgspec

from firstread.core import storage
from firstread.core.progress import progress_bar, say
from firstread.datasets.locations import Datasets, dataset_list
from firstread.datasets.shards import Shards
from firstread.metrics.classification import MIN_CASES
from firstread.pipeline.executor import Executor
from firstread.pipeline.plan import SUMMARY, check_training_inputs
from firstread.pipeline.prepare import prepared
from firstread.pipeline.record import SWEEP_RECORD, claim, write_record
from firstread.pipeline.stages import is_finished
from firstread.pipeline.start import continued
from firstread.pipeline.sweep.choice import Conclusion
from firstread.pipeline.sweep.names import SweepNames
from firstread.pipeline.sweep.plan import SweepPlan
from firstread.pipeline.sweep.report import figures, write_results
from firstread.pipeline.sweep.runner import Round, Runner
from firstread.pipeline.sweep.runs import Point, Run, load_runs
from firstread.pipeline.sweep.search import Search
from firstread.pipeline.sweep.summary import RunSet, point_in_words
from firstread.settings import Settings

if TYPE_CHECKING:
    from firstread.pipeline.sweep.trial import Training

_PHANTOMS = "Trained on synthetic phantoms. These figures say nothing about real films."
_UNLIKE = (
    "The swept settings changed the validation films or their labels, so the trials were not scored on the same task."
)


def findings_to_withhold(shards: Shards, count: int) -> list[str]:
    """Every other one of the commonest findings that validation can score, and never over a third of those."""
    lexicon, cases = shards.lexicon(), {name: splits.get("val", 0) for name, splits in shards.summary.cases.items()}
    scorable = {name for name, found in cases.items() if min(found, shards.count("val") - found) >= MIN_CASES}
    specific = [name for name in scorable if not scorable.intersection(lexicon.descendants(name))]
    specific.sort(key=lambda name: (-cases[name], name))
    return specific[1::2][: min(count, len(specific) // 3)]


def _shard_inputs(settings: Settings) -> str:
    return storage.fingerprint(settings.data, settings.start_from)


class Sweep:
    def __init__(
        self, plan: SweepPlan, datasets: Datasets | None, out: str, executor: Executor, runner: Runner
    ) -> None:
        self._plan, self._executor, self._runner = plan, executor, runner
        self._tables, self._out = dataset_list(datasets), storage.absolute(out)
        self._shards: dict[str, Shards] = {}
        self._under_way: dict[str, set[str]] = {}
        """The files that each running run is making."""
        self._remove_if_damaged = cache(partial(is_finished, marker=SUMMARY))
        self._withheld: Point = {}
        for point in plan.samples():
            check_training_inputs(self._settings(point), len(self._tables) or 1)
        record = claim(self._out, SWEEP_RECORD) | {"presets": msgspec.to_builtins(list(plan.presets.values()))}
        write_record(self._out, record, SWEEP_RECORD)
        self._earlier = load_runs(self._out)
        self._names = SweepNames(self._out, self._earlier.values(), has_later_stages=plan.has_later_stages)
        self._first = self._shards_for(first := self._settings(plan.points[0]))
        # A starting model has already learnt the findings that could be withheld.
        if plan.varies_pretraining and not first.start_from and "pretrain.withheld" not in {*plan.fixed, *plan.space}:
            self._withheld = {"pretrain.withheld": findings_to_withhold(self._first, plan.spec.withhold)}
            say(f"Withheld from training: {', '.join(self._withheld['pretrain.withheld']) or 'nothing'}.")
        self._outside = {}
        if plan.spec.test_sets:
            from firstread.pipeline.sweep.outside import OutsideSet

            lexicon = self._first.lexicon()
            self._outside = {name: OutsideSet.read(table, lexicon) for name, table in plan.spec.test_sets.items()}

    def run(self) -> Conclusion:
        """The results are written also where the sweep is interrupted."""
        tests = {name: outside.key for name, outside in self._outside.items()}
        first = self._plan.points[0]
        former = self._names.run_id_0_2(self._first, self._settings(first), first)
        search = Search(self._plan, self._identify, self._earlier, tests.values(), former)
        try:
            self._make_first_runs(search)
            if repeats := search.repeats():
                self._make("Further seeds", repeats, len(repeats), len({run.pretraining for run in repeats}))
        finally:
            if trials := search.trials():
                conclusion = Conclusion.of(trials, self._plan.baseline)
                write_results(self._out, self._plan, conclusion, tests, self._cautions())
        return conclusion

    def _make_first_runs(self, search: Search) -> None:
        plan, listed = self._plan, search.listed()
        ended = {run.pretraining: run for run in search.runs.values() if run.status in ("done", "stopped_early")}
        unproposed = max(0, (plan.spec.trials or 0) - len(search.runs))
        proposed = search.proposed(self._can_identify)
        # A space that is used up proposes nothing, and then Ray need not start.
        if first := [*(listed or islice(proposed, 1))]:
            pretrainings = len({run.pretraining for run in listed}) + unproposed if plan.varies_pretraining else 1
            runs, stop_after = chain(first, proposed), plan.spec.stop_early_after if plan.varies_pretraining else None
            self._make("Trials", runs, len(listed) + unproposed, pretrainings, stop_after, ended.values())

    def _cautions(self) -> list[str]:
        cautions = [_PHANTOMS] if self._first.summary.synthetic else []
        if len(self._shards) > 1:
            truths = ([report.labels for report in shards.reports("val")] for shards in self._shards.values())
            if len(set(map(storage.fingerprint, truths))) > 1:
                say(_UNLIKE)
                cautions.append(_UNLIKE)
        return cautions

    def _settings(self, point: Point, repeat: int = 0) -> Settings:
        settings = continued(self._plan.settings(self._withheld | point))
        pretrain = replace(settings.pretrain, seed=settings.pretrain.seed + repeat)
        labels = replace(settings.labels, seed=settings.labels.seed + repeat)
        return replace(settings, pretrain=pretrain, labels=labels, cluster=self._plan.cluster)

    def _shards_for(self, settings: Settings) -> Shards:
        """Trials share their shards, unless a data setting is swept. They keep their labels through an upgrade."""
        if (inputs := _shard_inputs(settings)) not in self._shards:
            folder = self._names.shards_folder(settings)
            self._shards[inputs] = prepared(self._tables, folder, settings.data, self._executor, settings.start_from)
        return self._shards[inputs]

    def _can_identify(self, point: Point) -> bool:
        """Preparing new shards would wait for ever for the CPUs of runs that wait for this process."""
        return not self._under_way or _shard_inputs(self._settings(point)) in self._shards

    def _identify(self, point: Point, repeat: int) -> str:
        settings = self._settings(point, repeat)
        return self._names.run_id(self._shards_for(settings), settings, point)

    def _training(self, run: Run) -> "Training":
        from firstread.pipeline.sweep.trial import Training

        shards = self._shards_for(settings := self._settings(run.point, run.repeat))
        folders = self._names.folders(run, shards, settings)
        training = Training(shards, settings, folders, [*self._outside.values()], self._plan.has_later_stages)
        for network in training.networks:
            self._remove_if_damaged(network)
        return training

    def _in_turn(self, runs: Iterable[Run | None], stopped: dict[str, Run]) -> Iterator[Run | None]:
        """Holds a run back while another makes a file that it needs. It stops if its pretraining was `stopped`."""
        for run in runs:
            missing = self._training(run).missing() if run else set()
            while any(missing & files for files in self._under_way.values()):
                yield None
            if run and (twin := stopped.get(run.pretraining)):
                run.status, run.history, run.kept = twin.status, twin.history, twin.kept
            yield run

    def _start(self, run: Run) -> "Training":
        from firstread.pipeline.pretrain import text_vectors

        training = self._training(run)
        # Here, so that trials which start together do not all write the same cache.
        text_vectors(training.shards.lexicon(), training.settings, training.folders.cache)
        self._under_way[run.id] = training.missing()
        return training

    def _make(
        self,
        title: str,
        runs: Iterable[Run | None],
        total: int,
        pretrainings: int,
        stop_after: int | None = None,
        earlier: Collection[Run] = (),
    ) -> None:
        stopped = {run.pretraining: run for run in earlier if run.status == "stopped_early"}
        with progress_bar(title, total, "runs") as bar:

            def on_epoch(run: Run) -> None:
                bar.set_postfix_str(f"{self._named(run)}: epoch {len(run.history)}", refresh=False)
                bar.update(0)

            def on_end(run: Run) -> None:
                self._under_way.pop(run.id, None)
                if run.status == "stopped_early":
                    stopped[run.pretraining] = run
                say(f"  {self._named(run)}: {run.status.replace('_', ' ')}, {run.error or figures(RunSet([run]))}")
                bar.update()

            pending = self._in_turn(runs, stopped)
            self._runner.run(
                Round(self._out, pending, self._start, on_epoch, on_end, total, pretrainings, stop_after, earlier)
            )

    def _named(self, run: Run) -> str:
        return point_in_words(run.point) + (f" (seed {run.repeat + 1})" if run.repeat else "")
