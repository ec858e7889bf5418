"""Whole commands, started as a user starts them."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

from pgdsl.support.locations import cache_folder

# An installed package has its bytecode, whatever this environment's settings are.
ENVIRONMENT = os.environ | {
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONPYCACHEPREFIX": str(cache_folder() / "bytecode"),
}
_RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def usage_of(command, repeats=1, folder=None):
    """Return the least of each thing that *command* uses in *repeats* runs."""
    usages = []
    for _ in range(repeats):
        began = time.perf_counter()
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, **quiet) as process:
            _, process.returncode, used = os.wait4(process.pid, 0)
        if process.returncode:
            raise RuntimeError(f"{command} failed")
        seconds = time.perf_counter() - began
        usages.append((seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / _RSS_PER_MEGABYTE))
    return Usage(*map(min, zip(*usages, strict=True)))


def usage_of_pgdsl(*arguments, repeats=1, folder=None):
    return usage_of([sys.executable, "-m", "pgdsl", *map(str, arguments)], repeats, folder)
