"""A whole sweep: prepare the data once, make the runs that are still due, and write the results."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from firstread.cluster.executor import RayExecutor
from firstread.cluster.placement import capacity, place
from firstread.cluster.sweep.plan import Plan
from firstread.cluster.sweep.report import column_names, write_results
from firstread.cluster.sweep.runs import Point, Run, load_runs, run_folder
from firstread.cluster.sweep.search import Search
from firstread.cluster.sweep.summary import Trial, ranked, shown
from firstread.core import storage
from firstread.core.progress import progress_bar, say
from firstread.datasets.shards import Shards
from firstread.metrics.classification import MIN_CASES
from firstread.pipeline.plan import Plan as Folders
from firstread.pipeline.run import claim, prepared
from firstread.settings import Settings

if TYPE_CHECKING:
    from firstread.cluster.sweep.trial import Training

# Each trial is several processes that hold torch, so memory runs out before cores do.
_CPU_TRIALS_PER_NODE = 4


def findings_to_withhold(shards: Shards, count: int) -> list[str]:
    """Every other one of the commonest findings that validation can score, and never over a third of those."""
    lexicon, cases = shards.lexicon(), {name: splits.get("val", 0) for name, splits in shards.summary.cases.items()}
    scorable = {name for name, found in cases.items() if min(found, shards.count("val") - found) >= MIN_CASES}
    specific = [name for name in scorable if not scorable.intersection(lexicon.descendants(name))]
    specific.sort(key=lambda name: (-cases[name], name))
    return specific[1::2][: min(count, len(specific) // 3)]


class Sweep:
    def __init__(self, plan: Plan, dataset: str | None, out: str, executor: RayExecutor) -> None:
        self._plan, self._executor = plan, executor
        self._dataset, self._out = dataset and storage.absolute(dataset), storage.absolute(out)
        self._cache = storage.join(self._out, "cache")
        self._shards: dict[str, Shards] = {}
        self._cluster = replace(plan.base.cluster, workers=plan.base.cluster.workers or 1)
        claim(self._out, "sweep.json")
        self._first = self._shards_for(plan.settings(plan.points[0]) if plan.points else plan.base)
        self._withheld = {}
        if "pretrain.withheld" not in {*plan.fixed, *plan.spec.space}:
            self._withheld = {"pretrain.withheld": findings_to_withhold(self._first, plan.spec.withhold)}
            say(f"Withheld from training: {', '.join(self._withheld['pretrain.withheld']) or 'nothing'}.")
        self._outside = {}
        if plan.spec.test_sets:
            from firstread.cluster.sweep.outside import OutsideSet

            lexicon = self._first.lexicon()
            self._outside = {name: OutsideSet.read(table, lexicon) for name, table in plan.spec.test_sets.items()}

    def run(self) -> list[Trial]:
        """The trials, best first. The results are written also where the sweep is interrupted."""
        spec, earlier = self._plan.spec, load_runs(self._out)
        tests = {name: outside.key for name, outside in self._outside.items()}
        search = Search(self._plan, self._identify, earlier, tests.values())
        try:
            self._make("Trials", search, search.first_runs(), spec.trials, spec.stop_early_after)
            self._make("Further seeds", search, search.repeats())
        finally:
            trials = ranked(search.runs.values())
            if trials:
                write_results(self._out, self._plan, trials, tests, synthetic=self._first.summary.synthetic)
        return trials

    def _settings(self, point: Point, repeat: int) -> Settings:
        settings = self._plan.settings(self._withheld | point)
        pretrain = replace(settings.pretrain, seed=settings.pretrain.seed + repeat)
        return replace(settings, pretrain=pretrain, cluster=self._cluster)

    def _shards_for(self, settings: Settings) -> Shards:
        """Trials share their shards, unless a data setting is swept."""
        key = storage.fingerprint(settings.data)
        if key not in self._shards:
            folder = storage.join(self._out, "shards", key)
            self._shards[key] = prepared(self._dataset, folder, settings, self._executor)
        return self._shards[key]

    def _identify(self, point: Point, repeat: int) -> str:
        settings = self._settings(point, repeat)
        shards = self._shards_for(settings)
        stage = Folders.of("", shards, settings).pretrain
        return storage.fingerprint(stage, self._cluster.workers, point)

    def _training(self, run: Run) -> "Training":
        from firstread.cluster.sweep.trial import Training
        from firstread.pipeline.pretrain import text_vectors

        settings = self._settings(run.point, run.repeat)
        shards = self._shards_for(settings)
        # Here, so that trials which start together do not all write the same cache.
        text_vectors(shards.lexicon(), settings, self._cache)
        return Training(shards, settings, run_folder(self._out, run.id), self._cache, [*self._outside.values()])

    def _make(
        self, title: str, search: Search, due: Iterable[Run], budget: int | None = None, stop_after: int | None = None
    ) -> None:
        """`due` is a list, unless there is a `budget` of runs that are proposed as the search goes."""
        runs: Iterator[Run] = iter(due)
        known = [run for run in [next(runs, None)] if run] if budget else list(runs)
        if not known:
            return
        from firstread.cluster.sweep.tuning import run_all

        ended = [run for run in search.runs.values() if run.status in ("done", "stopped_early")]
        total = budget - len(ended) if budget else len(known)
        parallel = self._share_cluster(max(1, total))
        with progress_bar(title, total, "runs") as bar:

            def on_change(run: Run) -> None:
                if run.status == "unfinished":
                    bar.set_postfix_str(f"{self._named(run)}: epoch {len(run.history)}", refresh=False)
                    bar.update(0)
                    return
                result = run.error or f"validation AUC {run.kept and run.kept.auc:.3f}"
                say(f"  {self._named(run)}: {run.status.replace('_', ' ')}, {result}")
                bar.update()

            pending = chain(known, runs)
            options = {"out": self._out, "parallel": parallel, "stop_early_after": stop_after, "earlier": ended}
            run_all(pending, self._training, on_change, **options)  # type: ignore[arg-type]

    def _share_cluster(self, runs: int) -> int:
        """How many runs go at once. Each then gets an even share of the cores."""
        asked, nodes = replace(self._plan.base.cluster, workers=self._cluster.workers), self._executor.nodes()
        alone = place(asked, nodes)
        room = capacity(nodes, gpu=alone.gpu, cpus=asked.cpus_per_worker or 1) // alone.workers
        if not alone.gpu:
            room = min(room, _CPU_TRIALS_PER_NODE * len(nodes))
        parallel = min(runs, self._plan.spec.parallel or max(1, room))
        each = place(asked, nodes, runs=parallel)
        self._cluster = replace(asked, use_gpu=each.gpu, cpus_per_worker=each.cpus)
        schedule = self._plan.base.pretrain
        say(
            f"{runs} run(s), {parallel} at a time, each on {each}; unless swept, global batch "
            f"{schedule.batch_size * each.workers} and learning rate {schedule.learning_rate:g}."
        )
        return parallel

    def _named(self, run: Run) -> str:
        values = [f"{name} {shown(run.point[key])}" for key, name in column_names(list(run.point)).items()]
        return ", ".join(values) + (f" (seed {run.repeat + 1})" if run.repeat else "")
