import json
import subprocess
import sys

from firstread.cluster.jobs import entrypoint


def test_arguments_reach_the_command_as_text_and_sent_files_by_their_full_path(tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "firstread.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    awkward = ["/a b/$(touch x).csv", "--column=report=it's; `id`", "--set=data.lexicon=spec.yaml"]
    line = entrypoint(["sweep", "spec.yaml", "--settings=settings.yaml", *awkward], ["spec.yaml", "settings.yaml"])
    environment = {"PATH": f"{sys.prefix}/bin:/usr/bin:/bin"}
    result = subprocess.run(line, shell=True, cwd=tmp_path / "job", env=environment, capture_output=True, check=True)
    sent = [f"{tmp_path}/job/spec.yaml", f"--settings={tmp_path}/job/settings.yaml"]
    assert json.loads(result.stdout) == ["sweep", *sent, *awkward]
