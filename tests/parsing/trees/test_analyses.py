"""Best trees, partial analyses and parse counts, against brute force and closed forms."""

import math
import pickle

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pgdsl import Awaited, InputError, Model, Tree, load
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.rules import Rule, Word
from pgdsl.grammar.settings import Settings
from pgdsl.parsing.engine import Engine
from pgdsl.parsing.exact import chart
from pgdsl.parsing.trees.forest import SparseForest
from pgdsl.pcfg.pipeline import compile_grammar
from tests.oracles import prefix
from tests.oracles import trees as oracle
from tests.scoring.measured import measured
from tests.strategies.pcfgs import recursive_grammars, sentences_of

TOP = 6
ATTACHMENT = """
S -> NP VP
NP -> 'the' N [3] | NP PP [1]
PP -> 'in' NP
N -> 'owl' | 'barn' | '('
VP -> 'saw' NP [2] | VP PP [1]
"""
CATALAN = "S -> S S [1] | 'a' [2]"


def engine_of(grammar):
    return Engine(compile_grammar(grammar))


def shown(parses):
    return [str(parse.tree) for parse in parses]


def tie_order(tree):
    """The documented rule: at each node its rule, and then where each child ends in turn."""
    if isinstance(tree, str):
        return []
    is_word = len(tree.children) == 1 and isinstance(tree.children[0], str)
    body = [(1, child) if isinstance(child, str) else (0, child.label) for child in tree.children]
    keys = [(not is_word, len(body), body)]
    for child in tree.children:
        keys += [1] if isinstance(child, str) else [len(child.words()), *tie_order(child)]
    return keys


@st.composite
def evenly_weighted(draw):
    """Grammars in which many trees tie."""
    rules = draw(recursive_grammars()).rules
    return Grammar("S", tuple(Rule(rule.head, rule.body, 1) for rule in rules))


@given(recursive_grammars() | evenly_weighted(), st.data())
def test_the_best_trees_and_their_order_match_enumeration(grammar, data):
    words = data.draw(sentences_of(grammar, longest=5))
    engine = engine_of(grammar)
    parses = engine.analyses.parses(words, TOP)
    assert engine.analyses.parses(words) == parses[:1]
    if not math.isfinite(engine.score([words])[0].surprisal[-1]):
        assert parses == []
        return
    found = oracle.likeliest_derivations(prefix.rule_probabilities(grammar), "S", words, TOP)
    masses = prefix.sentence_masses(grammar, words)
    assume(found and masses)
    (all_sentences, *_), this_sentence = masses
    trees = [(weight, oracle.tree_of(rules, len(words))) for weight, rules in found]
    expected = sorted(trees, key=lambda pair: (-pair[0], tie_order(pair[1])))[:TOP]

    assert [parse.tree for parse in parses] == [tree for _, tree in expected]
    for parse, (weight, _) in zip(parses, expected, strict=True):
        assert parse.probability == pytest.approx(weight / all_sentences, rel=1e-9, abs=0)
        assert parse.share == pytest.approx(weight / this_sentence, rel=1e-9, abs=0)


@given(recursive_grammars() | evenly_weighted(), st.data())
def test_the_dense_kernel_gives_the_same_trees_in_the_same_order(grammar, data):
    words = data.draw(sentences_of(grammar, longest=11))
    sparse, dense = engine_of(grammar), engine_of(grammar)
    assume(len(dense.compiled.tables.group_targets))
    dense.reader.is_dense = True
    expected = sparse.analyses.parses(words, TOP)

    found = dense.analyses.parses(words, TOP)
    assert [(p.tree, p.log_probability) for p in found] == [
        (p.tree, p.log_probability) for p in expected
    ]
    assert [p.share for p in found] == pytest.approx([p.share for p in expected], rel=1e-9, abs=0)
    assert dense.analyses.count(words) == sparse.analyses.count(words)
    forest = dense.analyses.forest(dense.lexicon.look_up(words).numbers)
    assert isinstance(forest, SparseForest) == (not (words and expected))


