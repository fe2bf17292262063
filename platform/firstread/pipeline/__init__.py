"""The stages as plain functions, and the rule for skipping those already done."""
