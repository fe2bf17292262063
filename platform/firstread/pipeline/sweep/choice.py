"""Which trial a sweep recommends, and why."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from firstread.pipeline.sweep.measures import DRAFT_MEASURES, MEASURES, PRETRAINING_MEASURES, lead_score
from firstread.pipeline.sweep.noise import Noise, compared, verdicts
from firstread.pipeline.sweep.runs import Point
from firstread.pipeline.sweep.summary import Trial, families, point_in_words, shortfall

_LARGE_LOSS = 2
"""In margins."""


@dataclass(frozen=True)
class Conclusion:
    trials: list[Trial]
    """The chosen one, and then the others in their order."""
    leader: Trial
    """The first by the ranking scores alone."""
    noise: dict[str, Noise]
    """Of each score that ranks these trials."""
    trailing: list[bool | None]

    @classmethod
    def of(cls, ranking: Sequence[Trial], baseline: Point) -> "Conclusion":
        """`baseline` has the values that the swept settings would have without the sweep."""
        leads = {lead_score(key) for key in ranking[0].point}
        noise = {score: Noise.of(score, ranking) for score in MEASURES if score in leads}
        chosen = _chosen(ranking, baseline)
        trials = [chosen, *(trial for trial in ranking if trial is not chosen)]
        return cls(trials, ranking[0], noise, verdicts(trials, [*noise.values()]))

    @property
    def chosen(self) -> Trial:
        return self.trials[0]

    def remarks(self) -> list[str]:
        """What a user should know before using the chosen trial, as sentences."""
        return [*self.reasons(), *self.losses(), *self.doubts()]

    def doubts(self) -> list[str]:
        """A sentence for each score whose noise is known too poorly to judge the differences."""
        sentences = []
        for score, noise in self.noise.items():
            groups = [sets for sets in compared(score, self.trials) if sum(bool(s.finished.runs) for s in sets) > 1]
            if not noise.has_too_few_seeds or all(noise.trails(sets).count(True) == len(sets) - 1 for sets in groups):
                continue
            gaps = [gap for sets in groups for gap in noise.least_gaps(sets) if gap is not None]
            limit = f"only a gap above {min(gaps):.3f} could show" if gaps else "no trial has more than one"
            # Every score but the ratio of edits lies between 0 and 1.
            if gaps and min(gaps) >= 1 and score != "edits":
                limit = "no gap could show"
            sentences.append(f"There are too few seeds to tell differences in {_title(score)} from noise: {limit}.")
        return sentences

    def reasons(self) -> list[str]:
        """Why the leader was passed over, if it was."""
        if self.chosen is self.leader:
            return []
        kept = [self._contrast(score, self.leader) for score in MEASURES if _loss(score, self.leader, [self.chosen])]
        ahead = next((score for score in ("auc", "edits") if shortfall(score, self.chosen, [self.leader])), None)
        lead = f"leads in {self._contrast(ahead, self.leader)}, but that may be noise" if ahead else "ranks as high"
        return [
            f"{self._named(self.leader)} {lead}. "
            f"Trial 1 is chosen because it does better in {' and '.join(kept) or 'its other scores'}."
        ]

    def losses(self) -> list[str]:
        """A sentence for each score that even the chosen trial gives up."""
        sentences = []
        for score in (score for score in PRETRAINING_MEASURES if score != "auc"):
            better = (t for t in self.trials if t.status == "done" and _loss(score, self.chosen, [t]) >= _LARGE_LOSS)
            if other := next(better, None):
                sentences.append(f"{self._named(other)} does much better in {self._contrast(score, other)}.")
        return sentences

    def _contrast(self, score: str, other: Trial) -> str:
        """The two trials' figures, the better one first."""
        values = [trial.mean(score) or 0 for trial in (self.chosen, other)]
        better, worse = sorted(values, reverse=MEASURES[score].sign > 0)
        return f"{_title(score)} ({better:.3f} against {worse:.3f})"

    def _named(self, trial: Trial) -> str:
        """By its rank, and the settings in which it differs from the chosen one."""
        differing = {key: value for key, value in trial.point.items() if value != self.chosen.point[key]}
        return f"Trial {self.trials.index(trial) + 1} ({point_in_words(differing)})"


def _title(score: str) -> str:
    title = MEASURES[score].title
    return title[0].lower() + title[1:]


def _chosen(ranking: Sequence[Trial], baseline: Point) -> Trial:
    """First the pretraining, then the later settings on it, each from among those that are within the noise."""
    groups = families(trial for trial in ranking if trial.status == "done")
    if not groups:
        return ranking[0]
    trailing = Noise.of("auc", ranking).trails(compared("auc", [trial for group in groups for trial in group])[0])
    contenders = [group[0] for group, trails in zip(groups, trailing, strict=True) if not trails]
    first = _best_all_round(contenders, [*PRETRAINING_MEASURES, "edits"])
    family = next(group for group in groups if group[0] is first)
    contenders = [
        trial
        for trial, trails in zip(family, Noise.of("edits", ranking).trails(family), strict=True)
        # No other score justifies changing a rule so that it denies more of the critical cases.
        if not trails and not (trial.moved_rules(baseline) and shortfall("false_denials", trial, [first]))
    ]
    return _best_all_round(contenders or [first], DRAFT_MEASURES)


def _best_all_round(contenders: Sequence[Trial], scores: Collection[str]) -> Trial:
    """Minimax regret: the trial whose worst score is nearest to the others' best. Of equals, the first."""
    return min(contenders, key=lambda trial: max(_loss(score, trial, contenders) for score in scores))


def _loss(score: str, trial: Trial, others: Sequence[Trial]) -> float:
    """How many margins the trial falls short of the best of the others; 0 if less than one."""
    margin, gap = MEASURES[score].margin, shortfall(score, trial, others)
    return gap / margin if margin and gap >= margin else 0
