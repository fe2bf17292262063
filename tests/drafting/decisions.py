"""Decisions of every kind, for tests of what holds for all of them."""

from firstread.core.records import Call
from firstread.drafting.decision import Decision, roll_up
from firstread.drafting.labels import is_critical
from firstread.reports import FineLabel

YES = "anatomical_finding|yes|"
COMMON = [f"{YES}cardiomegaly|mild", f"{YES}pleural_effusion|left|small", f"{YES}atelectasis|bilateral|base"]


def random_decision(choose, lexicon, phraser):
    weights = [choose.choice([0, 1, 3, 10]), 60, choose.choice([0, 3, 10]), choose.choice([0, 20, 200])]
    calls = dict(zip(lexicon.findings, choose.choices(list(Call), weights, k=len(lexicon.findings)), strict=True))
    labels = {FineLabel.parse(one).finding: one for one in COMMON if choose.random() < 0.2}
    calls |= dict.fromkeys(labels, Call.PRESENT)
    for name in roll_up(calls, lexicon):
        kinds = choose.sample([kind for kind in lexicon.modifiers if kind != "change"], choose.randrange(4))
        modifiers = {kind: choose.choice(list(lexicon.modifiers[kind])) for kind in kinds}
        fine, bare = (str(FineLabel.of(lexicon.findings[name], given)) for given in (modifiers, {}))
        labels.setdefault(name, fine if phraser.reads_back(fine) else bare)
    doubted = (name for name, call in calls.items() if call is Call.INDETERMINATE and not lexicon.descendants(name))
    hedged = (name for name in doubted if is_critical(name, lexicon) and choose.random() < 0.5)
    return Decision(calls, sorted(labels.values()), tuple(hedged))
