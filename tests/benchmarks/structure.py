"""What the structural measures cost against plain surprisal, and the slower whole commands."""

import tempfile
from functools import partial
from pathlib import Path

import pgdsl
from tests.benchmarks.broad import STORIES, running_text
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.processes import usage_of_pgdsl
from tests.benchmarks.reference import SHARED

GUM = SHARED / "data/gum/gum_open.tar.gz"
TIMED_WORDS = 310
COUNTS = ["nodes_top_down", "nodes_bottom_up", "nodes_left_corner", "open_nodes", "embedding_depth"]
OF_BEST_TREE = [*COUNTS, "stack_size", "dependency_length", "integration_cost", "storage_cost"]
#: Measures, the most that they may cost, and how many sentences they are timed on.
RUNS = {
    "all structural measures": (OF_BEST_TREE, 5, 100),
    "all expected counts": ([f"expected_{name}" for name in COUNTS], None, 30),
    "reanalysis": (["reanalysis"], None, 8),
}


def against_surprisal(grammar, repeats=2):
    """Both runs go from text to rows, and the one with the measures gives surprisal too."""
    model = pgdsl.load(grammar)
    run = partial(model.surprisal, split=False, jobs=1)
    for name, (measures, most, count) in RUNS.items():
        if not model.compiled.settings.function_mark:
            measures = [each for each in measures if each not in OF_BEST_TREE[-3:]]
        sentences = running_text("en", count)
        run(sentences[:1], measures=measures)
        plain = best_time(partial(run, sentences), repeats)
        ratio = best_time(partial(run, sentences, measures=measures), repeats) / plain
        yield Figure(name, ratio, "times surprisal", at_most=most)


def readings(grammar, count=8, repeats=2):
    model, sentences = pgdsl.load(grammar), running_text("en", count)
    plain = best_time(partial(model.surprisal, sentences, split=False, jobs=1), repeats)
    seconds = best_time(partial(model.readings, sentences, 3, split=False), repeats)
    yield Figure("readings of the third word", seconds / plain, "times surprisal")


def evaluation(grammar, share):
    """The whole command on a *share* of GUM's 4,145 trees, once the kernels are compiled."""
    usage_of_pgdsl("evaluate", grammar, GUM, "--only", "2%")
    command = "evaluate", grammar, GUM, "--only", share, "--jobs", 1
    used, name = usage_of_pgdsl(*command), f"evaluate {grammar} on {share} of GUM"
    yield Figure(name, used.processor_seconds, "s")
    yield Figure(f"{name}: memory", used.megabytes, "MB")


def reading_times(grammar):
    """The whole command, which works out word frequencies from the run's grammar."""
    with tempfile.TemporaryDirectory() as folder:
        words, rows = Path(folder, "words.tok"), Path(folder, "rows.tsv")
        lines = STORIES.read_text("utf-8").splitlines(keepends=True)
        words.write_text("".join(lines[: 1 + TIMED_WORDS]), "utf-8")
        usage_of_pgdsl("run", grammar, words, "-o", rows)
        times = STORIES.with_name("processed_wordinfo.tsv")
        used = usage_of_pgdsl("fit", "reading-times", rows, times, repeats=2)
    yield Figure(f"fit reading-times on {TIMED_WORDS} words", used.processor_seconds, "s")


def measure():
    yield from against_surprisal("english-treebank")
    yield from readings("english-treebank")
    yield from evaluation("english-treebank", "10%")
    yield from evaluation("english-treebank-plain", "68%")
    yield from reading_times("english-treebank")
