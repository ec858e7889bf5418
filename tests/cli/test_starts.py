"""A command starts quickly only as long as it imports no library that it can do without."""

import subprocess
import sys

import pytest

SLOW_LIBRARIES = {"matplotlib", "numba", "numpy", "polars", "scipy"}
FILES = {
    "owl.pg": "%start S\n\nS -> 'the' 'owl' 'hoots' | 'Bär'\n",
    "owl.mrg": "(S (NP (DT the) (NN owl)) (VP (VBZ hoots)))\n",
    "owl.conllu": "1\thoots\thoot\tVERB\t_\t_\t0\troot\t_\t_\n\n",
    "words.csv": "item,condition,surprisal\n1,a,1\n1,b,2\n2,a,1\n2,b,4\n",
}
LIBRARIES_NEEDED = {
    "--help": set(),
    "fmt owl.pg": set(),
    "induce owl.mrg": set(),
    "generate german-core lachen(SUBJ:ich)": set(),
    "draw german-core automaton": set(),
    "compile owl.pg": {"numpy"},
    "export owl.pg": {"numpy", "scipy"},
    "count owl.conllu": {"numpy"},
    "analyse words.csv": {"numpy", "polars", "scipy"},
}


@pytest.mark.parametrize("command", LIBRARIES_NEEDED)
def test_a_command_imports_only_the_slow_libraries_that_it_needs(
    cli, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    assert cli(*command.split()).status == 0  # The second run finds any tables in the cache.
    start = [sys.executable, "-X", "importtime", "-m", "pgdsl", *command.split()]
    report = subprocess.run(start, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert imported & SLOW_LIBRARIES <= LIBRARIES_NEEDED[command]
