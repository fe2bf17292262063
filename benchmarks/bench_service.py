"""A soak of `firstread serve` on loopback, with a tenth of the uploads broken, beside `firstread predict`.

python -m benchmarks.bench_service MODEL IMAGE_FOLDER [--seconds 300] [--clients 16]
"""

import argparse
import http.client
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from firstread.cli.predict import image_paths

FIRSTREAD = [sys.executable, "-m", "firstread"]
WARM_UP_SECONDS = 10


def predict(model, paths):
    """Its records, its seconds and its CPU seconds."""
    started, before = time.perf_counter(), os.times()
    lines = subprocess.run([*FIRSTREAD, "predict", model, *paths], stdout=subprocess.PIPE, check=False).stdout
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
    return [json.loads(line) for line in lines.splitlines()], seconds, cpu


@contextmanager
def serving(model, *flags):
    """Gives the process, its HTTP port, and what it said as it started."""
    environment = {name: value for name, value in os.environ.items() if name != "FIRSTREAD_API_TOKEN"}
    with tempfile.NamedTemporaryFile("w+") as log:
        server = psutil.Popen([*FIRSTREAD, "serve", model, "--port", "0", *flags], stderr=log, env=environment)
        try:
            while not (found := re.search(r"http://127.0.0.1:(\d+)", Path(log.name).read_text())):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text())
                time.sleep(0.1)
            yield server, int(found[1]), found.string
        finally:
            with suppress(psutil.NoSuchProcess):
                server.terminate()
            server.wait()


def total(server, measure):
    amount = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            amount += measure(process)
    return amount


def form(content):
    return b'--edge\r\nContent-Disposition: form-data; name="image"; filename="f"\r\n\r\n%b\r\n--edge--\r\n' % content


def client(port, films, offset, deadline):
    """(outcome, seconds) for each upload. The client is bare, since it shares the cores with the service."""
    outcomes = []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        for number in itertools.takewhile(lambda _: time.perf_counter() < deadline, itertools.count(offset)):
            content, report = films[number % len(films)]
            broken, started = number % 10 == 0, time.perf_counter()
            body = form(content[: len(content) // 2] if broken else content)
            try:
                connection.request("POST", "/v1/read", body, {"Content-Type": "multipart/form-data; boundary=edge"})
                response = connection.getresponse()
                status, answer = response.status, response.read()
            except (OSError, http.client.HTTPException):
                connection.close()
                status, answer = None, b""
            if broken:
                outcome = "refused" if status == 422 else "not refused"
            else:
                outcome = "failed" if status != 200 else "same" if report in answer else "different"
            outcomes.append((outcome, time.perf_counter() - started))
    return outcomes


def soak(server, port, films, clients, seconds):
    """The outcomes, the seconds, the CPU seconds, and the memory in MB after each fifth."""
    started, cpu, memory = time.perf_counter(), total(server, lambda process: sum(process.cpu_times()[:2])), []
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, port, films, 37 * number, started + seconds) for number in range(clients)]
        for fifth in range(1, 6):
            time.sleep(max(0, started + fifth * seconds / 5 - time.perf_counter()))
            memory.append(total(server, lambda process: process.memory_full_info().pss) / 1e6)
    outcomes = [outcome for future in running for outcome in future.result()]
    cpu = total(server, lambda process: sum(process.cpu_times()[:2])) - cpu
    return outcomes, time.perf_counter() - started, cpu, memory


def percentiles(outcomes):
    seconds = [taken for outcome, taken in outcomes if outcome in ("same", "different")]
    return " / ".join(f"{1000 * value:.0f} ms" for value in np.percentile(seconds, (50, 99)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("images")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--films", type=int, default=600, help="how many files predict is timed on")
    options = parser.parse_args()

    records = predict(options.model, list(image_paths([options.images]))[: options.films // 3])[0]
    records = [record for record in records if record["status"] == "ok"]
    paths = list(itertools.islice(itertools.cycle(record["image"] for record in records), options.films + 8))
    # The difference of two runs leaves out start-up.
    (_, *short), (_, *long) = predict(options.model, paths[:8]), predict(options.model, paths)
    predict_seconds, predict_cpu = np.subtract(long, short) / options.films
    films = [(Path(each["image"]).read_bytes(), json.dumps(each["report"]).encode()) for each in records]

    started = time.perf_counter()
    with serving(options.model) as (server, port, _):
        start_up = time.perf_counter() - started
        soak(server, port, films, options.clients, WARM_UP_SECONDS)
        outcomes, seconds, cpu, memory = soak(server, port, films, options.clients, options.seconds)
        alone = client(port, films, 1, time.perf_counter() + WARM_UP_SECONDS)

    counts = Counter(outcome for outcome, _ in outcomes)
    read = counts["same"] + counts["different"]
    rows = {
        "Good uploads: read / failed": f"{read:,} / {counts['failed']}",
        "Drafts that differ from `predict`'s": counts["different"],
        "Broken uploads: refused / not refused": f"{counts['refused']:,} / {counts['not refused']}",
        "Films a second: service / `predict`": f"{read / seconds:.1f} / {1 / predict_seconds:.1f}",
        "Throughput as a share of `predict`'s": f"{read / seconds * predict_seconds:.0%}",
        "CPU a film: service / `predict`": f"{1000 * cpu / read:.0f} ms / {1000 * predict_cpu:.0f} ms",
        f"p50 / p99, {options.clients} clients": percentiles(outcomes),
        "p50 / p99, one client": percentiles(alone),
        "Memory (PSS) after each fifth, MB": ", ".join(f"{size:,.0f}" for size in memory),
        "Start-up": f"{start_up:.0f} s",
    }
    print(f"| {options.clients} clients for {options.seconds:g} s | |\n|---|---|")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))
    sys.exit(bool(counts["failed"] or counts["not refused"]))


if __name__ == "__main__":
    main()
