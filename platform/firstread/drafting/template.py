"""A site's normal template: its file, and its layout as lines of a heading and sentences."""

import codecs
import re
from typing import NamedTuple

from firstread.core import storage
from firstread.core.errors import FirstreadError
from firstread.core.storage import Location
from firstread.reports import Labeller

MAX_BYTES = 20_000
_FIELD = re.compile(r"\[[^\[\]]*\]")
_HEADING = re.compile(r"\s*(?:(?:[-*•]|\d+[.)])\s+)?(?:[^\W\d][\w ,/&()'-]{0,60}:(?!\d)\s*)*")
_SENTENCE_END = re.compile(r"(?<!\bDr\.)(?<!\b[A-Za-z]\.)(?<=[.!?])\s+(?=[^a-z])")
_OTHER_FORMATS = (b"{\\rtf", b"PK\x03\x04", b"%PDF", b"\xd0\xcf\x11\xe0", b"<")
_PROBE = "No pneumothorax."


class NormalTemplate(NamedTuple):
    text: str

    @classmethod
    def load(cls, location: Location) -> "NormalTemplate":
        """From plain text, as Notepad or a dictation system saves it."""
        if not storage.exists(location) or storage.is_folder(location):
            raise FirstreadError(f"There is no template file at {location}.")
        with storage.open_binary(location) as stream:
            content = stream.read(MAX_BYTES + 1)
        text = _decoded(content)
        if content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(_OTHER_FORMATS) or "\0" in text:
            raise FirstreadError(f"The template {location} is not plain text. Save it as a .txt file.")
        if len(content) > MAX_BYTES:
            raise FirstreadError(f"The template {location} is longer than the limit of {MAX_BYTES:,} bytes.")
        if not any(map(str.isalpha, text)):
            raise FirstreadError(f"The template {location} has no text.")
        return cls("\n".join(line.rstrip() for line in text.splitlines()).strip("\n"))


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def without_fields(text: str) -> str:
    """What a draft claims: all but the bracketed fields, which are left for the radiologist."""
    return _FIELD.sub("", text)


class TemplateLine(NamedTuple):
    section: str
    """As the labeller names it: findings, impression, history and so on."""
    heading: str
    """All that comes before the sentences, exactly: indent, number, headings and their line breaks."""
    sentences: list[str]


def template_lines(template: NormalTemplate, labeller: Labeller) -> list[TemplateLine]:
    """The template's own brackets are dropped, since each draft decides anew what is left open."""
    text = re.sub(r"\[\s*\]", "***", template.text)
    # A sentence that was wrapped to a fixed width goes on in lower case.
    text = re.sub(r"(?<=[\w,])\n[ \t]*(?=[a-z](?![\w /&]*:))", " ", re.sub(r"[\[\]]", "", text))
    # A heading within a line starts a new one.
    text = re.sub(r"(?<=[a-z]\.)[ \t]+(?=[A-Z][\w /&]{0,40}:(?!\d))", "\n", text)
    lines: list[TemplateLine] = []
    before = ""
    for line in text.split("\n"):
        heading = line if _is_title(line, labeller) else next(_HEADING.finditer(line))[0]
        sentences = [each for each in _SENTENCE_END.split(line[len(heading) :]) if each]
        # Whichever section a sentence in this place would be read in.
        probe = heading + ("\n" if heading == line else "") + _PROBE
        section = labeller.label_by_sentence(before + probe)[1][-1].section
        before += f"{line}\n"
        if sentences and not heading.strip() and lines and lines[-1].heading.strip() and not lines[-1].sentences:
            heading = f"{lines.pop().heading}\n{heading}"
        lines.append(TemplateLine(section, heading, sentences))
    return lines


def _is_title(line: str, labeller: Labeller) -> bool:
    """A heading without a colon, such as FINDINGS or Heart and Mediastinum."""
    words = [word for word in line.split() if word not in ("and", "&", "/")]
    if not 0 < len(words) <= 3 or not all(word[0].isupper() and word.replace("/", "").isalpha() for word in words):
        return False
    report = labeller.label(line)
    is_answer = words[0].lower() in ("no", "none", "normal", "negative", "unremarkable", "clear", "intact")
    return not (is_answer or report.normal or any(mention.status == "absent" for mention in report.findings))
