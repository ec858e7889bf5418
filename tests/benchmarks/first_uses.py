"""How long numba takes to compile each kind of question, from an empty cache."""

import tempfile
from pathlib import Path

from tests.benchmarks.figures import Figure
from tests.benchmarks.processes import ENVIRONMENT, usage_of_pgdsl

#: In this order, so that each compiles only what those before it have not.
OPTIONS = ["--surprisal", "-m best_tree", "-m entropy", "-m reanalysis", "--beam 4"]


def measure():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "piet.txt").write_text("Piet kuste Marie\n")
        environment = ENVIRONMENT | {"PGDSL_CACHE": str(Path(folder, "cache"))}
        for options in OPTIONS:
            command = f"run coordination piet.txt -j 1 {options}".split()
            used = usage_of_pgdsl(*command, folder=folder, environment=environment)
            yield Figure(f"the first run with {options}", used.processor_seconds, "s", at_most=10)
