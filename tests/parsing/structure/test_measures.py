"""The structural measures against their definitions, and their means against enumeration."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pgdsl import InputError, Model
from tests.oracles import structure as oracle
from tests.parsing.test_engine import engine_of
from tests.scoring.measured import measured
from tests.strategies.pcfgs import finite_grammars, headed_grammars

COUNTS = ("nodes_top_down", "nodes_bottom_up", "nodes_left_corner", "open_nodes", "embedding_depth")
EXPECTED = tuple(f"expected_{name}" for name in COUNTS)
COSTS = ("dependency_length", "integration_cost", "storage_cost")
OWLS = "S -> NP VP\nNP -> D N\nVP -> V NP\nD -> 'the'\nN -> 'owl' | 'yak'\nV -> 'sees'"
RELATIVES = """
%start S
%function '-'
%intermediate '@'
S -> NP-subj V-hd NP-obj '.'
NP-subj -> @NP
NP-obj -> @NP
@NP -> D-det N-hd | D-det N-hd S-rel
S-rel -> R-obj NP-subj V-hd | R-subj V-hd NP-obj
R-obj -> 'who'
R-subj -> 'who'
D-det -> 'the'
N-hd -> 'reporter' | 'senator' | 'editor'
V-hd -> 'attacked' | 'disliked'
"""


def a_sentence(grammar, data):
    trees = oracle.all_trees(grammar)
    words = data.draw(st.sampled_from(trees))[1].words()
    assume(words)
    return trees, words


def by_token(engine, words, names):
    values = measured(engine, [words], measures=names)[0].measures
    return np.transpose([values[name] for name in names])


@given(headed_grammars(), st.data())
def test_the_measures_of_the_best_tree_follow_their_definitions(grammar, data):
    _, words = a_sentence(grammar, data)
    engine = engine_of(grammar)
    (tree,) = oracle.shown(engine.analyses.parses(words, annotated=True)[0].tree)

    found = by_token(engine, words, [*COUNTS, "stack_size", *COSTS])

    assert not found[-1].any()
    for at, values in enumerate(found[:-1].tolist()):
        costs = oracle.dependency_costs(tree, at, {"S", "N", "V"}, {"subj", "obj"})
        assert values == [*oracle.counts(tree, at), oracle.stack_size(tree, at), *costs]


@given(headed_grammars() | finite_grammars(), st.data())
def test_expected_counts_are_means_over_all_trees_that_begin_so(grammar, data):
    trees, words = a_sentence(grammar, data)

    found = by_token(engine_of(grammar), words, EXPECTED)

    for at, values in enumerate(found[:-1]):
        fitting = oracle.given_prefix(trees, words[: at + 1])
        means = sum(p * np.array(oracle.counts(tree, at)) for p, tree in fitting)
        assert values == pytest.approx(means, abs=1e-9)


@given(headed_grammars(), st.data())
def test_readings_are_shares_of_all_trees_that_begin_so(grammar, data):
    trees, words = a_sentence(grammar, data)
    word, engine = data.draw(st.integers(0, len(words) - 1)), engine_of(grammar)
    whole = [(p, tree) for p, tree in trees if tree.words() == words]
    fitting = [oracle.given_prefix(trees, words[: at + 1]) for at in range(word, len(words))]

    found = engine.structure.functions.probabilities(engine.lexicon.look_up(words).numbers, word)

    for shares, given_words in zip(
        found, [*fitting, oracle.given_prefix(whole, words)], strict=True
    ):
        assert shares == pytest.approx(oracle.reading_probabilities(given_words, word), abs=1e-9)


def test_readings_at_the_end_of_a_sentence_that_could_have_gone_on():
    engine = Model.from_text(
        "%function '-'\nS -> N [1] | N-subj [3] | N-subj 'hoot' [4]\nN -> 'owls'\nN-subj -> 'owls'"
    ).engine

    found = engine.structure.functions.probabilities(engine.lexicon.look_up(["owls"]).numbers, 0)

    assert found == [pytest.approx({"root": share, "subj": 1 - share}) for share in (1 / 8, 1 / 4)]


def test_expectations_sum_over_endless_left_recursion():
    """Before *a* come k phrases with probability 2^-(k+1), and each *b* closes one of them."""
    rows = Model.from_text("S -> S 'b' | 'a'").surprisal("a b", measures=EXPECTED)
    assert [rows[name] for name in EXPECTED] == [[1, 0], [0, 1], [0.5, 0.5], [1, 1], [0.5, 0.5]]


def test_the_three_node_counts():
    rows = Model.from_text(OWLS).surprisal(
        "the owl sees the yak", measures=COUNTS[:3] + EXPECTED[:3]
    )
    for names in (COUNTS, EXPECTED):
        assert [rows[name] for name in names[:3]] == [
            [2, 0, 1, 1, 0],
            [0, 1, 0, 0, 3],
            [1, 1, 1, 1, 0],
        ]


def test_integration_costs_are_those_that_gibson_gives():
    sentence = "the reporter who the senator attacked disliked the editor."
    rows = Model.from_text(RELATIVES).surprisal(sentence, measures="integration_cost")
    # The verb's link to *reporter* crosses *senator*, where Gibson's gap crosses the verb as well.
    assert rows["integration_cost"] == [0, 1, 0, 0, 1, 3, 3, 0, 1]


def test_a_failed_sentence_has_expectations_up_to_its_failure_and_no_best_tree():
    rows = Model.from_text(OWLS).surprisal("the owl owl", measures=[COUNTS[0], EXPECTED[0]])
    assert rows[EXPECTED[0]] == pytest.approx([2, 0, math.nan], nan_ok=True)
    assert np.isnan(rows[COUNTS[0]]).all()


@pytest.mark.parametrize("name", COSTS)
def test_dependencies_need_heads(name):
    with pytest.raises(InputError, match=f"{name} needs heads"):
        Model.from_text(OWLS).surprisal("the owl sees the yak", measures=name)


def test_integration_cost_refuses_tags_that_it_does_not_know():
    model = Model.from_text(
        "%function '-'\nS -> Thing-subj Deed-hd\nThing-subj -> 'a'\nDeed-hd -> 'b'"
    )
    with pytest.raises(InputError, match="no tag is one of"):
        model.surprisal("a b", measures="integration_cost")


def test_a_lone_head_word_takes_the_place_of_its_phrase():
    rules = "%function '-'\nS -> NP-subj V-hd\nNP-subj -> N-hd\nN-hd -> 'owls'\nV-hd -> 'hoot'"
    assert (
        str(Model.from_text(rules).parses("owls hoot")[0].tree) == "(S (N-subj owls) (V-hd hoot))"
    )
