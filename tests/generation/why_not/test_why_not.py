from collections import Counter
from itertools import takewhile

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pgdsl import InputError, Model
from tests.strategies.mobiles import VERBS, mobiles, toy_grammars

KAUFEN = "kaufen(SUBJ: Vater(DET: der), DOBJ: Wagen(DET: der))"
PERFECT = "haben(SUBJ: er, CMP: reparieren(DOBJ: Auto(DET: der)))"
ANRUFEN = "glauben(SUBJ: ich, CMP: anrufen(SUBJ: er, DOBJ: Maria))"
bundled = st.sampled_from(list(VERBS)).flatmap(lambda name: st.tuples(st.just(name), mobiles(name)))


@pytest.mark.parametrize(
    ("mobile", "sentence", "obstacle", "position", "name", "line"),
    [
        (KAUFEN, "der Vater den Wagen kauft", "slot", 2, "M1", "M1a -> M2 place own HD!"),
        (KAUFEN, "den Wagen kauft der Vater", "slot", 0, "F1", "(own SUBJ xor +TOP)!"),
        (PERFECT, "er hat repariert das Auto", "slot", 2, "M2", "send cluster"),
        (PERFECT, "er hat das repariert Auto", "slot", 3, "M2", "M2 -> M3"),
        (KAUFEN, "der Vater kauft Wagen den", "precedence", 3, "NP", "DET <"),
        (ANRUFEN, "ich glaube dass er Maria ruft an", "precedence", 5, "M6", "own PRT <"),
        (ANRUFEN, "ich glaube dass er Maria an ruft", "spelling", 5, "", "join PRT HD"),
        (KAUFEN, "der Vater kauft der Wagen", "feature", 3, "case", "DOBJ NP [acc]"),
        (KAUFEN, "den Vater kauft den Wagen", "feature", 0, "case", "SUBJ NP [nom]"),
        (KAUFEN, "der Vater kaufst den Wagen", "feature", 2, "person", "agree SUBJ, HD"),
        (ANRUFEN, "ich glaube dass er Maria anrief", "feature", 5, "tense", ""),
        (KAUFEN, "der Vater kauft den Wug", "word", 4, "", ""),
        (ANRUFEN, "ich glaube er Maria anruft", "word", 5, "", ""),
    ],
)
def test_the_obstacle_is_named(german, mobile, sentence, obstacle, position, name, line):
    fault = german.why_not(mobile, sentence).fault

    assert (fault.obstacle, fault.position, fault.name) == (obstacle, position, name)
    assert line in "\n".join(fault.lines)


def test_a_mobile_that_would_yield_the_string_is_suggested(german):
    fronted = german.why_not(KAUFEN, "den Wagen kauft der Vater")
    past = german.why_not(KAUFEN, "der Vater kaufte den Wagen")

    assert "Wagen[+TOP]" in fronted.hints[0]
    assert "kaufen[past]" in past.hints[0]


def test_an_impossible_arrival_is_told_from_an_arc(german):
    strict = german.changed("SUBJ before DOBJ [1.0]")
    fault = strict.why_not(ANRUFEN, "ich glaube dass Maria er anruft").fault

    assert (fault.obstacle, fault.lines) == ("arrival", ("SUBJ before DOBJ [1.0]",))


def test_a_respelling_is_named(models):
    mobile = "buy(SUBJ: he, DOBJ: car(DET: a, MOD: old))"
    fault = models["english-core"].why_not(mobile, "he buys a old car").fault

    assert (fault.obstacle, fault.position) == ("spelling", 2)
    assert "'an'" in fault.lines[0]


def test_capitals_and_punctuation_are_no_obstacle(cli):
    done = cli("generate", "german-core", ANRUFEN, "--why-not", "Ich glaube, dass er Maria anruft.")

    assert done.out.startswith('the mobile does yield "ich glaube dass er Maria anruft"')


def check_against_the_list_of_orders(model, mobile, data):
    """The word that is blamed is the first that no order of the same words has in its place."""
    try:
        orders = [sentence.split() for sentence, _ in model.orders(mobile).all()]
    except InputError:
        assume(False)
    words = list(data.draw(st.sampled_from(orders)))
    places = st.integers(0, len(words) - 1)
    words.insert(data.draw(places), words.pop(data.draw(places)))

    fault = model.why_not(mobile, " ".join(words)).fault

    assert (fault is None) == (words in orders)
    if fault:
        assert fault.obstacle in ("slot", "precedence", "spelling")
        alike = (order for order in orders if Counter(order) == Counter(words))
        shared = [[*takewhile(lambda p: p[0] == p[1], zip(words, o, strict=True))] for o in alike]
        assert fault.position == max(map(len, shared)) or fault.obstacle == "spelling"


@given(bundled, st.data())
def test_blame_falls_where_all_orders_part_from_the_string(models, case, data):
    check_against_the_list_of_orders(models[case[0]], case[1], data)


@given(toy_grammars(), st.data())
def test_blame_under_arbitrary_arcs(case, data):
    check_against_the_list_of_orders(Model.from_text(case[0]), case[1], data)
