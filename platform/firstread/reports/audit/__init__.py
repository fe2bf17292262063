"""A radiologist's check of the labels: the sheet to fill in, and its score."""
