"""Solve and install conda-forge packages. `conda.py` runs it as: PREFIX DOWNLOADS SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", execute_link_scripts=False, show_progress=False
    )


def main() -> None:
    prefix, downloads, *specs = sys.argv[1:]
    status = 0
    try:
        asyncio.run(install(Path(prefix), Path(downloads), specs))
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        status = 1
    # Skip the interpreter's shutdown, which would race with rattler's native threads.
    os._exit(status)


if __name__ == "__main__":
    main()
