"""Findings, their synonyms and modifiers, and their descriptions: data files and their loaders."""

from firstread.lexicon.findings import MODIFIER_KINDS, Finding, FindingType
from firstread.lexicon.lexicon import Lexicon

__all__ = ["MODIFIER_KINDS", "Finding", "FindingType", "Lexicon"]
