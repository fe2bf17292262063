"""What `monitor` writes beside its report.html."""

SUMMARY = "monitor.json"
DISAGREEMENTS = "disagreements.patient-data.csv"
