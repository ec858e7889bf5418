"""Counting, ranking, scoring and sampling; failures; and the command."""

import logging
import os
import subprocess
import sys
import unicodedata
from collections import Counter
from math import factorial

import pytest

from pgdsl import InputError, Model, UnificationError

LETTERS = "abcdefghijkl"
ALPHABET = f"go({', '.join(f'{each.upper()}: {each}' for each in LETTERS)})"


@pytest.fixture(scope="module")
def twelve():
    functions = LETTERS.upper()
    return Model.from_text(f"""
        frame verb: S {{ HD anchor v; {"; ".join(f"{each} NP" for each in functions)} }}
        frame noun: NP {{ HD anchor n }}
        word go: verb
        word {", ".join(LETTERS)}: noun
        linearizer S {{ place ({" or ".join(functions)}) < HD }}
        arrival {{ L before A [0.9] }}
    """)


def test_twelve_free_constituents_are_never_listed(twelve):
    orders = twelve.orders(ALPHABET)

    assert orders.count() == (479_001_600, True)
    assert orders.probability(f"{' '.join(LETTERS)} go") == pytest.approx(0.2 / factorial(12))
    assert [each.probability for each in orders.top(3)] == pytest.approx([1.8 / factorial(12)] * 3)
    first = [text.index("l") < text.index("a") for text in orders.sample(500, seed=0)]
    assert sum(first) / 500 == pytest.approx(0.9, abs=0.05)
    with pytest.raises(InputError, match="479,001,600 orders"):
        orders.all()


def test_orders_that_are_spelt_alike_merge_when_listed(german):
    listed = german.orders(f"Auto[nom](DET: der, {'MOD: alt, ' * 10}MOD: neu, MOD: rot)").all()

    assert len(listed) == 12 * 11
    assert sum(each.probability for each in listed) == pytest.approx(1)


def test_samples_follow_the_probabilities(german):
    orders = german.orders("example-4")

    drawn = Counter(orders.sample(20_000, seed=1))

    shares = {text: count / 20_000 for text, count in drawn.items()}
    assert shares == pytest.approx(dict(orders.all()), abs=0.01)


def test_two_hundred_clauses_need_no_recursion(german):
    mobile = "glauben(SUBJ: ich, CMP: " * 200 + "kaufen(SUBJ: er, DOBJ: es[+TOP])" + ")" * 200
    expected = "es glaube ich" + " dass ich glaube" * 199 + " dass er kauft"
    orders = german.orders(mobile)

    assert orders.all() == [(expected, 1)]
    assert orders.probability(expected) == pytest.approx(1)
    assert " ".join(german.speak(mobile).arrive_all()) == expected


def test_a_cluster_with_too_many_choices_is_bounded_and_says_so(german, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("pgdsl"), "propagate", True)
    orders = german.orders(
        "versuchen(SUBJ: er, CMP: " + "versuchen(CMP: " * 9 + "lachen" + ")" * 10
    )

    assert orders.probability("er versucht" + " zu versuchen" * 9 + " zu lachen") > 0
    assert "clusters of over 3 verbs are left out" in caplog.text


@pytest.mark.parametrize(
    ("mobile", "message"),
    [
        ("willen(SUBJ: hij, CMP: " + "moeten(CMP: " * 8 + "zwemmen" + ")" * 9, "sets of choices"),
        (f"zwemmen(SUBJ: hij{', MOD: vandaag' * 12})", "sets of choices"),
        (f"zwemmen(SUBJ: hij{', MOD: vandaag' * 2000})", "2,001 branches"),
    ],
    ids=["verbs", "adverbs", "branches"],
)
def test_a_mobile_past_the_limits_is_refused(models, mobile, message):
    with pytest.raises(InputError, match=message):
        models["dutch-core"].orders(mobile)


