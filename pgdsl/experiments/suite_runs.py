"""Runs SyntaxGym's suites: each sentence is scored, and each prediction is checked on each item."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, isfinite, nan

import attrs

from pgdsl.experiments.formulas import Reference
from pgdsl.experiments.options import Level, RunOptions
from pgdsl.experiments.pipeline import surprisal_table
from pgdsl.experiments.stimuli import Stimuli, stimuli_from_regions
from pgdsl.experiments.suites import METRICS, Suite
from pgdsl.experiments.verdicts import Verdict, Verdicts
from pgdsl.runtime.earley.engine import Engine
from pgdsl.runtime.earley.scores import Cause
from pgdsl.support.errors import InputError
from pgdsl.support.results import cell_text

#: Each token's region and surprisal.
Tokens = list[tuple[int, float]]

# Only these say that the grammar itself gives the words no chance.
_REJECTIONS = (Cause.IMPOSSIBLE, Cause.UNFINISHED)


def run_suites(
    engine: Engine,
    suites: Sequence[Suite],
    *,
    beam: int | None = None,
    eos: bool = False,
    jobs: int | None = None,
) -> Verdicts:
    """Return the verdict on each item of each prediction. *eos* counts each sentence's end."""
    if not suites:
        raise InputError("there are no suites to run")
    sentences = {
        (index, number, condition): regions
        for index, suite in enumerate(suites)
        for number, conditions in suite.items.items()
        for condition, regions in conditions.items()
    }
    unlabelled = stimuli_from_regions(sentences.values()).items
    labelled = [
        attrs.evolve(stimulus, label=f"{suites[index].name}, item {number}, {condition}")
        for (index, number, condition), stimulus in zip(sentences, unlabelled, strict=True)
    ]
    options = RunOptions(by=Level.TOKEN, beams=beam, eos=eos)
    table = surprisal_table(engine, Stimuli(labelled, has_regions=True), options, jobs=jobs)
    scored: list[Tokens] = [[] for _ in labelled]
    columns = (table[name] for name in ("stimulus_id", "region", "surprisal", "status"))
    for stimulus, region, bits, status in zip(*columns, strict=True):
        if status != "skipped":
            is_known = isfinite(bits) or status in _REJECTIONS
            scored[stimulus - 1].append((int(region), bits if is_known else nan))
    tokens = dict(zip(sentences, scored, strict=True))
    verdicts = [v for index, suite in enumerate(suites) for v in _judge(suite, index, tokens)]
    return Verdicts(verdicts, table.notes)


def _judge(
    suite: Suite, index: int, tokens: Mapping[tuple[int, str, str], Tokens]
) -> Iterator[Verdict]:
    for formula in suite.predictions:
        references = formula.references
        for number in suite.items:
            values = {
                reference: _value(
                    reference, tokens[index, number, reference.condition], suite.metric
                )
                for reference in references
            }
            detail = " ".join(f"{r}={cell_text(v, rounded=True)}" for r, v in values.items())
            yield Verdict(suite.name, formula.text, number, formula.holds(values), detail)


def _value(reference: Reference, tokens: Tokens, metric: str) -> float:
    if reference.region is None:
        # As in SyntaxGym, a sentence is the sum of its regions' values, whatever the metric.
        regions = dict.fromkeys(region for region, _ in tokens)
        values = [_value(reference._replace(region=region), tokens, metric) for region in regions]
        return inf if inf in values else float(sum(values))
    bits = [surprisal for region, surprisal in tokens if region == reference.region]
    if inf in bits and metric in ("sum", "mean", "max"):
        return inf
    if not all(map(isfinite, bits)) or not (bits or metric == "sum"):
        return nan
    return float(METRICS[metric](bits))
