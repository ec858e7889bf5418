"""``pgdsl run`` as a user starts it: its overhead, its use of cores, its memory and its start."""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from tests.benchmarks.figures import Figure, best_time

SHARED = Path(__file__).resolve().parents[3] / "shared"
WORDS = 200_000

# Times the engine inside a whole run of the command, after a small run has loaded the kernels.
SHARE_OUTSIDE = """
import sys, time
import pgdsl
from pgdsl.cli.app import pgdsl as command
from pgdsl.runtime.earley.engine import Engine

score, inside = Engine.score, []
def timed(*arguments, **options):
    start = time.process_time()
    scores = score(*arguments, **options)
    inside.append((start, time.process_time()))
    return scores

pgdsl.load(sys.argv[2]).surprisal("a")
Engine.score = timed
command(sys.argv[1:], standalone_mode=False)
print(1 - sum(end - start for start, end in inside) / (time.process_time() - inside[0][0]))
"""


def craft_lines():
    """Yield CRAFT's sentences as running text, with punctuation attached to its words."""
    with tarfile.open(SHARED / "data/craft/craft_penn.tar.gz") as archive:
        for member in archive:
            if member.isfile() and member.name.endswith(".tree"):
                for tree in archive.extractfile(member).read().decode().split("\n"):
                    leaves = re.findall(r"\((?!-NONE-)[^ ()]+ ([^ ()]+)\)", tree)
                    text = " ".join(leaves).replace("-LRB- ", "(").replace(" -RRB-", ")")
                    if 0 < len(leaves) <= 40:
                        yield re.sub(r" ([,.;:?!%])| (-) ", r"\1\2", text)


def write_corpus(path, lines, size):
    """Write about *size* words of *lines*, from the top again if they are too few."""
    with path.open("w", encoding="utf-8") as file:
        while size > 0:
            for line in lines:
                if size > 0:
                    size -= len(line.split())
                    print(line, file=file)
    return path


def start(*arguments):
    """Return the seconds and the most megabytes that ``pgdsl ARGUMENTS`` takes."""
    command = [sys.executable, "-m", "pgdsl", *map(str, arguments)]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def best_start(*arguments, repeats=3):
    return min(start(*arguments) for _ in range(repeats))


def share_outside_engine(name, *run):
    program = [sys.executable, "-c", SHARE_OUTSIDE, "run", *run, "--jobs", "1"]
    share = float(subprocess.run(program, capture_output=True, check=True).stdout)
    return Figure(f"{name}: reading, tokenising and writing", 100 * share, "% of run", at_most=10)


def corpus_figures(folder):
    grammar = SHARED / "reference/dutch.pcfg"
    lines = grammar.with_suffix(".txt").read_text("utf-8").splitlines()
    sentence = write_corpus(folder / "sentence.txt", lines, 1)
    idle, memory = best_start("run", grammar, sentence, repeats=4)
    yield Figure("dutch: one sentence, warm", idle, "s", at_most=1.2)
    yield Figure("dutch: one sentence, memory", memory, "MB", at_most=400)

    corpus = write_corpus(folder / "corpus.txt", lines, WORDS)
    run = [grammar, corpus, "-o", folder / "rows.tsv"]
    yield share_outside_engine("dutch", *run)
    (one, _), (two, small) = (best_start("run", *run, "-j", jobs, repeats=2) for jobs in (1, 2))
    yield Figure("dutch: one core, after start-up", WORDS / (one - idle), "words/s")
    speed_up = (one - idle) / (two - idle)
    yield Figure("dutch: two cores against one, after start-up", speed_up, "times", at_least=1.8)

    write_corpus(corpus, lines, 5 * WORDS)
    _, large = start("run", *run, "-j", 2)
    yield Figure("dutch: memory for five times the words", large / small, "times", at_most=1.1)

    write_corpus(corpus, list(craft_lines()), WORDS // 10)
    yield share_outside_engine("CRAFT", "english-treebank-plain", *run[1:])


def measure():
    seconds = best_time(lambda: start("--help"), clock=time.perf_counter)
    yield Figure("pgdsl --help", seconds, "s", at_most=0.3)
    if SHARED.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            yield from corpus_figures(Path(folder))
