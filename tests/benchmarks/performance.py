"""Runs the benchmarks behind docs/performance.md, and writes each one's table into its place there.

python -m tests.benchmarks.performance [SECTION...] [--data DATA] [--run RUN]

DATA is the folder of public data, and RUN a `cpu` run on Open-i. A section that lacks what it needs stays as it is.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import torch

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def sections(data, run):
    """By name: the benchmark with its arguments, its environment, and whether it can run here."""
    model = ["bench_model", *(["--model", f"{run}/model", "--images", f"{data}/nih/images"] if run and data else [])]
    return {
        "cpu": (model, NO_GPU, True),
        "avx2": ([*model, "--brief"], NO_GPU | AVX2, platform.machine() == "x86_64"),
        "gpu": (["bench_model"], {}, torch.cuda.is_available()),
        "precision": (["bench_precision", run], {}, bool(run)),
        "prepare": (["bench_prepare"], {}, True),
        "scale": (["bench_prepare", "--scale", data], {}, bool(data)),
        "commands": (["bench_commands"], {}, True),
    }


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
    if benchmark.returncode:
        sys.exit(benchmark.returncode)
    return "".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help=", ".join(sections(None, None)))
    parser.add_argument("--data")
    parser.add_argument("--run")
    options = parser.parse_args()
    known = sections(options.data, options.run)
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no section '{unknown.pop()}'")
    for name in options.names or known:
        (module, *arguments), variables, can_run = known[name]
        print(f"{name}: {'measuring' if can_run else 'left as it is'}", file=sys.stderr)
        if can_run:
            command = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
            table = shown_output(command, variables)
            PAGE.write_text(with_section(PAGE.read_text(), name, table))


if __name__ == "__main__":
    main()
