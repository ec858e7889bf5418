"""``python -m tests.benchmarks [TOPIC...]`` prints each figure beside its target."""

import logging
import os
import pkgutil
import sys
import time
from importlib import import_module
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
logging.getLogger("pgdsl").setLevel(logging.ERROR)


def verdict(figure):
    if figure.at_least is not None:
        return f"{'met' if figure.value >= figure.at_least else 'MISSED'}: >= {figure.at_least:g}"
    if figure.at_most is not None:
        return f"{'met' if figure.value <= figure.at_most else 'MISSED'}: <= {figure.at_most:g}"
    return ""


modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
for topic in sys.argv[1:] or [name for name in modules if name != "__main__"]:
    measure = getattr(import_module(f"tests.benchmarks.{topic}"), "measure", None)
    if measure:
        print(f"\n{topic}")
        began = time.perf_counter()
        for figure in measure():
            value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
            print(f"  {figure.name:<62}{value:>10} {figure.unit:<9} {verdict(figure)}", flush=True)
        print(f"  ({time.perf_counter() - began:.0f} s)", flush=True)
