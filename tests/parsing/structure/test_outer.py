"""Expected counts of spans, against enumeration."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgdsl import Model
from pgdsl.parsing.dense.span_counts import DenseSpanCounts
from pgdsl.parsing.structure.outer import OuterWeights
from pgdsl.parsing.structure.prefix_chart import PrefixChart
from tests.oracles import structure as oracle
from tests.parsing.structure.test_measures import a_sentence
from tests.parsing.test_engine import RIVALS, engine_of
from tests.strategies.pcfgs import finite_grammars, recursive_grammars, sentences_of


def span_counts(engine, words, dense=False):
    """The count of each label over each span, without the stand-ins for words."""
    tables, names = engine.compiled.tables, engine.compiled.rules.categories
    terminals, outer = engine.lexicon.look_up(words).numbers, OuterWeights(tables)
    labels = 1 + np.minimum(tables.categories % (1 << 30), len(names))
    if dense:
        counts = DenseSpanCounts(tables, labels).read(terminals).counts
    else:
        chart, _ = outer.reader.read_one(terminals)
        counts = outer.span_counts(PrefixChart(chart, len(words)), labels)
    counts = counts[:, :, 1 : len(names) + 1]
    return {(names[n], i, j): counts[i, j, n] for i, j, n in np.argwhere(counts > 1e-12).tolist()}


def spans(tree, start=0):
    if not isinstance(tree, str) and tree.words():
        yield tree.label, start, start + len(tree.words())
        for child in tree.children:
            yield from spans(child, start)
            start += 1 if isinstance(child, str) else len(child.words())


@pytest.mark.parametrize("dense", [False, True])
@given(finite_grammars(), st.data())
def test_span_counts_are_the_shares_of_the_trees(dense, grammar, data):
    trees, words = a_sentence(grammar, data)
    whole = [(p, tree) for p, tree in trees if tree.words() == words]
    expected = Counter()
    for share, tree in oracle.given_prefix(whole, words):
        for span in spans(tree):
            expected[span] += share

    assert span_counts(engine_of(grammar), words, dense) == pytest.approx(dict(expected))


@given(recursive_grammars(), st.data())
def test_dense_counts_of_some_labels_match_the_sparse_in_any_order_of_the_groups(grammar, data):
    engine = engine_of(grammar)
    terminals = engine.lexicon.look_up(data.draw(sentences_of(grammar, longest=20))).numbers
    tables, random = engine.compiled.tables, np.random.default_rng(data.draw(st.integers(0, 99)))
    labels = random.integers(0, 3, len(tables.categories))
    ranks = random.permutation(engine.compiled.rules.category_count)
    chart, weights = (outer := OuterWeights(tables)).reader.read_one(terminals)

    found = DenseSpanCounts(tables, labels, ranks).read(terminals)

    if len(terminals) == 1 or not np.isfinite(weights.real.sum()):
        assert found is None
    else:
        expected = outer.span_counts(PrefixChart(chart, len(terminals) - 1), labels)
        counts = found.counts[:, :, 1:]
        np.testing.assert_allclose(counts, expected[:, :, 1:], rtol=1e-8, atol=1e-12)
        assert found.log_weight == pytest.approx(weights.real.sum(), abs=1e-9)


def test_span_counts_of_an_analysis_that_underflows():
    found = span_counts(Model.from_text(RIVALS).engine, ["a"] * 200 + ["c"])

    assert found == pytest.approx({("S", 0, 201): 1} | {("B", at, 201): 1 for at in range(200)})
