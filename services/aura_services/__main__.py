"""Starts the `aura` command."""

import gc

from aura_services.runtime.collector import tune_collector


def start() -> None:
    gc.disable()  # loading allocates much and frees nothing
    from aura_services.cli.main import main

    tune_collector()
    main()


if __name__ == "__main__":
    start()
