"""What a metrics.json comes to, in a few plain sentences. The page opens with them, and the terminal shows some."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from firstread.core.names import words
from firstread.evaluation.drafts import drafts_sentence
from firstread.evaluation.pages import counted, figure, listed, percent
from firstread.evaluation.subgroups import BLANK, CHEST_TUBE, OTHER
from firstread.metrics.classification import MIN_CASES

STRONG_AUC, WEAK_AUC = 0.85, 0.7
WORRYING_GAP = 0.05
"""Between two groups' mean AUCs."""
WORRYING_ABSENT = 0.1
"""The share of cases that rule-out thresholds are meant to stay under."""
FEW_ASSESSED = 5
_NAMED = 50

Scores = Mapping[str, Any]


class Remark(NamedTuple):
    topic: str
    text: str
    warns: bool = False


def sites_of(metrics: Scores) -> dict[str, Scores]:
    """Each site's scores with their `truth`, own `notes` and `left_out`. A lone site has no name."""
    if "sites" not in metrics:
        return {
            "": {**metrics[metrics["split"]], "truth": metrics["truth"], "notes": [], "left_out": metrics["left_out"]}
        }
    return {
        name: scores | {"notes": [note for note in scores["notes"] if note not in metrics["notes"]]}
        for name, scores in metrics["sites"].items()
    }


def by_auc(scores: Scores, names: Iterable[str]) -> list[str]:
    """Highest first, and then those that have none."""
    return sorted(names, key=lambda name: (-(scores["findings"][name]["auc"] or 0), name))


def with_interval(entry: Scores, name: str) -> str:
    ends = entry.get(f"{name}_interval")
    return figure(entry[name]) + (f" ({figure(ends[0])} to {figure(ends[1])})" if ends else "")


def coverage_warning(model: Scores) -> str | None:
    """For a model that can assess little or nothing."""
    assessed, refused = model["assessed"], model["not_assessed"]
    if len(assessed) >= min(FEW_ASSESSED, len(refused)):
        return None
    known = counted(len(assessed) + len(refused), "finding")
    if assessed:
        verdict = f"This model can assess only {len(assessed)} of its {known}: {listed([*map(words, assessed)])}."
    else:
        rest = {"reader": ", and its drafts state nothing", "segmenter": ", though it draws masks"}.get(
            model["kind"], ""
        )
        verdict = f"This model can assess none of its {known}. It calls nothing present or absent{rest}."
    return f"{verdict} It needs more training and validation patients with the findings that matter to you."


def model_remarks(model: Scores) -> list[Remark]:
    """What the model can and cannot judge, on any images."""
    assessed, refused = model["assessed"], model["not_assessed"]
    known, remarks = counted(len(assessed) + len(refused), "finding"), []
    if not refused:
        remarks.append(Remark("Assessed", f"The model assesses every finding that it knows ({len(assessed)})."))
    else:
        if assessed:
            named = listed([*map(words, assessed)], _NAMED)
            remarks.append(Remark("Assessed", f"The model assesses {counted(len(assessed), 'finding')}: {named}."))
        reasons = "; ".join(f"{reason} ({count})" for reason, count in Counter(refused.values()).most_common())
        verb = "is" if len(refused) == 1 else "are"
        text = f"{len(refused)} of the model's {known} {verb} not assessed. Why: {reasons}."
        if followers := [words(name) for name in model["called_by_kinds"]]:
            text += f" A broad finding is still called present when one of its subtypes is: {listed(followers)}."
        remarks.append(Remark("Not assessed", text))
    if blind := [words(name) for name in model["critical"] if name in refused and name not in model["called_by_kinds"]]:
        text = f"The model can neither find nor rule out {listed(blind, len(blind))}."
        remarks.append(Remark("Critical findings", text, True))
    if never := [words(name) for name in model["never_absent"]]:
        remarks.append(Remark("Never absent", f"The model has no threshold that rules out {listed(never, 4)}."))
    if unchecked := [words(name) for name in model.get("unchecked", ())]:
        text = f"The site that the model was calibrated for had no labels for {listed(unchecked)}."
        remarks.append(Remark("Unchecked", f"{text} The model's calls of these were validated elsewhere only.", True))
    if refused := model.get("triage", {}).get("not_assessed"):
        text = " ".join(f"The model gives no {name} score: {reason}." for name, reason in sorted(refused.items()))
        remarks.append(Remark("Worklist scores", text))
    return remarks + [Remark("Validation", note) for note in model["validation_notes"]]