@given(recursive_grammars(), st.data())
def test_partial_analyses_match_enumeration(grammar, data):
    words = data.draw(sentences_of(grammar, longest=4))
    engine, weights = engine_of(grammar), oracle.conditioned_probabilities(grammar)
    assume(words and weights and not has_a_choice_of_empty_trees_only(weights))
    parses = engine.analyses.partial_parses(words, TOP)
    if not math.isfinite(engine.score([words])[0].surprisal[-2]):
        assert parses == []
        return
    found = oracle.likeliest_derivations(weights, "S", words, TOP + 4, prefix=True)
    assume(found)
    expected = {oracle.tree_of(rules, len(words)): weight for weight, rules in found}

    probabilities = pytest.approx([parse.probability for parse in parses], rel=1e-9, abs=0)
    assert list(expected.values())[:TOP] == probabilities
    assert [expected[tree] for tree in dict.fromkeys(p.tree for p in parses)] == probabilities
    measures = measured(engine, [[*words, "a"]], measures=["partial_analysis"])[0].measures
    assert measures["partial_analysis"][len(words) - 1] == parses[0].tree


@given(recursive_grammars(), st.data())
def test_trees_that_look_the_same_come_once(grammar, data):
    """The reference is a long list of annotated trees, which the tests above vouch for."""
    names = {"S": "S", "A": "S^1", "B": "S^2", "C": "@S"}
    rules = (
        Rule(
            names[rule.head], tuple(names.get(symbol, symbol) for symbol in rule.body), rule.weight
        )
        for rule in grammar.rules
    )
    marks = Settings(annotation_mark="^", intermediate_mark="@")
    analyses = engine_of(Grammar("S", tuple(rules), settings=marks)).analyses
    words = data.draw(sentences_of(grammar, longest=4))

    for find in [analyses.parses] + [analyses.partial_parses] * bool(words):
        annotated, expected = find(words, 40, annotated=True), {}
        for parse in annotated:
            expected.setdefault(without_marks(parse.tree)[0], parse.log_probability)
        found = find(words, 4)
        known = list(expected.values())[:4]
        assert len(found) == len(known) or (len(found) > len(known) and len(annotated) == 40)
        assert [parse.log_probability for parse in found[: len(known)]] == pytest.approx(known)
        assert len({parse.tree for parse in found}) == len(found)


def without_marks(tree):
    if isinstance(tree, str):
        return (tree,)
    children = tuple(part for child in tree.children for part in without_marks(child))
    if tree.label == "@S":
        return (Awaited(""),) if isinstance(tree, Awaited) else children
    return (type(tree)(tree.label.partition("^")[0], children),)


def has_a_choice_of_empty_trees_only(weights):
    worded = {Word(word) for word in "abc"}
    for _ in weights:
        worded |= {rule.head for rule in weights if worded & set(rule.body)}
    return any(rule.head not in worded and weight < 1 - 1e-9 for rule, weight in weights.items())


@given(recursive_grammars(), st.data())
def test_the_count_matches_the_oracle(grammar, data):
    words = data.draw(sentences_of(grammar, longest=4))
    assert engine_of(grammar).analyses.count(words) == oracle.count_trees(grammar, words)


def test_counts_are_exact_past_any_machine_number():
    assert Model.from_text(CATALAN).count_parses(["a"] * 39) == math.comb(76, 38) // 39 > 2**64


def test_only_a_cycle_that_the_sentence_uses_makes_its_count_infinite():
    model = Model.from_text("S -> A 'x' | B 'y'\nA -> A | 'a'\nB -> 'a'")
    assert [model.count_parses(text) for text in ("a x", "a y", "a", "")] == [math.inf, 1, 0, 0]


def test_commandtalk_counts(shared):
    folder = shared / "data/grammars/commandtalk"
    model = load(folder / "commandtalk.cfg.gz")
    lines = (folder / "commandtalk_sentences.txt").read_text("latin-1").splitlines()
    cases = [line.split(":", 1) for line in lines if line[:1].isdigit()]

    assert len(cases) == 162
    assert [model.count_parses(text.split()) for _, text in cases] == [int(n) for n, _ in cases]


def test_the_partial_analysis_changes_where_an_earlier_word_moves():
    rows = Model.from_text(ATTACHMENT).surprisal(
        "the owl saw the ( in the barn", measures="partial_analysis", eos=True
    )
    assert [str(tree) for tree in rows["partial_analysis"][4:6]] == [
        "(S (NP the (N owl)) (VP saw (NP the (N -LRB-))))",
        "(S (NP the (N owl)) (VP (VP saw (NP the (N -LRB-))) (PP in (NP …))))",
    ]
    assert "(" in rows["partial_analysis"][-1].words()


def test_a_wrong_guess_at_what_is_to_come_is_no_reanalysis():
    model = Model.from_text("S -> 'a' 'b' [3] | 'a' 'c' [1]")
    rows = model.surprisal("a c a", measures="partial_analysis,reanalysis,best_tree,parse_count")
    assert list(map(str, rows["partial_analysis"])) == ["(S a ('b' …))", "(S a c)", "None"]
    assert rows["reanalysis"] == pytest.approx([0, 0, math.nan], nan_ok=True)
    assert (rows["best_tree"], rows["parse_count"]) == ([None] * 3, [0] * 3)


