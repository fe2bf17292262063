"""Draft reports: the label vocabulary, the decision rule, the pattern database and assembly."""

from firstread.drafting.calls import CallRule
from firstread.drafting.database import Match, PatternDatabase
from firstread.drafting.decision import Decision, DecisionRule
from firstread.drafting.draft import Draft
from firstread.drafting.drafter import Drafter
from firstread.drafting.template import NormalTemplate
from firstread.drafting.vocabulary import Vocabulary

__all__ = [
    "CallRule",
    "Decision",
    "DecisionRule",
    "Draft",
    "Drafter",
    "Match",
    "NormalTemplate",
    "PatternDatabase",
    "Vocabulary",
]
