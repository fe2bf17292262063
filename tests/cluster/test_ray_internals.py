import re
from pathlib import Path

import firstread

PRIVATE = re.compile(r"\bray(\.\w+)*\._[a-z]|from ray\S* import .*\b_[a-z]|\bray\.train\.v2")


def test_one_file_uses_rays_private_names():
    sources = Path(firstread.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if PRIVATE.search(path.read_text())] == ["ray_internals.py"]
