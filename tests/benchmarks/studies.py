"""The tables of docs/explanation/results.md, and the kinds of coordination.

``python -m tests.benchmarks.studies`` writes the tables into that page. The neural model's rows
are kept in the folder for temporary files, so it runs once.
"""

import hashlib
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import pgdsl
from pgdsl.studies.reading_times.regression import Regression, clustered_mean
from pgdsl.treebanks.formats.alpino import read_graphs
from pgdsl.treebanks.formats.detection import find_treebank_files
from pgdsl.treebanks.sources import unbroken
from tests.benchmarks.figures import Figure
from tests.benchmarks.pages import write_tables
from tests.benchmarks.reference import SHARED

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "explanation" / "results.md"
DATA = SHARED / "data"
STORIES, SAP = DATA / "naturalstories", DATA / "sap"
KEPT_ROWS = Path(tempfile.gettempdir(), "pgdsl-benchmark-rows")

GRAMMARS = {"Plain": "english-treebank-plain", "Broad": "english-treebank"}
NEURAL = {"GPT-2": "hf:openai-community/gpt2"}
MODELS = GRAMMARS | NEURAL
CONSTRUCTIONS = {"NPS_UAMB": "NP/S", "NPZ_UAMB": "NP/Z", "MVRR_UAMB": "MV/RR"}
NOMINAL = {"NP", "N", "VNW", "SPEC", "MWU"}
CLAUSAL = {"SMAIN", "SSUB", "SV1", "CP", "WHQ", "WHSUB", "REL", "WHREL", "DU"}

load = cache(pgdsl.load)


def run(name, stimuli, **options):
    """Return a model's rows. Those of a neural model are computed only the first time."""
    if name in GRAMMARS:
        return load(MODELS[name]).score_stimuli(stimuli, **options).to_polars()
    task = repr((MODELS[name], options)).encode() + stimuli.read_bytes()
    kept = KEPT_ROWS / f"{hashlib.sha256(task).hexdigest()[:16]}.parquet"
    if not kept.exists():
        KEPT_ROWS.mkdir(exist_ok=True)
        load(MODELS[name]).score_stimuli(stimuli, jobs=1, **options).to_polars().write_parquet(kept)
    return pl.read_parquet(kept)


def with_error(value, error, digits=4):
    return f"{value:.{digits}f} ± {error:.{digits}f}"


def natural_stories():
    text, parts = STORIES / "all_stories.tok", ["syntactic_surprisal", "spelling_surprisal"]
    runs = {name: run(name, text, measures=parts) for name in GRAMMARS}
    runs |= {name: run(name, text) for name in NEURAL}
    columns = {name: rows["surprisal"] for name, rows in runs.items()}
    for name in GRAMMARS:
        columns[f"{name} without spelling"] = columns[name] - runs[name]["spelling_surprisal"]
        columns[f"{name}, syntactic part"] = runs[name]["syntactic_surprisal"]
    words = runs["Broad"].with_columns(**columns)

    def fit(**options):
        return pgdsl.fit_reading_times(
            words,
            STORIES / "processed_wordinfo.tsv",
            predictors=list(columns),
            subwords={"GPT-3": STORIES / "all_stories_gpt3.csv"},
            **options,
        )

    counts = {"frequency_list": STORIES / "freqs-1.tsv", "frequency_columns": ["3", "4"]}
    curved, bundled, linear = fit(**counts), fit(), fit(**counts, baseline="linear", fold_by="word")
    bits = curved.joined()
    count = f"{curved.gains['words'][0]:,}"
    header = ["Predictor", "Bits a word", f"Gain on {count} words", "Scrambled", "ms a bit"]
    rows = [
        [
            row["predictor"],
            f"{bits[row['predictor']].mean():.1f}",
            with_error(row["gain"], row["standard_error"]),
            f"{row['scrambled_gain']:.4f}",
            with_error(row["slope"], row["slope_error"], 1),
            *(f"{other['gain']:.4f}" for other in others),
        ]
        for row, *others in zip(curved.gains, bundled.gains, linear.gains, strict=True)
    ]
    yield "stories", [[*header, "Gain with bundled frequencies", "Gain over straight lines"], *rows]

    paired = {
        (row["predictor"], row["comparison"], row["other"]): row for row in curved.comparisons
    }
    rows = [["Grammar", "Neural model", "Difference", "The grammar adds", "The neural model adds"]]
    for grammar in GRAMMARS:
        for neural in (*NEURAL, "GPT-3"):
            keys = [(grammar, "minus", neural), (grammar, "added_to", neural)]
            found = (paired[key] for key in (*keys, (neural, "added_to", grammar)))
            cells = (with_error(row["gain"], row["standard_error"]) for row in found)
            rows.append([grammar, neural, *cells])
    yield "stories, paired", rows


