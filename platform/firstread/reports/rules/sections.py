"""Finds a report's headers, and where its findings start when no header says so."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from firstread.lexicon import cue_kinds as Cue
from firstread.lexicon.trie import UNKNOWN
from firstread.reports.rules.scanning import Token
from firstread.reports.rules.sentences import BLANK_LINE, LONGEST_FIELD_NAME, UNFINISHED, split_sentences

READ_SECTIONS = frozenset(("findings", "impression", "addendum"))
_PARTICULAR = frozenset(("laterality", "location", "size", "severity", "change"))
_ASKS = Cue.REQUEST | Cue.HISTORY | Cue.EXCLUDE
# After one of these, "Findings" or "History" is the subject of a sentence.
_CONTINUES = UNFINISHED & ~(Cue.THE | Cue.A | Cue.NEGATION | _ASKS)


def split_blocks(tokens: list[Token], section: str | None) -> Iterator[tuple[str | None, list[Token]]]:
    """Each header and the tokens under it. `section` is the one in force, or None at the top of a report."""
    header, start = None, 0
    for index, token in enumerate(tokens):
        if not token.term.header or index < start:
            continue
        colon = _colon_of_long_header(tokens, index) if index == start or _opens_sentence(tokens, index) else None
        if colon or _is_header(tokens, index, index == start, header or section):
            yield header, tokens[start:index]
            header, start = token.term.header, colon or index + 1
            if start < len(tokens) and tokens[start].cue & (Cue.COLON | Cue.DASH):
                start += 1
    yield header, tokens[start:]


def _opens_sentence(tokens: list[Token], index: int) -> bool:
    return bool(tokens[index - 1].cue & Cue.STOP or BLANK_LINE.search(tokens[index].gap))


def _colon_of_long_header(tokens: list[Token], index: int) -> int | None:
    """Where a header ends that has words of its own, as "Question for the radiologist:" has."""
    if tokens[index].term.header in ("history", "provisional", "final"):
        for place, token in enumerate(tokens[index + 1 : index + LONGEST_FIELD_NAME + 2], index + 1):
            if token.cue & Cue.COLON:
                return place
            if token.term.header in READ_SECTIONS:
                break
            if not (token.term is UNKNOWN or token.term.header) and not token.cue & (
                Cue.THE | Cue.TO | Cue.OF | Cue.NEAR | Cue.OR | Cue.IN
            ):
                break
    return None


def _is_header(tokens: list[Token], index: int, opens_block: bool, section: str | None) -> bool:
    token, header = tokens[index], tokens[index].term.header
    header = "impression" if header in ("final", "provisional") else header
    before = Cue.STOP if opens_block else tokens[index - 1].cue
    opens_sentence = opens_block or _opens_sentence(tokens, index)
    opens_line = opens_sentence or ("\n" in token.gap and not before & UNFINISHED)
    reading, skipping = section in READ_SECTIONS, section is not None and section not in READ_SECTIONS
    if index + 1 == len(tokens):
        return opens_sentence
    after = tokens[index + 1]
    if after.cue & Cue.COLON:
        if skipping or (opens_sentence if header == "technique" else opens_line):
            return True
        # "Two views: ..." and "no acute findings: ..." are prose.
        in_prose = any(t.cue & UNFINISHED & ~Cue.COLON for t in tokens[max(index - 2, 0) : index])
        return header != "technique" and not (token.cue and in_prose)
    if after.cue & Cue.DASH or header == "addendum":
        return opens_line
    if "-" in after.gap and not (token.term.organs or token.cue & Cue.ELSEWHERE):
        return opens_line
    if after.cue & (_CONTINUES & ~Cue.AFTER if header == "history" else _CONTINUES) or token.cue & Cue.HEDGE:
        return False
    if header in READ_SECTIONS:
        inline = skipping and token.cue & Cue.ANYTHING and not before & UNFINISHED
        return (
            opens_sentence
            or bool(inline)
            or (opens_line and "\n" in after.gap and not (reading and header == "findings"))
        )
    if reading:  # to stop reading by mistake loses findings, so the word must stand quite alone
        return bool(BLANK_LINE.search(token.gap)) and "\n" in after.gap
    stands_alone = opens_line and "\n" in after.gap and not (token.cue or token.term.organs)
    stands_alone = stands_alone and (opens_sentence or skipping or header == "history")
    return stands_alone or (section is None and opens_sentence and header == "history")


def unannounced_findings(tokens: list[Token], text: str, section: str) -> int | None:
    """The offset in a history or technique section from which the text reads like findings, if it does."""
    for index, (line, _) in enumerate(split_sentences(tokens, text, at_lines=True)):
        if any(token.cue & (_ASKS | Cue.DOUBTED) for token in line) or line[0].cue & Cue.HEDGE:
            continue
        if index == 0:
            starts = section == "technique" and (any(token.cue & Cue.VERBS for token in line) or _only_finds(line))
        else:
            starts = (
                section == "technique"
                or bool(BLANK_LINE.search(line[0].gap))
                or _describes_film(line)
                or _is_field(line)
            )
        if starts:
            return line[0].reach
    return None


def is_request(tokens: Sequence[Token]) -> bool:
    """Whether it reads "Rule out A", "Film to exclude A" or "Follow-up of A"."""
    if tokens[0].cue == Cue.REFERRAL:
        return not any(token.cue & (Cue.VERBS | Cue.THE | Cue.COLON | Cue.COMMA) for token in tokens)
    for before, token in pairwise(tokens):
        if before.term.findings:
            break
        if before.cue & Cue.TO and token.term.cue & Cue.EXCLUDE:
            return True
    return bool(tokens[0].term.cue & Cue.EXCLUDE)


def aside_in(tokens: Sequence[Token]) -> str | None:
    """Whether the sentence opens a leaflet for the patient, or holds in general: "nodules are usually benign"."""
    notices = {token.term.notice for token in tokens}
    if notices.isdisjoint(("leaflet", "general")) or any(token.term.modifiers.keys() & _PARTICULAR for token in tokens):
        return None
    if any(before.cue & Cue.THE and token.term.findings for before, token in pairwise(tokens)):
        return None
    return "leaflet" if "leaflet" in notices else "general"


def reads_like_referral(tokens: Sequence[Token]) -> bool:
    """Whether it asks something, or has a header of its own: "Why ordered:"."""
    if any(token.term.cue & (_ASKS | Cue.REFERRAL) for token in tokens):
        return True
    for before, token in pairwise(tokens[: LONGEST_FIELD_NAME + 1]):
        if before.term.findings or before.term.organs:
            break
        if token.cue & Cue.COLON:
            return before.term is UNKNOWN
    return False


def _only_finds(tokens: list[Token]) -> bool:
    """Whether it names a finding and nothing unknown, as "Two views: left pneumonia" does."""
    placed = any(token.cue & Cue.IN for token in tokens)  # a bare tube may be the procedure's name
    names_finding = any(token.term.findings and (placed or not token.term.organs) for token in tokens)
    return names_finding and not any(
        token.term is UNKNOWN or token.cue & (Cue.ELSEWHERE | Cue.REFERRAL) for token in tokens
    )


def _is_field(tokens: list[Token]) -> bool:
    return any(name.term.organs and mark.cue & Cue.COLON for name, mark in pairwise(tokens))


def _describes_film(tokens: list[Token]) -> bool:
    stated = any(token.cue & (Cue.VERBS | Cue.NEGATION) for token in tokens)
    if tokens[0].cue & Cue.AFTER or tokens[0].term.modifiers.get("change") == "unchanged":
        return stated  # "Status post lobectomy" and "Known emphysema" are history
    if any(token.term.findings or token.cue & Cue.ANYTHING for token in tokens):
        return stated or any(token.term.modifiers.keys() - {"change", "chronicity"} for token in tokens)
    return any(token.term.organs for token in tokens) and any(token.term.attributes for token in tokens)
