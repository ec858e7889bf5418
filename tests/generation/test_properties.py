from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pgdsl import InputError, LinearizationError, Mobile, Model
from pgdsl.generation.linearizer.events import Action
from pgdsl.generation.orders.analysis import Analyser
from pgdsl.generation.orders.distribution import Orders
from tests.oracles.linearization import enumerate_sentences
from tests.strategies.mobiles import VERBS, mobiles, toy_grammars

bundled = st.sampled_from(list(VERBS)).flatmap(lambda name: st.tuples(st.just(name), mobiles(name)))


def listed(model, mobile):
    try:
        return dict(model.orders(mobile).all())
    except InputError:
        return {}


def check_against_brute_force(model, mobile):
    expected = enumerate_sentences(model.analyser.compiled, model.mobile(mobile))

    assert listed(model, mobile) == pytest.approx(expected, rel=1e-9)
    if expected:
        orders = model.orders(mobile)
        assert sum(probability for _, probability in orders.all()) == pytest.approx(1)
        assert expected[orders.best()] == pytest.approx(max(expected.values()))
        with patch("pgdsl.generation.orders.distribution.QUICKLY_LISTED", 0):
            pruned = [probability for _, probability in orders.top(2)]
        assert pruned == pytest.approx(sorted(expected.values(), reverse=True)[:2])
        for sentence, probability in list(expected.items())[:12]:
            assert orders.probability(sentence) == pytest.approx(probability, rel=1e-9)
            said = [event.text for event in orders.trace(sentence) if event.action is Action.SAY]
            assert " ".join(said) == sentence


@settings(max_examples=settings.default.max_examples // 2)
@given(bundled)
def test_bundled_grammars_match_brute_force(models, case):
    check_against_brute_force(models[case[0]], case[1])


@given(toy_grammars())
def test_arbitrary_arcs_match_brute_force(case):
    check_against_brute_force(Model.from_text(case[0]), case[1])


@given(bundled, st.data())
def test_every_word_comes_out_once_and_only_the_ranking_matters(models, case, data):
    """Words handed over one arrival at a time make a sentence that this ranking gives at once."""
    model, mobile = models[case[0]], case[1]
    assume(listed(model, mobile))
    speaker = model.speak(mobile)
    ranking = data.draw(st.permutations(speaker.announced))
    words = []
    try:
        for address in ranking:
            if address in speaker.announced:
                words += speaker.arrive(address, whole=False)
    except LinearizationError:
        assume(False)

    assert " ".join(words) == speaker.finish()
    arrived = [e.constituents[0] for e in speaker.events if e.action is Action.ARRIVE]
    said = [each for e in speaker.events if e.action is Action.SAY for each in e.constituents]
    phrases = set(model.mobile(mobile).paths())
    assert Counter(said) == Counter(address for address in arrived if address not in phrases)
    at_once = model.orders(mobile, arrival=[f".{address}" for address in arrived])
    assert at_once.probability(speaker.finish()) > 0


def shuffled(mobile, random):
    children, nodes, pending = mobile.children(), [], [(0, -1)]
    while pending:
        number, parent = pending.pop()
        pending += [(c, len(nodes)) for c in random.sample(children[number], len(children[number]))]
        nodes.append(mobile.nodes[number]._replace(parent=parent))
    return Mobile(tuple(nodes))


@given(bundled, st.randoms())
def test_unification_is_commutative(models, case, random):
    model = models[case[0]]
    mobile = model.mobile(case[1])

    assert listed(model, shuffled(mobile, random)) == pytest.approx(listed(model, mobile))


@settings(max_examples=20)
@given(mobiles("german-core"))
def test_a_failure_leaves_nothing_behind(german, text):
    """After the same words have failed to agree, a mobile gives what a new analyser gives."""
    assume(listed(german, text))
    with pytest.raises(InputError):
        german.orders(text.replace("SUBJ: ", "SUBJ: Vater[pl](DET: ein), MOD: ", 1))
    with suppress(InputError):
        german.orders(text.replace("(", "[first](", 1))

    untouched = Orders(Analyser(german.analyser.compiled), german.mobile(text))
    assert german.orders(text).all() == untouched.all()
