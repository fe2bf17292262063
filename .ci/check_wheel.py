"""Installs the wheel outside the checkout, with only what it declares, and runs, sweeps and serves from there."""

import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parent.parent
SMALLEST = ["data.phantom_patients=30", "data.val_fraction=0.3", "model.image_size=48", "pretrain.epochs=1"]
UV = ROOT / ".tools" / "bin" / "uv"
TIMEOUT_S = 1200
# Nothing of the checkout may be found. Without bytecode, each Ray worker would compile torch again.
LEFT_BEHIND = ("PYTHONPATH", "VIRTUAL_ENV", "RAY_ADDRESS", "FIRSTREAD_API_TOKEN", "PYTHONDONTWRITEBYTECODE")


def check_whole(wheel):
    shipped = [ROOT / "platform" / "firstread", ROOT / "jobs", ROOT / "tune"]
    files = [path for source in shipped for path in source.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    with zipfile.ZipFile(wheel) as archive:
        packed = {archive.read(name) for name in archive.namelist()}
    if missing := [str(path.relative_to(ROOT)) for path in files if path.read_bytes() not in packed]:
        sys.exit(f"The wheel lacks: {', '.join(missing)}")


def install(wheel, folder):
    """The lock file chooses the versions, and the wheel alone which packages."""
    locked = ["export", "--quiet", "--frozen", "--no-hashes", "--no-emit-project", "-o", folder / "locked.txt"]
    subprocess.run([UV, *locked], cwd=ROOT, check=True)
    for arguments in (["venv", "--python", sys.executable], ["pip", "install", "-c", "locked.txt", wheel]):
        subprocess.run([UV, "--quiet", *arguments], cwd=folder, check=True)
    return folder / ".venv" / "bin" / "firstread"


def check_service(firstread, folder):
    command = [firstread, "serve", "run/model", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                print(line, end="", file=sys.stderr)
                if serving := re.search(r"at (http://\S+)", line):
                    break
            else:
                sys.exit("The service did not start.")
            with httpx.Client(base_url=serving[1], timeout=TIMEOUT_S, trust_env=False) as client:
                linked = re.findall(r'(?:src|href)="([^":#]+\.(?:js|css))"', client.get("/").raise_for_status().text)
                assert linked, "The viewer's page names no script."
                for path in [*linked, "/docs"]:
                    client.get(path).raise_for_status()
                film = folder / "run/shards/phantoms/images/phantom00000-1.png"
                assert client.post("/v1/read", files={"image": film.read_bytes()}).raise_for_status().json()["report"]
        finally:
            server.terminate()


def check_commands(firstread, folder):
    small = [f"--set={change}" for change in SMALLEST]
    for arguments in (
        ["run", "--out", "run", *small],
        ["sweep", "smoke", "--out", "sweep", *small],
        ["submit", "smoke", "--dry-run"],
    ):
        subprocess.run([firstread, *arguments], cwd=folder, check=True, timeout=TIMEOUT_S)
    assert json.loads((folder / "run/metrics.json").read_text())["test"]["mean_auc"] is not None
    assert (folder / "sweep/best.yaml").exists()
    check_service(firstread, folder)


if __name__ == "__main__":
    wheel = Path(sys.argv[-1]).absolute()
    check_whole(wheel)
    for name in LEFT_BEHIND:
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        check_commands(install(wheel, Path(scratch)), Path(scratch))
    print("The wheel is whole, and runs, sweeps and serves outside the checkout.")
