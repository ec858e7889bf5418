"""What the structural measures cost on Natural Stories, against plain surprisal."""

from functools import partial

import pgdsl
from tests.benchmarks.broad import running_text
from tests.benchmarks.figures import Figure, best_time
from tests.benchmarks.reference import SHARED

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


def evaluation(grammar, repeats=2):
    """Both runs read the trees, and the one with the brackets gives the bits too."""
    run = partial(pgdsl.load(grammar).evaluate, SHARED / "data/gum/samples", jobs=1)
    plain = best_time(partial(run, brackets=False), repeats)
    yield Figure(f"evaluate {grammar}", best_time(run, repeats) / plain, "times surprisal")


def measure():
    yield from against_surprisal("english-treebank")
    yield from readings("english-treebank")
    yield from evaluation("english-treebank")
    yield from evaluation("english-treebank-plain")
