"""`firstread calibrate`: a model's probabilities, thresholds and assessed findings, fitted to another site."""
