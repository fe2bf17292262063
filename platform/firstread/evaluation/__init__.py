"""A model against a test set, and the pages that show the result."""
