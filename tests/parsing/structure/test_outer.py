"""Expected counts of spans, against enumeration."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgdsl import Model
from pgdsl.parsing.structure.outer import OuterWeights
from pgdsl.parsing.structure.prefix_chart import PrefixChart
from tests.oracles import structure as oracle
from tests.parsing.structure.test_measures import a_sentence
from tests.parsing.test_engine import RIVALS, engine_of
from tests.strategies.pcfgs import finite_grammars


def span_counts(engine, words):
    """The count of each label over each span, without the stand-ins for words."""
    tables, names = engine.compiled.tables, engine.compiled.rules.categories
    outer = OuterWeights(tables)
    chart, _ = outer.reader.read_one(engine.lexicon.look_up(words).numbers)
    labels = np.minimum(tables.categories % (1 << 30), len(names))
    counts = outer.span_counts(PrefixChart(chart, len(words)), labels)[:, :, : len(names)]
    return {(names[n], i, j): counts[i, j, n] for i, j, n in np.argwhere(counts > 1e-12).tolist()}


def spans(tree, start=0):
    if not isinstance(tree, str) and tree.words():
        yield tree.label, start, start + len(tree.words())
        for child in tree.children:
            yield from spans(child, start)
            start += 1 if isinstance(child, str) else len(child.words())


@given(finite_grammars(), st.data())
def test_span_counts_are_the_shares_of_the_trees(grammar, data):
    trees, words = a_sentence(grammar, data)
    whole = [(p, tree) for p, tree in trees if tree.words() == words]
    expected = Counter()
    for share, tree in oracle.given_prefix(whole, words):
        for span in spans(tree):
            expected[span] += share

    assert span_counts(engine_of(grammar), words) == pytest.approx(dict(expected))


def test_span_counts_of_an_analysis_that_underflows():
    found = span_counts(Model.from_text(RIVALS).engine, ["a"] * 200 + ["c"])

    assert found == pytest.approx({("S", 0, 201): 1} | {("B", at, 201): 1 for at in range(200)})
