"""The long form of the fault run: half on one NATS server, half on a cluster of three.

python -m bench.kills
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from tests.harness.kills import run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--kills", type=int, default=200)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()
for nodes in (3, 1):
    with tempfile.TemporaryDirectory(prefix="aura-bench-") as folder:
        found = asyncio.run(run(Path(folder), options.kills // 2, options.seed, nodes, gently=1))
        print(f"{nodes} nodes: {found}", flush=True)
