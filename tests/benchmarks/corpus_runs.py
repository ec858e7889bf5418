"""``pgdsl run`` over a corpus: its overhead, its use of cores and its memory."""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pgdsl.treebanks.treebank import Treebank
from tests.benchmarks.figures import Figure
from tests.benchmarks.processes import ENVIRONMENT, usage_of_pgdsl
from tests.benchmarks.reference import SHARED

WORDS = 200_000

# Times the engine inside a whole run of the command, after a small run has loaded the kernels.
SHARE_OUTSIDE = """
import sys, time
import pgdsl
from pgdsl.cli.app import pgdsl as command
from pgdsl.parsing.engine import Engine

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


def running_text(archive):
    """Return a treebank's sentences of up to 40 tokens, with punctuation attached to its words."""
    sentences = (sample.tree.words() for sample in Treebank(SHARED / "data" / archive))
    lines = (" ".join(words) for words in sentences if len(words) <= 40)
    return [re.sub(r" ([,.;:?!%)])|(\() ", r"\1\2", line) for line in lines]


def write_corpus(path, lines, size):
    """Write about *size* words of *lines*, from the top again if they are too few."""
    with path.open("w", encoding="utf-8") as file:
        while size > 0:
            for line in lines:
                if size > 0:
                    size -= len(line.split())
                    print(line, file=file)
    return path


def share_outside_engine(name, *run):
    program = [sys.executable, "-c", SHARE_OUTSIDE, "run", *run, "--jobs", "1"]
    share = float(subprocess.run(program, capture_output=True, check=True, env=ENVIRONMENT).stdout)
    return Figure(f"{name}: reading, tokenising and writing", 100 * share, "% of run", at_most=10)


def reference_figures(corpus, output):
    grammar = SHARED / "reference/dutch.pcfg"
    lines = grammar.with_suffix(".txt").read_text("utf-8").splitlines()
    idle = usage_of_pgdsl("run", grammar, write_corpus(corpus, lines, 1), repeats=4)
    yield Figure("dutch: one sentence, warm", idle.seconds, "s", at_most=1)
    yield Figure("dutch: one sentence, memory", idle.megabytes, "MB", at_most=400)

    run = [grammar, write_corpus(corpus, lines, WORDS), "-o", output]
    yield share_outside_engine("dutch", *run)
    one, two = (
        usage_of_pgdsl("run", *run, "-j", jobs, repeats=3).seconds - idle.seconds for jobs in (1, 2)
    )
    yield Figure("dutch: one core, after start-up", WORDS / one, "words/s")
    yield Figure("dutch: two cores against one, after start-up", one / two, "times", at_least=1.8)
    # Two cores may be two threads of one, which no program can double its speed on.
    with ThreadPoolExecutor(2) as pool:
        both = pool.map(lambda _: usage_of_pgdsl("run", *run, "-j", 1).seconds, range(2))
        apart = max(both) - idle.seconds
    yield Figure("dutch: two separate runs at once, against one", 2 * one / apart, "times")


def write_unigram_grammar(path, lines):
    """Its parsing costs next to nothing, and leaves what does grow with a text: its vocabulary."""
    counts = Counter(re.findall(r"\w+|[.,()]", " ".join(lines).lower())).most_common(8000)
    words = "".join(f"W -> '{word}' [{count}]\n" for word, count in counts)
    path.write_text(f"%start S\n%unknown\nS -> W S | W\nW -> <*> [5000]\n{words}", "utf-8")
    return path


def running_text_figures(corpus, output):
    openboek = running_text("openboek/openboek_conll2012.tar.gz")
    craft = running_text("craft/craft_penn.tar.gz")
    for name, grammar, lines in (
        ("OpenBoek", "dutch-treebank-plain", openboek),
        ("CRAFT", "english-treebank-plain", craft),
    ):
        write_corpus(corpus, lines, WORDS // 10)
        yield share_outside_engine(name, grammar, corpus, "-o", output)

    grammar = write_unigram_grammar(corpus.with_name("unigram.pg"), craft)
    usage_of_pgdsl("compile", grammar)
    small, large = (
        usage_of_pgdsl("run", grammar, write_corpus(corpus, craft + openboek, size), "-o", output)
        for size in (WORDS, 5 * WORDS)
    )
    name = "a million words, unigram grammar"
    yield Figure(name, 5 * WORDS / large.seconds, "words/s")
    yield Figure(f"{name}: memory", large.megabytes, "MB")
    growth = large.megabytes / small.megabytes
    yield Figure(f"{name}: memory against a fifth as many", growth, "times", at_most=1.25)


def measure():
    if SHARED.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "corpus.txt"), Path(folder, "rows.tsv")
            yield from reference_figures(*paths)
            yield from running_text_figures(*paths)
