"""MAVL's Algorithm 2: a language model describes a finding by following one worked example."""

import re

from firstread.core.errors import FirstreadError
from firstread.inference.language_models import LanguageModel, Message
from firstread.lexicon.descriptions import ASPECTS, MAX_TEXT_CHARACTERS, Description, shipped_descriptions

MIN_WORDS = 2
MAX_WORDS = 45
_TOKENS_AN_ASPECT = 60
_QUESTIONS = {
    "definition": "What is {}, in one sentence?",
    "border": "What does the edge of {} look like on a chest X-ray?",
    "fluid": "Does {} involve fluid on a chest X-ray, and where?",
    "location": "Where in the chest is {} seen on an X-ray?",
    "opacity": "How bright or dark is {} on a chest X-ray?",
    "other": "Which other signs come with {} on a chest X-ray?",
    "patterns": "What pattern does {} make on a chest X-ray?",
    "shape": "What shape does {} have on a chest X-ray?",
    "texture": "What texture does {} have on a chest X-ray?",
}
# An aspect's name opening a line, bare or dressed as a list item, a heading, bold text or a JSON key.
_HEADING = re.compile(
    rf"""(?:^|(?<=[{{,])(?=\s*"))[ \t\d.)#*_"\u2022-]*({"|".join(ASPECTS)}|pattern|borders)[*_" ]*:""",
    re.IGNORECASE | re.MULTILINE,
)
_SPELLINGS = {"pattern": "patterns", "borders": "border"}
_EVASION = re.compile(r"\b(sorry|as an ai|i (cannot|can.t|do not|don.t|am)|i.m|n/a|not applicable)\b", re.IGNORECASE)


class UnusableReply(FirstreadError):
    """The model answered, but never well enough."""


def describe_finding(name: str, model: LanguageModel, attempts: int = 3) -> Description:
    """Ask for all nine texts at once, then again for those that fail the checks."""
    example = "pneumonia" if name != "pneumonia" else "pneumothorax"
    worked = shipped_descriptions()[example]
    words = name.replace("_", " ")
    texts: dict[str, str] = {}
    faults: dict[str, str] = {}

    def offer(aspect: str, text: str) -> None:
        if fault := _fault(text, getattr(worked, aspect), texts):
            faults[aspect] = fault
        else:
            texts[aspect] = text

    listed = "\n".join(f"- {aspect}: {text}" for aspect, text in worked.to_dict().items())
    chat = _chat(_list_question(example), listed, _list_question(words))
    answers = parse_reply(model.reply(chat, max_tokens=_TOKENS_AN_ASPECT * len(ASPECTS), attempt=0))
    for aspect in ASPECTS:
        offer(aspect, answers.get(aspect, ""))

    # A model too small to keep the list's form can still answer one question at a time.
    for attempt in range(1, attempts):
        for aspect in (aspect for aspect in ASPECTS if aspect not in texts):
            question = _QUESTIONS[aspect] + " Answer in 8 to 20 words."
            chat = _chat(question.format(example), getattr(worked, aspect), question.format(words))
            reply = model.reply(chat, max_tokens=_TOKENS_AN_ASPECT, attempt=attempt)
            offer(aspect, parse_reply(reply).get(aspect) or _first_paragraph(_without_thoughts(reply)))

    if missing := [f"{aspect} {faults[aspect]}" for aspect in ASPECTS if aspect not in texts]:
        raise UnusableReply(f"No usable description of '{name}' after {attempts} attempts: {'; '.join(missing)}.")
    return Description.from_dict(texts)


def _list_question(words: str) -> str:
    return (
        f"List the most important features in a chest X-ray for identifying {words}. "
        f"Give one line of 8 to 20 plain, visual words for each of: {', '.join(ASPECTS)}."
    )


def _chat(example_question: str, example_answer: str, question: str) -> list[Message]:
    turns = (("user", example_question), ("assistant", example_answer), ("user", question))
    return [{"role": role, "content": content} for role, content in turns]


def parse_reply(reply: str) -> dict[str, str]:
    """The text under each aspect's name, the first time that it appears."""
    _, *parts = _HEADING.split(_without_thoughts(reply))
    found: dict[str, str] = {}
    for heading, text in zip(parts[::2], parts[1::2], strict=True):
        found.setdefault(_SPELLINGS.get(heading.lower(), heading.lower()), _first_paragraph(text))
    return found


def _without_thoughts(reply: str) -> str:
    return reply.rpartition("</think>")[2]


def _first_paragraph(text: str) -> str:
    paragraph = re.split(r"\n\s*\n", text.replace("*", "").strip())[0]
    return " ".join(paragraph.split()).strip(' -",}`')


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _fault(text: str, worked: str, accepted: dict[str, str]) -> str | None:
    words = _words(text)
    if not words:
        return "is missing"
    if len(words) < MIN_WORDS:
        return "is too short"
    if len(words) > MAX_WORDS or len(text) > MAX_TEXT_CHARACTERS:
        return "is too long"
    if _EVASION.search(text) or text.endswith("?"):
        return "is not an answer"
    if 2 * len(set(words)) < len(words):
        return "repeats its own words"
    if " ".join(_words(worked)) in " ".join(words):
        return "copies the worked example"
    if any(words == _words(other) for other in accepted.values()):
        return "repeats another aspect"
    return None
