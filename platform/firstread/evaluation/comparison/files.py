"""What `compare` writes beside its report.html."""

FORMAT = 1
COMPARISON = "comparison.json"
DIFFERENCES = "differences.patient-data.csv"
