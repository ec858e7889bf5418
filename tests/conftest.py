import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from pgdsl.cli.app import main

settings.register_profile(
    "quick",
    max_examples=int(os.environ.get("PGDSL_EXAMPLES", "50")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# Tests must neither fill the user's cache nor push grammars out of it.
os.environ.setdefault("PGDSL_CACHE", str(Path(__file__).resolve().parents[1] / ".pgdsl_cache"))

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """The TSV on standard output, one dict a row."""
        import csv

        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t"))


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data beside the checkout. Tests that need it skip without it."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party data in ../shared")
    return SHARED


@pytest.fixture
def cli(monkeypatch):
    """Run ``pgdsl ARGUMENTS`` in this process; *stdin* is text or bytes."""

    def run(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with monkeypatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
            patch.setattr(sys, "argv", ["pgdsl", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
            with pytest.raises(SystemExit) as stop:
                main()
        return Outcome(stop.value.code, *(s.buffer.getvalue().decode() for s in (out, err)))

    return run
