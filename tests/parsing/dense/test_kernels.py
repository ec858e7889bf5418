"""The dense kernels, against the oracle and the sparse kernel."""

import math
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pgdsl import InputError, Model
from pgdsl.parsing.dense.programs import STRETCH
from pgdsl.parsing.dense.reader import DenseReader
from pgdsl.parsing.dense.tables import write_dense_tables
from pgdsl.parsing.engine import Engine
from pgdsl.parsing.exact.arithmetic import Probability
from pgdsl.parsing.exact.reader import Reader
from pgdsl.pcfg.pipeline import compile_grammar
from tests.oracles import prefix as oracle
from tests.strategies.pcfgs import recursive_grammars, sentences_of


@pytest.fixture
def suits_dense(monkeypatch, tmp_path):
    monkeypatch.setattr("pgdsl.parsing.dense.tables._FEWEST_GROUPS", 0)
    monkeypatch.setattr("pgdsl.parsing.dense.tables._FEWEST_UNIT_PIECES_A_GROUP", 0)
    monkeypatch.setattr("pgdsl.parsing.prepared.cache_folder", lambda: tmp_path)


def densely(tables, **options):
    reader = Reader(tables, **options)
    reader.is_dense = True
    return reader


@given(recursive_grammars(), st.data())
def test_surprisal_matches_the_oracle(grammar, data):
    words = data.draw(sentences_of(grammar, longest=10))
    expected = oracle.surprisals(grammar, words)
    assume(expected is not None)
    engine = Engine(compile_grammar(grammar))

    (weights,) = densely(engine.compiled.tables).read([engine.lexicon.look_up(words).numbers])

    assert list(weights / -math.log(2)) == pytest.approx(expected, abs=1e-9, nan_ok=True)


@given(recursive_grammars(), st.data())
def test_costs_match_the_sparse_kernel_and_no_digit_depends_on_the_batch(grammar, data):
    engine = Engine(compile_grammar(grammar))
    drawn = data.draw(st.lists(sentences_of(grammar, longest=20), min_size=1, max_size=10))
    sentences = [engine.lexicon.look_up(words).numbers for words in drawn]
    tables, _ = engine.compiled.weightings.cost_tables()[0]
    dense = densely(tables)

    together = dense.read(sentences)

    for sentence, found, sparse in zip(
        sentences, together, Reader(tables).read(sentences), strict=True
    ):
        np.testing.assert_array_equal(found, dense.read([sentence])[0])
        np.testing.assert_allclose(found, sparse, rtol=1e-7, atol=1e-7)


@given(recursive_grammars(), st.data())
def test_predictions_match_the_sparse_kernel_in_any_order_of_the_groups(grammar, data):
    engine = Engine(compile_grammar(grammar))
    sentence = engine.lexicon.look_up(data.draw(sentences_of(grammar, longest=12))).numbers
    ranks = np.array(data.draw(st.permutations(range(engine.compiled.rules.category_count))))
    tables = engine.compiled.tables
    dense = densely(tables, make_dense=partial(write_dense_tables, ranks=ranks), filtered=False)

    weights, predictions = dense.predict(sentence)

    expected_weights, expected = engine.unfiltered_reader.predict(sentence)
    np.testing.assert_allclose(weights, expected_weights, atol=1e-9)
    for found, sparse in zip(predictions, expected, strict=True):
        np.testing.assert_allclose(found, sparse, rtol=1e-9)


def test_groups_beyond_one_stretch_and_sentences_that_begin_alike(suits_dense):
    count = STRETCH + 20
    rules = [
        f"X{n} -> X{(7 * n + 1) % count} X{(n + 3) % count} [2] | X{(n + 1) % count} [1] "
        f"| '{'abc'[n % 3]}' [5]"
        for n in range(count)
    ]
    engine = Model.from_text("\n".join(rules)).engine
    texts = ["abcabcaabbccabcbacab", "abcabcaabbccc", "abcabc", "cab", "abcabc", "ccbbaaabcabcb"]
    sentences = [engine.lexicon.look_up(list(text)).numbers for text in texts]

    found = engine.reader._dense_reader().read(sentences)

    for sentence, weights in zip(sentences, found, strict=True):
        np.testing.assert_allclose(np.log(weights), engine.reader.read_one(sentence)[1], atol=1e-9)


def dense_reader(text):
    model = Model.from_text(text)
    tables = model.compiled.tables
    return DenseReader(Probability(), tables, write_dense_tables(tables)), model.engine.lexicon


