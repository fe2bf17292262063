from tests.docs.generate import WRITERS

for path, write in WRITERS.items():
    path.write_text(write())
