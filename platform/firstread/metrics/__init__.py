"""Scores, intervals, thresholds and calibration."""
