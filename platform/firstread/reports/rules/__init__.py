"""The grammar that reads a report. docs/grammar.md follows a sentence through these files."""
