"""How long each command takes on a tiny input, with warm caches."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.figures import Figure
from tests.benchmarks.processes import usage_of, usage_of_pgdsl

FILES = {
    "owl.pg": "%start S\n\nS -> 'the' 'owl' 'hoots'\n",
    "owl.mrg": "(S (NP (DT the) (NN owl)) (VP (VBZ hoots)))\n",
    "owl.txt": "the owl hoots\n",
    "words.csv": "item,condition,surprisal\n1,a,1\n1,b,2\n2,a,1\n2,b,4\n",
}
WITHOUT_KERNEL = [
    "--help",
    "run --help",
    "example",
    "fmt owl.pg",
    "compile owl.pg",
    "induce owl.mrg",
    "generate german lachen(SUBJ:ich) --all",
    "analyse words.csv",
    "fit order kempen_harbusch_table1",
]


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        libraries = usage_of([sys.executable, "-c", "import numpy, polars, scipy.special"], 5)
        yield Figure("Python importing numpy, polars and scipy.special", libraries.seconds, "s")
        limits = dict.fromkeys(WITHOUT_KERNEL, 0.3) | {"run owl.pg owl.txt": 1}
        for command, limit in limits.items():
            used = usage_of_pgdsl(*command.split(), repeats=5, folder=folder)
            yield Figure(f"pgdsl {command}", used.seconds, "s", at_most=limit)