def _ranking(scores: Scores) -> list[Remark]:
    if scores["min_cases"] < MIN_CASES or not scores["in_mean"]:
        return []
    entries = {name: scores["findings"][name] for name in by_auc(scores, scores["in_mean"])}

    def named(low: float, high: float, order: int = 1) -> list[str]:
        return [
            f"{words(name)} ({figure(entry['auc'], 2)}{', not assessed' if entry['not_assessed'] else ''})"
            for name, entry in entries.items()
            if low <= round(entry["auc"], 2) < high
        ][::order]

    strong, weak = named(STRONG_AUC, 2), named(0, WEAK_AUC, -1)
    averaged = counted(len(entries), "finding")
    mean = f"The mean AUC is {with_interval(scores, 'mean_auc')} over {averaged} with enough cases."
    best = f"None reaches {STRONG_AUC}; the highest is that of {named(0, 2)[0]}."
    high = f"It is {STRONG_AUC} or more for {listed(strong)}." if strong else best
    low = f"The AUC is under {WEAK_AUC} for {listed(weak)}." if weak else f"No finding's AUC is under {WEAK_AUC}."
    return [Remark("Strong", f"{mean} {high}"), Remark("Weak", low, bool(weak))]


def _calls(scores: Scores) -> list[Remark]:
    assessed = [entry["safety"] for entry in scores["findings"].values() if entry["threshold_from"] == "model"]
    calls = sum((Counter(safety["cases"]) for safety in assessed), Counter[str]())
    if not (total := calls.total()):
        return []
    present, between, absent = (percent(calls[call] / total) for call in ("present", "indeterminate", "absent"))
    suggested = percent(sum(safety["suggested"]["cases"] for safety in assessed) / total)
    text = (
        f"Of {counted(total, 'case')} of assessed findings, the model calls {present} present, {between} "
        f"indeterminate and {absent} absent. It suggests {suggested} without stating them."
    )
    return [Remark("Calls", text, calls["absent"] > WORRYING_ABSENT * total)]


def _never_stated(scores: Scores) -> list[Remark]:
    """A high AUC is little use to a reader who is never told of the finding."""
    never: list[str] = []
    unassessed: list[str] = []
    for name, entry in sorted(scores["findings"].items(), key=lambda item: -item[1]["cases"]):
        if entry["case_patients"] >= MIN_CASES and not entry["safety"]["cases"]["present"]:
            (unassessed if entry["not_assessed"] else never).append(f"{words(name)} ({entry['cases']:,})")
    sentences = (
        [f"The model never calls these findings present, although there are cases: {listed(never)}."] if never else []
    )
    sentences += [f"The cases of {listed(unassessed)} are not assessed."] if unassessed else []
    return [Remark("Never stated", " ".join(sentences), True)] if sentences else []


def _share(entry: Scores, name: str) -> str:
    ends = entry[f"{name}_interval"]
    return percent(entry[name]) + (f" ({percent(ends[0])} to {percent(ends[1])})" if ends else "")


def _set_aside_sentence(aside: Scores) -> str | None:
    if not (own := aside["at_model_threshold"]):
        return None
    normals = aside["normal_films"]
    return (
        f"Setting aside the films with a low abnormal score would remove {round(own['normals'] * normals):,} of the "
        f"{counted(normals, 'normal film')} from the list, and wrongly remove {own['missed']:,} of the "
        f"{counted(aside['critical_cases'], 'film')} with a critical finding."
    )


def _order_sentence(order: Scores) -> str:
    return (
        f"Sorted by urgency, the average critical film is {_share(order, 'place')} of the way down the list, against "
        f"50% unsorted and {order['place_at_best']:.0%} at best."
    )


