"""Moved to firstread.pipeline.sweep."""
