"""The grammar that reads a report. docs/reference/grammar.md follows a sentence through these files."""
