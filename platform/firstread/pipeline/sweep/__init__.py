"""Sweeps of settings: the plan, the search, the statistics and the report. `cluster.tuning` runs them on Ray."""
