"""The table of docs/explanation/contrasts.md.

``python -m tests.benchmarks.contrasts`` writes it into that page.
"""

from pathlib import Path

import pgdsl
from tests.benchmarks.figures import Figure
from tests.benchmarks.pages import write_tables

DOCS = Path(__file__).resolve().parents[2] / "docs"
LANGUAGES = ("english", "german", "dutch")
KINDS = {"Frames": "large", "Broad": "treebank"}


def contrasts(language, kind):
    """Return for each phenomenon the effect of hard minus easy in the critical region."""
    rows = pgdsl.load(f"{language}-{kind}").score_stimuli(
        DOCS / "data" / f"contrasts-{language}.csv", region_columns="before,critical,after"
    )
    analysis = pgdsl.analyse(rows, "condition", where={"region": ["critical"]}, per=["phenomenon"])
    return {row["phenomenon"]: row for row in analysis.contrasts}


def cells(row):
    interval = "" if row["lower"] is None else f" ({row['lower']:.1f} to {row['upper']:.1f})"
    return f"{row['effect']:.1f}{interval}", f"{row['positive']} of {row['items']}"


def tables():
    for language in LANGUAGES:
        found = [contrasts(language, kind) for kind in KINDS.values()]
        header = [each for name in KINDS for each in (f"{name}, bits", "Items above 0")]
        rows = [[name, *(c for each in found for c in cells(each[name]))] for name in found[0]]
        yield language, [["Contrast", *header], *rows]


def measure():
    for language in LANGUAGES:
        for kind in KINDS.values():
            for name, row in contrasts(language, kind).items():
                yield Figure(f"{language}-{kind}: {name}", row["effect"], "bits")


if __name__ == "__main__":
    write_tables(DOCS / "explanation" / "contrasts.md", tables())
