"""HTML and RTF as plain text, with the place of each character in the report as given."""

import html
import re
from html.parser import HTMLParser
from itertools import accumulate

from striprtf.striprtf import rtf_to_text

from firstread.core.errors import FirstreadError

_TAG = r"""</?[a-z][\w:.-]*+(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?+)*+\s*+/?>"""
_ENTITY = r"&(?:[a-z]{2,8}|\#\d{1,7}|\#x[\da-f]{1,6});"
_HTML = re.compile(rf"</[a-z][\w:.-]*+\s*+>|(?=<(?:br|p|li|div|hr|td|input|span|font)\b){_TAG}|{_ENTITY}", re.I)
# The parser would take "L<R effusion" for a tag, and "R&L" for an entity.
_BARE_MARK = re.compile(rf"(?!{_TAG}|<[!?]|{_ENTITY})[<&]", re.I)
_HIDE, _SHOW = {"<": "\ue002", "&": "\ue003"}, str.maketrans("\ue002\ue003", "<&")
_INLINE = {
    *("a", "abbr", "b", "big", "cite", "code", "content", "em", "font", "i", "img", "ins", "label", "mark", "nobr"),
    *("small", "span", "strong", "sub", "sup", "tt", "u", "wbr"),
}
_NOT_SHOWN = {"del", "s", "script", "strike", "style", "title"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "legend", "caption"}
_SECTION = re.compile("history|indication|comparison|technique|findings|impression|conclusion|addendum")
_OPENS_WITH = {"br": "\n", "li": "\n• ", "dd": ": "}

# The conversion keeps no offsets, so each run of text takes its own along between two private characters.
_RTF_TEXT = re.compile(r"\\[a-z]+-?\d* ?|\\'[\da-f]{2}|\\.|([^\\{}\r\n]+)", re.I | re.S)
_RTF_OFFSET = re.compile("\ue000(\\d+)\ue001")


class DamagedMarkup(FirstreadError):
    pass


class PlainText:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def copy(self, text: str, start: int) -> None:
        self._parts.append(text)
        self._starts += range(start, start + len(text))
        self._ends += range(start + 1, start + len(text) + 1)

    def put(self, text: str, start: int, end: int) -> None:
        """Adds text that stands for the markup between two offsets."""
        self._parts.append(text)
        self._starts += [start] * len(text)
        self._ends += [end] * len(text)

    def within(self, outer: "PlainText") -> "PlainText":
        """For a text that was made from `outer`'s: moves its offsets on to that one's source."""
        self._starts = [outer._starts[start] for start in self._starts]
        self._ends = [outer._ends[end - 1] for end in self._ends]
        return self

    def in_source(self, span: tuple[int, int]) -> tuple[int, int]:
        return self._starts[span[0]], self._ends[span[1] - 1]


def without_markup(text: str) -> PlainText | None:
    """None where the report is plain text already."""
    if "{\\rtf" in text:
        return _from_rtf(text)
    if not (("<" in text or "&" in text) and _HTML.search(text)):
        return None
    try:
        plain = _HtmlText(text).plain
        if "&lt;" in text and _HTML.search(plain.text):  # an export escaped the tags
            return _HtmlText(plain.text).plain.within(plain)
    except AssertionError:  # how the parser refuses an unknown declaration
        raise DamagedMarkup("The report's HTML is damaged.") from None
    return plain


def _from_rtf(source: str) -> PlainText:
    marked = _RTF_TEXT.sub(lambda run: f"{run[0]}\ue000{run.end()}\ue001" if run[1] else run[0], source)
    try:
        parts = _RTF_OFFSET.split(rtf_to_text(marked, errors="replace"))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise DamagedMarkup("The report's RTF is damaged.") from None
    plain, last = PlainText(), 0
    for text, offset in zip(parts[::2], [*parts[1::2], len(source)], strict=True):
        end = max(min(int(offset), len(source)), last)
        made = max(len(text) - (end - last), 0)
        plain.put(text[:made], max(last - 1, 0), max(last, 1))
        plain.copy(text[made:], end - len(text) + made)
        last = end
    return plain


class _HtmlText(HTMLParser):
    """A block ends a sentence, and the first cell of a table's row is the name of a field."""

    def __init__(self, source: str):
        super().__init__(convert_charrefs=False)
        self.plain = PlainText()
        self._lines = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._hidden_by: str | None = None
        self._cells = 0
        self._last_text = ""
        self.feed(_BARE_MARK.sub(lambda mark: _HIDE[mark[0]], source))
        self.close()

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _put(self, text: str, length: int = 1) -> None:
        if self._hidden_by is None:
            self.plain.put(text, self._offset(), self._offset() + length)

    def handle_data(self, data: str) -> None:
        if self._hidden_by is None:
            self.plain.copy(data.translate(_SHOW), self._offset())
            self._last_text = data.rstrip() or self._last_text

    def handle_entityref(self, name: str) -> None:
        self._put(html.unescape(f"&{name.lower()};"), len(name) + 2)

    def handle_charref(self, name: str) -> None:
        self._put(html.unescape(f"&#{name};"), len(name) + 3)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag in _NOT_SHOWN:
            self._hidden_by = self._hidden_by or tag
        elif tag == "input":
            if given.get("type") in ("checkbox", "radio"):
                self._put("☒" if "checked" in given else "☐")
        elif tag in ("td", "th"):
            self._cells += 1
            self._put(" " if self._cells == 1 or self._last_text.endswith(":") else ": " if self._cells == 2 else "; ")
        elif tag == "dd" and self._last_text.endswith(":"):
            self._put(" ")
        elif section := _SECTION.search(tag):  # XML names its sections by their tags
            self._put(f"\n\n{section[0]}: ")
        elif tag not in _INLINE:
            self._cells *= tag != "tr"
            self._put(_OPENS_WITH.get(tag, "\n\n"))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = None
        elif tag in _HEADINGS and _SECTION.fullmatch(self._last_text.strip().lower()):
            self._put(":\n\n")
        elif tag not in _INLINE and tag not in ("br", "li", "dt", "td", "th", "input"):
            self._put("\n\n")
