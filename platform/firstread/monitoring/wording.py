"""What a monitor.json comes to, in plain sentences for the page and the terminal."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import Any

from firstread.core.names import words
from firstread.evaluation.overview import Remark
from firstread.evaluation.pages import counted, figure, listed, percent
from firstread.monitoring.streams import WINDOW

Entry = Mapping[str, Any]

ENOUGH_FILMS = 50
"""With fewer, even a gross change may raise no alert."""
TOPICS = {
    "images": "Images",
    "outside": "Images",
    "scores": "Scores",
    "calls": "Call rates",
    "refusals": "Refusals",
    "auc": "Ranking",
    "denials": "False denials",
    "false_alarms": "False alarms",
}
_AGAINST = {"calibration": "at calibration", "first_films": "among the first films"}
_LOWER_AND_HIGHER = {
    "brightness": ("darker", "brighter"),
    "contrast": ("lower in contrast", "higher in contrast"),
    "sharpness": ("softer", "sharper or noisier"),
    "local_contrast": ("lower in local contrast", "higher in local contrast"),
    "black_level": ("darker in their blacks", "lighter in their blacks"),
    "white_level": ("darker in their whites", "lighter in their whites"),
}
_NOT_FRONTAL = "{} of the decoded films were refused as not frontal chest films, by their pixels."
_FAILED = "{} of the films that should have been read were refused as damaged, unusable or unfamiliar."
_WAS = "{name} {found} (was {expected})"
_MOST_NAMED = 4
_IDLE_DAYS = 7


def device_name(device: str | None) -> str:
    return "All films" if device is None else device or "No device named"


def topics_of(alerts: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(TOPICS[alert["kind"]].lower() for alert in alerts))


def _sentence(kind: str, against: str, alerts: Sequence[Entry]) -> str:
    """Of alerts of one kind, the largest first."""
    then = _AGAINST.get(against, "")

    def each(wording: str) -> str:
        shares = ({name: percent(alert[name]) for name in ("found", "expected")} for alert in alerts)
        named = [wording.format(name=words(alert["name"]), **pair) for alert, pair in zip(alerts, shares, strict=True)]
        return listed(named, _MOST_NAMED)

    match kind:
        case "images":
            changes = [f"{_LOWER_AND_HIGHER[one['name']][one['gap'] > 0]} ({shift(one)})" for one in alerts]
            return f"The films are {listed(changes)} than {then}."
        case "outside":
            return f"Many of its films lie outside the range seen {then}, in {each('{name} ({found} of them)')}."
        case "scores":
            moves = [f"{words(one['name'])} ({shift(one)})" for one in alerts]
            return f"The probabilities differ from those {then} for {listed(moves, _MOST_NAMED)}."
        case "calls":
            return f"The share of films called present is not what it was {then}: {each(_WAS)}."
        case "refusals":
            sentences = {"failed": _FAILED, "not_frontal": _NOT_FRONTAL}
            return " ".join(sentences[one["name"]].format(percent(one["found"])) for one in alerts)
        case "auc":
            found, expected = (figure(alerts[0][name], 2) for name in ("found", "expected"))
            return f"Against signed reports the mean AUC is {found}, and it was {expected} {then}."
        case "denials":
            return f"More reported cases are called absent than {then}: {each(_WAS)}."
    return f"More films are wrongly called present than {then}: {each(_WAS)}."


def shift(signal: Entry | None) -> str:
    return f"{signal['gap']:+.0%}".replace("-", "\N{MINUS SIGN}") if signal else figure(None)


def current_alerts(watched: Entry) -> list[Remark]:
    """One remark for each device and kind of alert, from the latest week that has it."""

    def subject(alert: Entry) -> tuple[bool, str, int, str]:
        return alert["device"] is not None, alert["device"] or "", [*TOPICS].index(alert["kind"]), alert["against"]

    remarks = []
    for _, same in groupby(sorted((alert for alert in watched["alerts"] if alert["current"]), key=subject), subject):
        alerts = list(same)
        week = max(alert["week"] for alert in alerts)
        latest = sorted((alert for alert in alerts if alert["week"] == week), key=lambda alert: -abs(alert["gap"]))
        kind, device = latest[0]["kind"], latest[0]["device"]
        where = f"{device_name(device)}, week of {week}" if watched["devices"] else f"Week of {week}"
        remarks.append(Remark(TOPICS[kind], f"{where}: {_sentence(kind, latest[0]['against'], latest)}", True))
    return remarks


def verdict(watched: Entry) -> tuple[str, str]:
    """A heading, and the sentence below it."""
    since = f"since {watched['current_since']}"
    if watched["alert"]:
        alerts = [alert for alert in watched["alerts"] if alert["current"]]
        devices = sorted({device_name(alert["device"]) for alert in alerts if alert["device"] is not None})
        where = f" Look first at {listed(devices, _MOST_NAMED)}." if devices else ""
        return "Alert", f"There are alerts {since} on {listed(topics_of(alerts))}.{where}"
    if watched["judged_films"] < ENOUGH_FILMS:
        films = counted(watched["judged_films"], "film")
        return "Too few films to tell", f"There is no alert, but only {films} {since} could be checked for drift."
    return "No alert", f"The {watched['judged_films']:,} films checked {since} show no change that matters."


def _limits(watched: Entry) -> list[Remark]:
    remarks = []
    if not watched["has_reference"]:
        first = watched["baseline"]["films"] if watched["baseline"] else WINDOW
        text = (
            "No record of this model's calibration films was found, as is so for any model from release 0.2.0. "
            f"Later films are compared with the first {first:,} instead. That shows a change, but not whether the "
            "films ever suited the model, and signed reports raise no alert. `firstread calibrate` adds the record."
        )
        remarks.append(Remark("No reference", text, True))
    if watched["total"]["read"] and not watched["has_statistics"]:
        text = "These readings are of an earlier release, and hold no image statistics. Repeat `batch predict`."
        remarks.append(Remark("Images not watched", text, True))
    if others := watched["other_models"]:
        counts = listed([f"{count:,} by {model}" for model, count in others.items()])
        remarks.append(Remark("Other models", f"Readings by other models are left out: {counts}. See --model."))
    return remarks


def _against_reports(watched: Entry) -> list[Remark]:
    if not (reports := watched["reports"]):
        return [
            Remark(
                "Signed reports",
                "No signed reports were given, so nothing here shows whether the calls are right. See --reports.",
            )
        ]
    counts = reports["critical"]
    text = (
        f"Signed reports were found for {reports['studies']:,} of the studies, with "
        f"{counted(counts['cases'], 'critical finding')}. The model stated {counts['stated']:,} of those, suggested "
        f"{counts['suggested']:,}, left {counts['left_open']:,} open, called {counts['denied']:,} absent and could not "
        f"assess {counts['not_assessed']:,}. It stated {counts['false_alarms']:,} more that the reports do not have."
    )
    return [Remark("Signed reports", text)]


def remarks(watched: Entry) -> list[Remark]:
    """The current alerts, and then what else a reader should know."""
    found, since = current_alerts(watched), watched["current_since"]
    if (idle := (date.today() - date.fromisoformat(watched["last_day"])).days) > _IDLE_DAYS:
        found.append(
            Remark(
                "No new films",
                f"The latest film is {idle:,} days old. If films should still arrive, check the feed.",
                True,
            )
        )
    last_seen = {device: max(entry["weeks"]) for device, entry in watched["devices"].items()}
    if silent := [f"{device_name(device)} (week of {week})" for device, week in last_seen.items() if week < since]:
        found.append(Remark("Silent devices", f"No film has arrived recently from {listed(silent)}.", True))
    if earlier := sorted({alert["week"] for alert in watched["alerts"] if not alert["current"]}, reverse=True):
        found.append(Remark("Earlier alerts", f"There were alerts in the weeks of {listed(earlier, _MOST_NAMED)}."))
    return found + _against_reports(watched) + _limits(watched)
