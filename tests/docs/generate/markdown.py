"""Pieces of Markdown that read the same in the repository and on the site."""

import re
import textwrap

NOTICE = "<!-- `make reference` writes this page from the code. Edit the code's descriptions, not this file. -->"


def document(title, *parts):
    return "\n\n".join([f"# {title}", NOTICE, *parts]) + "\n"


def prose(text):
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n"))
    return "\n\n".join(textwrap.fill(each, 120, break_long_words=False, break_on_hyphens=False) for each in paragraphs)


def table(header, rows):
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def _cell(text):
    # Viewers disagree on how to escape a bar between backticks, but all of them read HTML.
    coded = re.sub(r"`([^`]*)`", lambda code: f"<code>{code[1]}</code>" if "|" in code[1] else code[0], text)
    return " ".join(coded.split()).replace("|", "&#124;")


def one_of(choices):
    *others, last = (f"`{choice}`" for choice in choices)
    return f"{', '.join(others)} or {last}" if others else last
