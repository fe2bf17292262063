"""What a comparison.json comes to, in plain sentences for the page and the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from firstread.core.names import words
from firstread.evaluation.comparison.measures import FINDING_AUC, FINDING_DENIALS, MEASURES, Criterion
from firstread.evaluation.comparison.verdict import BETTER, NOT_SHOWN, WORSE
from firstread.evaluation.overview import Remark
from firstread.evaluation.pages import counted, figure, listed, percent

Entry = Mapping[str, Any]
_ALL = 100


def level(measure: Criterion, value: float | None) -> str:
    return percent(value) if measure.is_share else figure(value)


def signed(measure: Criterion, value: float | None) -> str:
    if value is None:
        return figure(None)
    return (f"{100 * value:+.1f}" if measure.is_share else f"{value:+.3f}").replace("-", "\N{MINUS SIGN}")


def interval(measure: Criterion, entry: Entry) -> str:
    ends = entry["difference_interval"]
    return f"{signed(measure, ends[0])} to {signed(measure, ends[1])}" if ends and ends[0] < ends[1] else ""


def _move(measure: Criterion, entry: Entry) -> str:
    return f"{level(measure, entry['old'])} to {level(measure, entry['new'])}"


def _is(entry: Entry | None, verdict: str | None) -> bool:
    """`None` asks for what leans towards harm without being shown."""
    return entry is not None and (entry.get("verdict") == verdict if verdict else entry.get("leans_worse", False))


def _measures(site: Entry, verdict: str | None) -> list[str]:
    shown = ((MEASURES[name], entry) for name, entry in site["measures"].items() if _is(entry, verdict))
    return [f"{measure.title} ({_move(measure, entry)})" for measure, entry in shown]


def _critical(site: Entry, verdict: str | None) -> Iterator[str]:
    for name, entry in site["findings"].items():
        harms = [f"AUC {_move(FINDING_AUC, entry['auc'])}"] if _is(entry["auc"], verdict) else []
        if _is(entry["false_denials"], verdict):
            denied = f"{entry['old']['denied']:,} to {entry['new']['denied']:,}"
            harms.append(f"{FINDING_DENIALS.title} {denied}, of {counted(entry['cases'], 'case')}")
        if harms:
            yield f"{words(name)} ({'; '.join(harms)})"


def _subgroups(site: Entry, verdict: str | None) -> list[str]:
    return [
        f"the mean AUC where {words(column)} is {group} ({_move(FINDING_AUC, entry['mean_auc'])})"
        for column, groups in site["subgroups"].items()
        for group, entry in groups.items()
        if _is(entry["mean_auc"], verdict)
    ]


def _harms(site: Entry, verdict: str | None) -> list[str]:
    return [*_measures(site, verdict), *_critical(site, verdict), *_subgroups(site, verdict)]


def site_sentence(site: Entry) -> str:
    gains, harms = _measures(site, BETTER), _harms(site, WORSE)
    if gains and harms:
        opening = "The new model" if site["verdict"] == WORSE else "It is a trade-off. The new model"
        return f"{opening} is worse in {listed(harms, _ALL)}, and better in {listed(gains)}."
    if harms:
        return f"The new model is worse in {listed(harms, _ALL)}."
    if gains:
        return f"The new model is better in {listed(gains)}."
    patients, area = counted(site["patients"], "patient"), site["measures"].get("mean_auc")
    sentence = f"These {patients} show no difference that is beyond chance and large enough to matter."
    if area and (ends := interval(MEASURES["mean_auc"], area)):
        sentence += f" The change in mean AUC could be anything from {ends}."
    return sentence


def sites_of(comparison: Entry) -> Mapping[str, Entry]:
    """A lone site has no name."""
    sites: Mapping[str, Entry] = comparison.get("sites", {"": comparison})
    return sites


def verdict_sentence(comparison: Entry) -> str:
    sentences = [
        f"{name}: {site_sentence(site)}" if name else site_sentence(site) for name, site in sites_of(comparison).items()
    ]
    if lost := [words(name) for name in comparison["no_longer_assessed"] if name in comparison["critical_worse"]]:
        sentences.append(f"Among critical findings, the new model no longer assesses {listed(lost, _ALL)}.")
    elif not comparison["critical_worse"]:
        sentences.append("No critical finding was shown to get worse.")
    return " ".join(sentences)


def heading(verdict: str) -> str:
    return "Not shown to be better or worse" if verdict == NOT_SHOWN else verdict.capitalize()


def row_verdict(verdict: str) -> str:
    return "not shown to differ" if verdict == NOT_SHOWN else verdict


def remarks(comparison: Entry) -> list[Remark]:
    """What a reader should know beside the verdict."""
    found = []
    for name, site in sites_of(comparison).items():
        where = f"{name}: " if name else ""
        if leaning := _harms(site, None):
            text = f"{where}These look worse, though among so many tests it may be chance: {listed(leaning, _ALL)}."
            found.append(Remark("Worth a look", text, True))
        if any((alone := site["read_by_one"]).values()):
            text = (
                f"{where}Only the old model reads {counted(alone['old'], 'film')}, and only the new one "
                f"{alone['new']:,}. These films are left out of every figure."
            )
            found.append(Remark("Refusals", text, alone["old"] > alone["new"]))
    for topic, key, text in (
        ("No longer assessed", "no_longer_assessed", "Only the old model assesses {}."),
        ("Newly assessed", "newly_assessed", "Only the new model assesses {}."),
        ("Not compared", "critical_not_compared", "The table has no case of these assessed critical findings: {}."),
    ):
        if names := comparison[key]:
            found.append(Remark(topic, text.format(listed([*map(words, names)], _ALL)), key != "newly_assessed"))
    return found


def table_lines(comparison: Entry) -> Iterator[str]:
    """Each site's measures, for a terminal."""
    width = max(len(measure.title) for measure in MEASURES.values())
    line = f"  {{:<{width}}}  {{:>8}}  {{:>8}}  {{:>7}}  {{:<17}}  {{}}".format
    for name, site in sites_of(comparison).items():
        scored = f"{counted(site['images'], 'image')} of {counted(site['patients'], 'patient')}"
        yield f"Compared on {scored}{f' at {name}' if name else ''}."
        yield line("", "old", "new", "change", "95% interval", "verdict")
        for key, entry in site["measures"].items():
            measure = MEASURES[key]
            levels, change = (level(measure, entry[side]) for side in ("old", "new")), entry["difference"]
            ends = interval(measure, entry)
            yield line(measure.title, *levels, signed(measure, change), ends, row_verdict(entry["verdict"]))
