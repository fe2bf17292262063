"""How often `compare` tells simulated models apart: python -m benchmarks.bench_compare"""

from tests.evaluation.rivals import verdicts

TABLES = {"100 patients": (100, 1), "400 patients": (400, 1), "400 patients, 4 films each": (400, 4)}
"""By title: patients, and their films on average."""
NEW_MODELS = {
    "Equally good": (500, {}),
    "AUC 0.85": (100, {"separation": 1.466}),
    "AUC 0.87": (100, {"separation": 1.593}),
    "Odds three times too high": (100, {"shift": 1.1}),
}

if __name__ == "__main__":
    print("| Called better, and worse, than a model of AUC 0.82 |", " | ".join(TABLES), "|")
    for title, (count, new) in NEW_MODELS.items():
        found = (verdicts(count, patients=size, films_each=films, new=new) for size, films in TABLES.values())
        cells = (f"{each.count('better') / count:.1%}, {each.count('worse') / count:.1%}" for each in found)
        print(f"| {title} |", " | ".join(cells), "|", flush=True)
