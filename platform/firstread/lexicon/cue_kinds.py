"""The kinds of cue in cues.yaml, as bits.

The labeller tests them in its inner loops, and a module's integers are read far faster than an IntFlag's members.
"""

from typing import Final

STOP: Final = 1 << 0  # ends a sentence
BREAK: Final = 1 << 1  # ends a clause
COMMA: Final = 1 << 2
DASH: Final = 1 << 3
COLON: Final = 1 << 4
AND: Final = 1 << 5
OR: Final = 1 << 6
VERSUS: Final = 1 << 7
WITH: Final = 1 << 8
OF: Final = 1 << 9
TO: Final = 1 << 10
IN: Final = 1 << 11  # what follows holds the finding
NEAR: Final = 1 << 12  # what follows is a landmark
AFTER: Final = 1 << 13  # what follows is a circumstance
LINK: Final = 1 << 14  # what follows explains the finding
WHICH: Final = 1 << 15
VERB: Final = 1 << 16
PLURAL_VERB: Final = 1 << 17
THE: Final = 1 << 18
A: Final = 1 << 19
PRONOUN: Final = 1 << 20
PART: Final = 1 << 21  # the sentence is about part of a tube, or one of several
NEGATION: Final = 1 << 22  # denies what follows
NOT: Final = 1 << 23  # takes its meaning from the next cue
SEEN: Final = 1 << 24
ABSENT: Final = 1 << 25  # denies what came before
EXCLUDE: Final = 1 << 26
EXCLUDED: Final = 1 << 27
GONE: Final = 1 << 28  # what came before is there no more
GOING: Final = 1 << 29  # what follows is there no more
PARTLY: Final = 1 << 30  # undoes GONE and GOING
PLANNED: Final = 1 << 31  # likewise
HEDGE: Final = 1 << 32
HEDGED_LINK: Final = 1 << 33
REQUEST: Final = 1 << 34  # what follows is asked about, and not reported
HISTORY: Final = 1 << 35
CHANGE: Final = 1 << 36  # takes a negation upon itself
COMPARES: Final = 1 << 37
ANYTHING: Final = 1 << 38  # stands for any finding
ADDS: Final = 1 << 39
FILLER: Final = 1 << 40
VAGUELY: Final = 1 << 41  # softens "not seen" to a hedge
STATES: Final = 1 << 42  # after an organ, makes a statement: "heart enlarged"
OVER: Final = 1 << 43  # a landmark that a tube's tip may lie in
RELATES: Final = 1 << 44  # ties a finding to the one before
ELSEWHERE: Final = 1 << 45  # another film or view
PROBABLY: Final = 1 << 46  # a hedge that leans to yes
SUFFIX: Final = 1 << 47  # counts only straight after a finding: "tube out"
UNASSESSED: Final = 1 << 48
THAN: Final = 1 << 49
ADVISED: Final = 1 << 50
DOUBTED: Final = 1 << 51  # hedges what came before
THERE: Final = 1 << 52
RETURNS: Final = 1 << 53  # undoes an earlier GONE
NOTICE: Final = 1 << 54  # says something of the report itself; cues.yaml lists these apart
EVIDENCE: Final = 1 << 55  # a denial goes on through it: "signs of", "to suggest"
TODAY: Final = 1 << 56  # this film, and no other
BOTH: Final = 1 << 57  # two sides only before something that has two
LIKEWISE: Final = 1 << 58  # what follows shares what was just said: "as is"
REFERRAL: Final = 1 << 59  # above the findings, marks a referral
EXCEPT: Final = 1 << 60  # what follows is left out of the statement
TELLS_APART: Final = 1 << 61  # the next "from" brings an alternative
ABUTS: Final = 1 << 62  # not in cues.yaml: follows the phrase before with no word between

VERBS: Final = VERB | PLURAL_VERB
LINKS: Final = LINK | HEDGED_LINK
PREPOSITIONS: Final = IN | NEAR | AFTER
CONJUNCTIONS: Final = AND | OR | VERSUS
LIST_JOINS: Final = CONJUNCTIONS | COMMA
BACKWARD: Final = ABSENT | GONE | DOUBTED | UNASSESSED