def test_a_sentence_beyond_the_range_is_scaled_into_it():
    reader, lexicon = dense_reader("S -> A S [1e-30] | 'b' [1.0]\nA -> 'a'")

    (weights,) = reader.read([lexicon.look_up(["a"] * 25 + ["b"]).numbers])

    assert weights == pytest.approx([1e-30] * 25 + [1, 1], rel=1e-9, abs=0)


def test_an_analysis_that_underflows_and_then_wins_is_not_lost():
    """After the a's, X is 1e-330 times as likely as Y. After the b's, it is the likelier by far."""
    model = Model.from_text(
        "S -> X P | Y Q\nX -> X A [1e-30] | A [1.0]\nY -> Y A [0.5] | A [0.5]\n"
        "P -> B P [0.5] | B [0.5]\nQ -> B Q [1e-30] | B [1.0]\nA -> 'a'\nB -> 'b'"
    )
    sentence = model.engine.lexicon.look_up(["a"] * 13 + ["b"] * 15).numbers

    (weights,) = densely(model.compiled.tables).read([sentence])

    assert weights.sum() == pytest.approx(12 * math.log(1e-30) + 16 * math.log(0.5))


def test_what_is_prepared_is_kept_for_the_same_rules_alone(suits_dense):
    def kept(weight, value):
        engine = Model.from_text(f"S -> S S [{weight}] | 'a' [9]").engine
        return engine.prepared.kept("a test's", lambda: value)

    assert [kept(1, "first"), kept(1, "second"), kept(2, "third")] == ["first", "first", "third"]


@given(recursive_grammars(), st.data())
def test_the_order_for_large_cycles_changes_no_value(grammar, data):
    words = data.draw(sentences_of(grammar))
    usual = Engine(compile_grammar(grammar)).score([words])[0].surprisal
    with patch("pgdsl.pcfg.tables.packing._LARGE_CYCLE", 0):
        reordered = Engine(compile_grammar(grammar)).score([words])[0].surprisal

    assert reordered == pytest.approx(usual, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    ("measures", "most"),
    [
        ([], 300),
        (["next_words"], 300),
        (["entropy", "best_tree"], 200),
        (["reanalysis", "best_tree"], 120),
        (["expected_open_nodes"], 120),
    ],
)
def test_a_dense_grammar_refuses_a_very_long_sentence(suits_dense, measures, most):
    model = Model.from_text("S -> A S | A\nA -> 'a'")

    rows = model.surprisal(
        ["a " * most, "a " * (most + 1)], by="sentence", measures=["surprisal", *measures]
    )

    assert rows["status"] == ["ok", "too_long"]


def test_a_refused_sentence_has_no_measure_though_some_would_reach_it(suits_dense):
    model = Model.from_text("S -> A S | A\nA -> 'a'")
    measures = ["reanalysis", "expected_open_nodes", "entropy", "best_tree", "next_words"]

    rows = model.surprisal("a " * 121, measures=measures)

    assert set(rows["status"]) == {"too_long"}
    assert all(value is None or math.isnan(value) for name in measures for value in rows[name])


def test_evaluate_gives_the_same_figures_with_either_kernel(request, tmp_path):
    """One tree has an unknown word, and the last is too unlikely for the dense counts."""
    count = STRETCH + 20
    rules = [
        f"X{n} -> X{(n + 1) % count} X{(n + 2) % count} [2] | 'a' [5] | 'b' [{1 + n % 3}]"
        for n in range(count)
    ]
    grammar = "\n".join(["S -> X0 [1.0] | R S [1e-30]", "R -> 'r'", *rules])
    trees = [
        "(S (X0 (X1 (X2 a) (X3 b)) (X2 (X3 b) (X4 a))))",
        "(S (X0 (X1 a) (X2 wug)))",
        "(S (R r) " * 10 + "(X0 a)" + ")" * 10,
    ]
    (path := tmp_path / "trees.mrg").write_text("\n".join(trees))
    expected = Model.from_text(grammar).evaluate(path, jobs=1)[0]
    request.getfixturevalue("suits_dense")

    assert Model.from_text(grammar).evaluate(path, jobs=1)[0] == pytest.approx(expected)
    assert expected["f1"] > 50


def test_readings_name_their_limit(suits_dense):
    model = Model.from_text("%function '-'\nS -> A-hd S | A-hd\nA-hd -> 'a'")

    with pytest.raises(InputError, match="too long") as refusal:
        model.readings("a " * 121, 1)

    assert "the limit is 120" in refusal.value.hint