def triage_sentences(triage: Scores) -> list[str]:
    """What `abnormal` and `urgency` buy, in full."""
    sentences = []
    if aside := triage.get("set_aside"):
        if sentence := _set_aside_sentence(aside):
            own = aside["at_model_threshold"]
            sentences.append(
                f"{sentence} That is {_share(own, 'normals')} of the normal films, at the model's own threshold of "
                f"{own['threshold']:.6g}."
            )
        sentences.append(
            f"A threshold chosen on these very images, to keep {aside['sensitivity']:.0%} of the "
            f"{counted(aside['critical_cases'], 'film')} with a critical finding, would set aside "
            f"{_share(aside, 'share')} of the {counted(aside['normal_films'], 'normal film')}."
        )
        if (ends := aside["share_interval"]) and not ends[0]:
            sentences[-1] += " That interval reaches 0% because these films cannot prove so high a sensitivity."
    if order := triage.get("worklist"):
        sentences.append(_order_sentence(order))
    return sentences


def uncovered_sentence(triage: Scores) -> str | None:
    """To stand wherever `abnormal` and `urgency` do, in full."""
    if not (names := [words(name) for name in triage["cannot_cover"]]):
        return None
    return f"Neither score covers these critical findings, which the model cannot judge: {listed(names, len(names))}."


def _triage(scores: Scores) -> list[Remark]:
    """The findings that the scores leave out are named in the remark on critical findings."""
    triage = scores.get("triage", {})
    aside, order = triage.get("set_aside"), triage.get("worklist")
    if not (sentences := [*filter(None, [aside and _set_aside_sentence(aside), order and _order_sentence(order)])]):
        return []
    blind = (
        ["Neither score covers the critical findings that the model cannot judge."] if triage["cannot_cover"] else []
    )
    return [Remark("Worklist", " ".join(sentences + blind))]


def _location(scores: Scores) -> list[Remark]:
    if scores.get("pointing_game") is None:
        return []
    grounding = scores["grounding"]
    pointing, dice, iou = (with_interval(scores, name) for name in ("pointing_game", "dice", "iou"))
    text = (
        f"Over {counted(grounding['regions'], 'region')}, the pointing game is {pointing}, Dice {dice} and IoU {iou}."
    )
    found = grounding["findings"].items()
    ranked = sorted((entry["pointing_game"], words(name)) for name, entry in found if entry["regions"] >= MIN_CASES)
    if ranked and (low := ranked[0][0]) < (high := ranked[-1][0]):
        best, worst = (listed([name for share, name in ranked if share == end]) for end in (high, low))
        text += f" The model points best at {best} ({figure(high, 2)}), and worst at {worst} ({figure(low, 2)})."
    return [Remark("Location", text)]


def worst_subgroup(scores: Scores) -> Remark | None:
    """The group that lies furthest below the best of its own kind. Different kinds may cover different findings."""
    pairs = []
    for title, split in scores["subgroups"].items():
        groups = split["groups"]
        names = [name for name, group in groups.items() if name not in (OTHER, BLANK) and group["mean_auc"] is not None]
        if len(names) > 1:
            worst, *_, best = sorted(names, key=lambda name: groups[name]["mean_auc"])
            pairs.append((groups[best]["mean_auc"] - groups[worst]["mean_auc"], title, worst, best))
    if not pairs:
        return None
    gap, title, worst, best = max(pairs)
    low, high = (scores["subgroups"][title]["groups"][name] for name in (worst, best))
    other = best if title == CHEST_TUBE else f"for {best}"
    if title == CHEST_TUBE:
        subject = f"For pneumothorax {worst} ({counted(low['findings']['pneumothorax']['cases'], 'case')}), the AUC"
    else:
        subject = f"Where {words(title)} is {worst} ({counted(low['patients'], 'patient')}), the mean AUC"
    text = f"{subject} is {with_interval(low, 'mean_auc')}, against {with_interval(high, 'mean_auc')} {other}."
    ends = low["mean_auc_interval"], high["mean_auc_interval"]
    if not (all(ends) and ends[0][1] < ends[1][0]):
        text += " The intervals overlap, so the gap may be chance."
    return Remark("Worst subgroup", text, gap >= WORRYING_GAP)


def site_remarks(scores: Scores) -> list[Remark]:
    """What the model did on one site's images."""
    drafts = [Remark("Drafts", drafts_sentence(scores["drafts"]))] if "drafts" in scores else []
    return [
        *_ranking(scores),
        *_calls(scores),
        *_never_stated(scores),
        *_triage(scores),
        *_location(scores),
        *drafts,
        *filter(None, [worst_subgroup(scores)]),
    ]
