"""Peak memory of each process while `aura ingest` reads a CSV, and one ten times as long.

python bench/files_memory.py
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from stacks import fresh_stack


def peaks(rows: int) -> Counter[str]:
    with fresh_stack(model="none", embedder="none"), tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "deals.csv"
        with path.open("w", encoding="cp1251") as file:
            file.write("Договор;Сумма\n")
            file.writelines(f"Договор {n};{n * 7 % 100_000},50\n" for n in range(rows))
        command = [sys.executable, "-m", "aura_services", "ingest", path, "--subject", "Договор", "--json"]
        began, most = time.perf_counter(), Counter[str]()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            while run.poll() is None:
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error, IndexError):
                        last = process.cmdline()[-1]
                        name = {"--json": "command", "aura.files.worker": "reader"}.get(last, last)
                        if name in ("command", "reader", "gateway", "projector"):
                            most[name] = max(most[name], process.memory_info().rss)
                time.sleep(0.5)
            assert json.load(run.stdout)["claims"] == rows
        print(f"{rows:,} rows in {time.perf_counter() - began:.0f} s", flush=True)
        return most


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    most_rows = parser.parse_args().rows
    small, large = peaks(most_rows // 10), peaks(most_rows)
    for name in large:
        print(f"| {name} | {small[name] >> 20} | {large[name] >> 20} | {large[name] / small[name]:.2f}× |")