def test_an_awaited_category_that_is_always_empty_counts_with_its_best_tree():
    model = Model.from_text("S -> 'a' Gap [3] | 'a' 'b' [2]\nGap -> [1] | E [1]\nE ->")
    parses = model.partial_parses("a", 3)
    assert shown(parses) == ["(S a ('b' …))", "(S a (Gap …))"]
    assert [parse.probability for parse in parses] == pytest.approx([0.4, 0.3])


def test_trees_are_shown_in_the_labels_of_the_treebank():
    model = Model.from_text(
        "%annotation '^'\n%intermediate '@'\n"
        "NP^3 -> D^1 @NP^7\n@NP^7 -> J^0 N^2\nD^1 -> 'an'\nJ^0 -> 'old'\nN^2 -> 'owl'"
    )
    assert shown(model.parses("An old owl")) == ["(NP (D an) (J old) (N owl))"]
    assert shown(model.partial_parses("An")) == ["(NP (D an) …)"]
    assert shown(model.parses("An old owl", annotated=True)) == [
        "(NP^3 (D^1 an) (@NP^7 (J^0 old) (N^2 owl)))"
    ]


def test_an_unknown_word_is_shown_as_typed_and_pays_for_its_spelling():
    model = Model.from_text("%unknown\nS -> N [3] | V [1]\nN -> 'owl' | <*>\nV -> 'hoot' | <*>")
    (row,) = model.surprisal("wug", by="sentence", eos=True, measures="best_trees")
    parses = model.parses("wug", 5)

    assert shown(parses) == ["(S (N wug))", "(S (V wug))"]
    assert sum(parse.probability for parse in parses) == pytest.approx(
        2 ** -row["surprisal"], abs=0, rel=1e-9
    )
    assert [parse.share for parse in parses] == pytest.approx([0.75, 0.25])
    assert [share for _, share in row["best_trees"]] == pytest.approx([0.75, 0.25])


def test_a_cycle_that_is_nearly_certain_is_not_taken_for_a_tie():
    model = Model.from_text("S -> A\nA -> A [100000000000] | B [1]\nB -> 'a'")
    assert shown(model.parses("a", 2)) == ["(S (A (B a)))", "(S (A (A (B a))))"]


@pytest.mark.parametrize("rule", ["'a' S", "S 'a'"])
def test_a_deep_tree_is_found_printed_compared_and_pickled(rule):
    model = Model.from_text(f"S -> T [1] | 'a' [999]\nT -> {rule}")
    words = ["a"] * 600
    (parse,) = model.parses(words, 2)

    assert parse.log_probability == pytest.approx(599 * math.log2(0.001) + math.log2(0.999))
    assert parse.share == pytest.approx(1) and model.count_parses(words) == 1
    assert parse.tree.words() == words and repr(parse).count("(T ") == 599
    assert {pickle.loads(pickle.dumps(parse.tree))} == {parse.tree} != {Tree("S")}
    assert model.partial_parses(words)[0].tree == parse.tree


def test_forked_parsers_keep_their_own_analyses():
    parser = Model.from_text(ATTACHMENT).parser()
    for token in ["the", "owl", "saw", "the"]:
        parser.feed(token)
    twin = parser.fork()
    twin.feed("barn")

    assert shown(parser.partial_parses()) == ["(S (NP the (N owl)) (VP saw (NP the (N …))))"]
    assert (parser.parses(), parser.count_parses(), twin.count_parses()) == ([], 0, 1)
    assert shown(twin.parses(3)) == ["(S (NP the (N owl)) (VP saw (NP the (N barn))))"]


def test_a_sentence_past_the_limit_has_no_count_rather_than_zero():
    model = Model.from_text("S -> 'a' S | 'a'")
    words = ["a"] * (chart.MOST_TOKENS + 1)
    assert model.surprisal(" ".join(words), measures="parse_count")["parse_count"][0] is None
    with pytest.raises(InputError, match="too long"):
        model.count_parses(words)


@pytest.mark.parametrize(
    ("sentence", "top", "message"),
    [("a", 0, "top must"), (["a a", "a"], 1, "one sentence"), ("", 1, "at least one word")],
)
def test_bad_arguments_are_named(sentence, top, message):
    with pytest.raises(InputError, match=message):
        Model.from_text(CATALAN).partial_parses(sentence, top)
