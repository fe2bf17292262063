"""Runs the stages on Ray: Data, Train, Tune and Jobs."""
