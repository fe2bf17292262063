"""Forms with tick boxes: what is ticked is stated, and what is not is blanked out. Every offset holds."""

import re

_GAP = r"[^\S\r\n]{0,8}"
_BOX = re.compile(rf"\[{_GAP}_{{0,2}}\]|\((?!\)){_GAP}\)|[☐□]|([\[(]{_GAP}[xX✓✔√]{_GAP}[\])]|[☑☒✓✔])")
_TICK, _CROSS = re.compile("[✓✔]"), re.compile("[✗✘]")
_ZERO = re.compile(r":\s{1,8}0(?=[^\S\r\n]{0,8}(?:[\r\n;]|\.?\Z|[,.]\s))")
_ROW = rf"^({_GAP}[a-z](?:[a-z/-]|[^\S\r\n]){{2,40}}?)[^\S\r\n]({_GAP}(?:yes|no|y|n)){_GAP}(?:\r?\n|\Z)"
_ONE_ROW = re.compile(_ROW, re.I | re.M)
_ROWS = re.compile(rf"(?:{_ROW}){{2,}}", re.I | re.M)
_ENDS_IN_YES = re.compile(r"[yY](?<=[^\S\r\n].)(?i:es)?[^\S\n]{0,8}$", re.M)
_LINE = re.compile(r"[^\r\n]+")
_ANSWER = re.compile(r"\W*(?:yes|no|y|n|present|absent|normal|abnormal)\b\W*", re.I)
_LAST_WORD = re.compile(r"\w+\W*$")
_WORD = re.compile(r"[^\W\d_]")


def as_ticked(text: str) -> str:
    if not text.isascii() and _CROSS.search(text):  # beside ticks it means no, and alone it is the tick
        text = _CROSS.sub("☐" if _TICK.search(text) else "✓", text)
    if "0" in text:
        text = _ZERO.sub(lambda answer: answer[0].replace("0", "n"), text)
    if "\n" in text and _ENDS_IN_YES.search(text):  # a table with no colons: "Effusion  no", "Edema  yes"
        text = _ROWS.sub(lambda rows: _ONE_ROW.sub(_with_colon, rows[0]), text)
    if ("[" in text or "(" in text or not text.isascii()) and _BOX.search(text):
        return _LINE.sub(lambda line: _line_as_ticked(line[0]), text)
    return text


def _with_colon(row: re.Match[str]) -> str:
    return f"{row[1]}:{row[0][len(row[1]) + 1 :]}"


def _line_as_ticked(line: str) -> str:
    boxes = list(_BOX.finditer(line))
    if not boxes:
        return line
    edges = [0, *(edge for box in boxes for edge in box.span()), len(line)]
    texts = [line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if _WORD.search(texts[-1]) or not _WORD.search(texts[0]):  # each box stands before its option
        name, options, rest = texts[0], texts[1:], ""
        parts = [" " * len(box[0]) + option for box, option in zip(boxes, options, strict=True)]
    else:
        is_named = len(boxes) > 1 and not texts[0].rstrip().endswith(":")
        cut = _name_ends(texts[0]) if is_named else 0
        name, options, rest = texts[0][:cut], [texts[0][cut:], *texts[1:-1]], texts[-1]
        parts = [option + " " * len(box[0]) for box, option in zip(boxes, options, strict=True)]
    is_field = _WORD.search(name) and not name.rstrip().endswith(".")
    if not any(box[1] for box in boxes) and is_field and not name.strip().lower().startswith(("finding", "impression")):
        return "•".ljust(len(line))  # a question that nobody answered
    kept, opened = [name], False
    for box, part in zip(boxes, parts, strict=True):
        if not box[1]:
            kept.append(" " * len(part))
            continue
        answers = is_field and not opened and _ANSWER.fullmatch(part) and not name.rstrip().endswith((":", "?"))
        mark = ":" if answers else ";" if opened else " " if is_field else "•"
        kept.append(mark + part[:-1] if part[0] != " " else mark + part[1:])
        opened = True
    return "".join(kept) + rest


def _name_ends(opening: str) -> int:
    """Where the first option starts in "Pneumothorax: yes" or "Pneumothorax yes"."""
    last = _LAST_WORD.search(opening[-20:])
    if last and _ANSWER.fullmatch(last[0]):
        return max(len(opening) - len(last[0]) - 1, 0)
    return opening.rfind(":") + 1
