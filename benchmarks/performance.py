"""Runs the benchmarks behind docs/performance.md, and writes each one's table into its place there.

python -m benchmarks.performance [SECTION...] [--data DATA --run RUN] [--quick]

DATA is the folder of public data, and RUN a `cpu` run on Open-i. Without them, a model is trained on phantoms,
and the sections that need real films stay as they are.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from benchmarks import older_cpu
from benchmarks.timing import FIRSTREAD, cost_of

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
# Where ONNX Runtime cannot be held too, it would go on using AVX-512.
AVX2 |= {} if older_cpu.is_possible() else {"FIRSTREAD_INT8": "0"}


def sections(data, run):
    """By name: the benchmark with its arguments, its environment, and whether it can run here."""
    images = f"{data}/nih/images" if data else f"{run}/shards/phantoms/images"
    model = ["bench_model", "--run", run, "--images", images]
    return {
        "cpu": (model, NO_GPU, True),
        "avx2": ([*model, "--brief"], NO_GPU | AVX2, platform.machine() == "x86_64"),
        "gpu": (["bench_model"], {}, torch.cuda.is_available()),
        "films": (["bench_films", run], NO_GPU, True),
        "precision": (["bench_precision", run], {}, bool(data)),
        "commands": (["bench_commands"], {}, True),
        "scale": (["bench_prepare", data], {}, bool(data)),
    }


def phantom_run(out):
    """How long a model was trained does not change its speed."""
    changes = ["--set=data.phantom_patients=800", "--set=pretrain.epochs=1"]
    cost_of(*FIRSTREAD, "run", "--out", out, "--preset", "cpu", *changes)


def with_section(page, name, table):
    page, found = re.subn(rf"(<!-- {name} -->\n).*?(<!-- end -->)", lambda at: at[1] + table + at[2], page, flags=re.S)
    assert found == 1, f"The page has no place for '{name}'."
    return page


def shown_output(command, variables):
    """Each row is printed as it comes, so a benchmark that fails loses none."""
    lines = []
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True) as benchmark:
        for line in benchmark.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    return None if benchmark.returncode else "".join(lines)


def measure(names, known, quick):
    """Returns the sections that failed. The others go on."""
    failed = []
    for name in names:
        (module, *arguments), variables, can_run = known[name]
        print(f"{name}: {'measuring' if can_run else 'left as it is'}, at {time.strftime('%X')}", file=sys.stderr)
        if can_run:
            command = [sys.executable, "-m", f"benchmarks.{module}", *arguments, *["--quick"] * quick]
            if (table := shown_output(command, variables)) is None:
                failed.append(name)
                continue
            page = with_section(PAGE.read_text(), name, table)
            if not quick:
                PAGE.write_text(page)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=", ".join(sections(None, None)))
    parser.add_argument("--data")
    parser.add_argument("--run")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, only to show that it works; writes nothing")
    options = parser.parse_args()
    names = options.names or list(sections(None, None))
    if unknown := set(names) - set(sections(None, None)):
        parser.error(f"there is no section '{unknown.pop()}'")
    if bool(options.data) != bool(options.run):
        parser.error("--data and --run go together")
    with tempfile.TemporaryDirectory() as scratch:
        if not options.run and {"cpu", "avx2", "films"} & set(names):
            phantom_run(scratch)
        failed = measure(names, sections(options.data, options.run or scratch), options.quick)
    sys.exit(f"These sections failed, and are left as they were: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
