"""Watches a deployed model: drift of its films and scores, and its calls against signed reports."""
