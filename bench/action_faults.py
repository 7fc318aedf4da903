"""The long form of the fault run on actions.

python -m bench.action_faults
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.harness.action_faults import run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--actions", type=int, default=1000)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()
with tempfile.TemporaryDirectory(prefix="aura-bench-") as folder:
    print(
        json.dumps(run(Path(folder), options.actions, options.seed, most_passes=60, seconds=3600), indent=2)
    )
