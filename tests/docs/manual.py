"""The manual's pages, their code blocks, and which of its commands the tests cannot run."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]

NOT_RUN = {
    r"make |python3 -m venv|\. |pip |uv ": "It installs or tests; .ci/run does that",
    r"firstread job |export RAY_": "It needs a cluster's dashboard, as in tests/cluster/test_two_nodes.py",
    r".* -m benchmarks\.": "A benchmark takes minutes",
    r"docker |kubectl ": "It needs Docker or Kubernetes",
    r".*\bserve (run|deploy) ": "It starts a Ray of its own, without firstread's guards",
    r"Orthanc |.*(:8042|--dicom-port)": "It needs Orthanc, as in tests/drills/pacs_drills.py",
    r"\$EDITOR ": "It waits for a person",
}
"""Every other command is run."""


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [(language, text) for language, text in found if language in languages]


def commands(language, text):
    """A shell block's commands, one at a time and without comments. Only `$` lines of a console block are commands."""
    lines = re.sub(r"\\\n\s*", "", text).splitlines()
    lines = [line[2:] for line in lines if line.startswith("$ ")] if language == "console" else lines
    parts = [part.strip() for line in lines for part in re.sub(r"(^|\s)#.*", "", line).split(" && ")]
    return [part.removeprefix(".venv/bin/") for part in parts if part]


def is_run(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN)
