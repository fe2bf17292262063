"""The kinds of cue in cues.yaml, as bits.

The labeller tests them in its inner loops, and a module's integers are read far faster than an IntFlag's members.
"""

from typing import Final

# Those that open a phrase are tested most, and Python is quickest with integers of up to 30 bits.
BREAK: Final = 1 << 0  # ends a clause
COMMA: Final = 1 << 1
DASH: Final = 1 << 2
COLON: Final = 1 << 3
AND: Final = 1 << 4
OR: Final = 1 << 5
VERSUS: Final = 1 << 6
WITH: Final = 1 << 7
OF: Final = 1 << 8
IN: Final = 1 << 9  # what follows holds the finding
NEAR: Final = 1 << 10  # what follows is a landmark
AFTER: Final = 1 << 11  # what follows is a circumstance
LINK: Final = 1 << 12  # what follows explains the finding
WHICH: Final = 1 << 13
VERB: Final = 1 << 14
PLURAL_VERB: Final = 1 << 15
THE: Final = 1 << 16
A: Final = 1 << 17
NEGATION: Final = 1 << 18  # denies what follows
NOT: Final = 1 << 19  # takes its meaning from the next cue
ABSENT: Final = 1 << 20  # denies what came before
GONE: Final = 1 << 21  # what came before is there no more
GOING: Final = 1 << 22  # what follows is there no more
HEDGE: Final = 1 << 23
HEDGED_LINK: Final = 1 << 24
DOUBTED: Final = 1 << 25  # hedges what came before
UNASSESSED: Final = 1 << 26
REQUEST: Final = 1 << 27  # what follows is asked about, and not reported
HISTORY: Final = 1 << 28
ABUTS: Final = 1 << 29  # not in cues.yaml: follows the phrase before with no word between

STOP: Final = 1 << 30  # ends a sentence
TO: Final = 1 << 31
PRONOUN: Final = 1 << 32
PART: Final = 1 << 33  # the sentence is about part of a tube, or one of several
SEEN: Final = 1 << 34
EXCLUDE: Final = 1 << 35
EXCLUDED: Final = 1 << 36
PARTLY: Final = 1 << 37  # undoes GONE and GOING
PLANNED: Final = 1 << 38  # likewise
CHANGE: Final = 1 << 39  # takes a negation upon itself
COMPARES: Final = 1 << 40
ANYTHING: Final = 1 << 41  # stands for any finding
ADDS: Final = 1 << 42
FILLER: Final = 1 << 43
VAGUELY: Final = 1 << 44  # softens "not seen" to a hedge
STATES: Final = 1 << 45  # after an organ, makes a statement: "heart enlarged"
OVER: Final = 1 << 46  # a landmark that a tube's tip may lie in
RELATES: Final = 1 << 47  # ties a finding to the one before
ELSEWHERE: Final = 1 << 48  # another film or view
PROBABLY: Final = 1 << 49  # a hedge that leans to yes
SUFFIX: Final = 1 << 50  # counts only straight after a finding: "tube out"
THAN: Final = 1 << 51
ADVISED: Final = 1 << 52
THERE: Final = 1 << 53
RETURNS: Final = 1 << 54  # undoes an earlier GONE
NOTICE: Final = 1 << 55  # says something of the report itself; cues.yaml lists these apart
EVIDENCE: Final = 1 << 56  # a denial goes on through it: "signs of", "to suggest"
TODAY: Final = 1 << 57  # this film, and no other
BOTH: Final = 1 << 58  # two sides only before something that has two
LIKEWISE: Final = 1 << 59  # what follows shares what was just said: "as is"
REFERRAL: Final = 1 << 60  # above the findings, marks a referral
EXCEPT: Final = 1 << 61  # what follows is left out of the statement
TELLS_APART: Final = 1 << 62  # the next "from" brings an alternative

VERBS: Final = VERB | PLURAL_VERB
LINKS: Final = LINK | HEDGED_LINK
PREPOSITIONS: Final = IN | NEAR | AFTER
CONJUNCTIONS: Final = AND | OR | VERSUS
LIST_JOINS: Final = CONJUNCTIONS | COMMA
BACKWARD: Final = ABSENT | GONE | DOUBTED | UNASSESSED