def garden_path_analysis(name):
    words = run(
        name,
        SAP / "items_ClassicGP.csv",
        condition_columns="ambiguous,unambiguous",
        critical="disambPositionAmb,disambPositionUnamb",
    )
    return pgdsl.analyse(
        words,
        "condition_column",
        where={"offset": [0, 1, 2]},
        per=["condition", "offset"],
        human=SAP / "effects_ClassicGP_by_item.csv",
        match={"condition": "coef", "offset": "ROI"},
    )


def garden_paths():
    analyses = {name: garden_path_analysis(name) for name in MODELS}
    rows = [["Construction", "Word", "Readers, ms"]]
    for row in analyses["Plain"].human:
        rows.append([CONSTRUCTIONS[row["condition"]], row["offset"], f"{row['human_effect']:.0f}"])
    for name, analysis in analyses.items():
        rows[0] += [f"{name}, bits", "*r*"]
        for row, model, human in zip(rows[1:], analysis.contrasts, analysis.human, strict=True):
            interval = f"{model['lower']:.2f} to {model['upper']:.2f}"
            row += [f"{model['effect']:.2f} ({interval})", f"{human['r']:.2f}"]
    yield "garden paths", rows
    yield "garden paths, paired", what_each_adds(analyses)


def what_each_adds(analyses):
    """Regress the readers' effects on the models', holding out one item at a time."""
    sums = {
        name: analysis.items.to_polars()
        .group_by("item", "condition")
        .agg(pl.sum("effect", "human_effect"))
        .sort("item", "condition")
        for name, analysis in analyses.items()
    }
    first = sums["Plain"]
    assert all(own.drop("effect").equals(first.drop("effect")) for own in sums.values())
    items = np.unique(first["item"], return_inverse=True)[1]
    constructions = first["condition"].to_dummies().to_numpy().astype(float)
    regression = Regression(constructions, first["human_effect"].to_numpy(), items)

    def adds(name, *others):
        new, *known = (sums[each].select("effect").to_numpy() for each in (name, *others))
        gains = regression.held_out_densities(new, *known) - regression.held_out_densities(*known)
        return with_error(*clustered_mean(gains, items), 3)

    rows = [["Model", "Gain", "ms a bit", "Added to GPT-2", "GPT-2 added to it"]]
    for name, own in sums.items():
        slope = with_error(*regression.summed_slope(own.select("effect").to_numpy(), items), 1)
        pair = [adds(name, "GPT-2"), adds("GPT-2", name)] if name in GRAMMARS else ["", ""]
        rows.append([name, adds(name), slope, *pair])
    return rows


def syntaxgym(grammar):
    tests = load(grammar).test([DATA / "syntaxgym/suites.tar.gz"]).by_test.to_polars()
    by_suite = tests.group_by("suite").agg(pl.mean("accuracy") * 100).sort("suite")
    for suite, accuracy in by_suite.rows():
        yield Figure(f"SyntaxGym {suite}", accuracy, "%")
    yield Figure("SyntaxGym mean over suites", by_suite["accuracy"].mean(), "%")
    yield Figure("SyntaxGym undecided items", tests["undecided"].sum(), "items")


def suites():
    rows = [
        [figures[0].name.removeprefix("SyntaxGym "), *(f"{each.value:.0f}" for each in figures)]
        for figures in zip(*map(syntaxgym, GRAMMARS.values()), strict=True)
    ]
    yield "suites", [["Suite", *GRAMMARS], *rows]


def tables():
    """Yield each table's name in the page, and its rows, the first being the header."""
    yield from natural_stories()
    yield from garden_paths()
    yield from suites()


def kind_of_coordination(node):
    """Clauses that share a subject are verb phrases, so a clause must have words for its own."""
    conjuncts = [child for child in node.children if child.function == "cnj"]
    if all(conjunct.label in NOMINAL for conjunct in conjuncts):
        return "NP"
    shares_subject = any(
        child.function == "su" and not child.leaves()
        for conjunct in conjuncts
        for child in conjunct.children
    )
    are_clauses = all(conjunct.label in CLAUSAL for conjunct in conjuncts)
    return "S" if are_clauses and not shares_subject else "other"


def coordination_shares():
    for archive in sorted((DATA / "alpino").glob("*.tar.gz")):
        kinds = Counter(
            kind_of_coordination(node)
            for document, _ in find_treebank_files([archive])
            for root in unbroken(read_graphs(document))
            for node in root.walk()
            if node.label == "CONJ" and node.children
        )
        for kind in ("NP", "S", "other"):
            name = f"Alpino {archive.name}: {kind} of {kinds.total()} coordinations"
            yield Figure(name, 100 * kinds[kind] / kinds.total(), "%")


def measure():
    if not DATA.is_dir():
        return
    for name, (header, *rows) in tables():
        labels = 2 if name in ("stories, paired", "garden paths") else 1
        for row in rows:
            for column, cell in list(zip(header, row, strict=True))[labels:]:
                if cell:
                    value, _, spread = cell.partition(" ")
                    yield Figure(
                        f"{name}: {' '.join(row[:labels])}: {column}", float(value), spread
                    )
    yield from coordination_shares()


if __name__ == "__main__":
    write_tables(PAGE, tables())
