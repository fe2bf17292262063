"""Sweeps of settings on Ray Tune. Only `tuning` needs Ray."""