def test_a_pruned_ranking_says_so(models, twelve, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("pgdsl"), "propagate", True)

    twelve.generate(ALPHABET)
    assert not caplog.text
    models["english-core"].generate("think(SUBJ: I, CMP: " * 15 + "laugh(SUBJ: he)" + ")" * 15)
    assert "of 32,768 derivations only the likeliest were compared" in caplog.text


@pytest.mark.parametrize(
    ("modifiers", "count"),
    [("in(OBJ: Auto[pl])", 1), ("in(OBJ: Auto(DET: der))", 2), ("heute, MOD: heute", 2)],
)
def test_forms_that_are_spelt_alike_are_one_order(models, modifiers, count):
    assert models["german-core"].orders(f"lachen(SUBJ: er, MOD: {modifiers})").count() == (
        count,
        True,
    )


def test_a_long_chain_of_free_clauses_keeps_its_log_probability(models):
    orders = models["english-core"].orders(
        "think(SUBJ: I, CMP: " * 200 + "laugh(SUBJ: he)" + ")" * 200
    )

    assert orders.count().orders == 2**200
    assert orders.log_probability(orders.sample(seed=0)[0]) == pytest.approx(-200 * 0.6931472)


@pytest.mark.parametrize(
    ("mobile", "nodes", "feature"),
    [
        ("lachen[pl](SUBJ: er)", ("lachen", "er"), "number"),
        ("kaufen(SUBJ: er, DOBJ: du[dat])", ("kaufen", "du"), "case"),
        ("lachen(SUBJ: Vater[pl](DET: ein))", ("Vater", "ein"), "number"),
        ("haben(SUBJ: er, CMP: kommen)", ("haben", "kommen"), "auxiliary"),
    ],
)
def test_a_failure_to_unify_names_two_nodes_and_the_feature(german, mobile, nodes, feature):
    with pytest.raises(UnificationError) as raised:
        german.orders(mobile)

    assert (raised.value.nodes, raised.value.feature) == (nodes, feature)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lacht(SUBJ: er)"], "write lachen"),
        (["exampel-4"], "example-4"),
        (["lachen(SUBJ: er, DOBJ: es)"], "lachen takes no DOBJ"),
        (["kaufen(SUBJ: er)"], "kaufen lacks its DOBJ"),
        (["glauben(SUBJ: ich, CMP: lachen)"], "lachen (CMP) lacks its SUBJ"),
        (["lachen(SUBJ: er, SUBJ: du)"], "takes only one SUBJ"),
        (["lachen(SUBJ: heute)"], "must be NP, but heute is ADVP"),
        (["lachen[psat](SUBJ: er)"], "past"),
        (["example-4", "--arrival", "OBJ"], "no constituent OBJ"),
        (["example-4", "--arrival", "IOBJ,IOBJ"], "IOBJ arrives twice"),
    ],
)
def test_a_faulty_mobile_gets_a_message(cli, arguments, message):
    outcome = cli("generate", "german-core", *arguments)

    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err


def test_decomposed_accents_are_the_same_words(german):
    mobile, said = (
        unicodedata.normalize("NFD", each)
        for each in ("müssen(SUBJ: wir, CMP: lachen)", "wir müssen lachen")
    )

    assert german.orders(mobile).probability(said) == 1


def test_a_sentence_is_scored_as_people_write_it(german):
    orders = german.orders("glauben(SUBJ: ich, CMP: kaufen(SUBJ: Maria, DOBJ: Auto(DET: der)))")

    assert orders.probability("Ich glaube, dass Maria das Auto kauft.") == pytest.approx(0.7)
    assert orders.probability("Ich glaube, dass Maria kauft das Auto.") == 0


def test_results_do_not_depend_on_the_hash_seed():
    mobile = "hebben(SUBJ: hij, CMP: proberen(CMP: opbellen(DOBJ: Marie)), MOD: vandaag)"
    script = f"import pgdsl; o = pgdsl.load('dutch-core').orders({mobile!r})"
    script += "; print(o.all(), o.sample(9, seed=1))"

    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )

    assert one == other
