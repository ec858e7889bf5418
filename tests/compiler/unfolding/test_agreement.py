"""Generation and parsing give the same sentences, with the same probabilities."""

import math
from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pgdsl
from pgdsl.language.locating import GRAMMARS
from tests.oracles.derivations import sentence_weights
from tests.strategies.frames import LEMMAS, finite_grammars
from tests.strategies.mobiles import mobiles

LANGUAGES = {"german": "de", "dutch": "nl", "english": "en"}
FEW = settings(max_examples=settings().max_examples // 12)

bundled = cache(pgdsl.load)


def probabilities(model, sentences):
    scores = model.engine.score([sentence.split() for sentence in sentences])
    return [0.0 if each.failure else 2 ** -math.fsum(each.surprisal) for each in scores]


@FEW
@given(text=finite_grammars())
def test_sentence_probabilities_equal_those_of_listing_mobiles_and_orders(text):
    model = pgdsl.Model.from_text(text)
    weights = sentence_weights(model.grammar, LEMMAS, use_all=False)
    assume(weights)
    expected = [weight / sum(weights.values()) for weight in weights.values()]
    assert probabilities(model, weights) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("language", "lemmas"),
    [
        ("german", "haben versuchen anrufen er Maria"),
        ("dutch", "willen opbellen Jan Piet vandaag"),
        ("english", "do think laugh you who"),
    ],
)
def test_the_bundled_grammars_weigh_sentences_as_listing_does(language, lemmas):
    model = bundled(language)
    weights = sentence_weights(model.grammar, lemmas.split(), use_all=True)
    mass = float(model.compile()["mass in sentences"])
    assert len(weights) > 5
    expected = [weight / mass for weight in weights.values()]
    assert probabilities(model, weights) == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("language", LANGUAGES)
@given(data=st.data())
def test_every_order_of_a_mobile_within_the_bounds_parses(language, data):
    model, mobile = bundled(language), data.draw(mobiles(language))
    assume(mobile.count("MOD: " + {"german": "h", "dutch": "v", "english": "t"}[language]) <= 2)
    try:
        sentences = [sentence for sentence, _ in model.orders(mobile).all()]
    except (pgdsl.UnificationError, pgdsl.LinearizationError):
        assume(False)
    assert all(probabilities(model, sentences))
    sentence = data.draw(st.sampled_from(sentences))
    assert model.orders(model.best_mobile(sentence).mobile).probability(sentence) > 0


@pytest.mark.parametrize("language", LANGUAGES)
@given(data=st.data())
def test_a_changed_sentence_parses_only_if_some_mobile_yields_it(language, data):
    model = bundled(language)
    try:
        words = model.generate(data.draw(mobiles(language))).split()
    except (pgdsl.UnificationError, pgdsl.LinearizationError):
        assume(False)
    moved = [
        " ".join([*rest[:place], word, *rest[place:]])
        for taken, word in enumerate(words)
        for rest in [words[:taken] + words[taken + 1 :]]
        for place in range(len(words))
    ]
    parsed = [each for each, p in zip(moved, probabilities(model, moved), strict=True) if p]
    assume(parsed)
    sentence = data.draw(st.sampled_from(parsed))
    assert model.orders(model.best_mobile(sentence).mobile).probability(sentence) > 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_just_the_ok_cases_have_finite_surprisal(cli, language):
    cases = GRAMMARS / "data" / "word-order.tsv"
    outcome = cli("test", language, cases, "--where", f"language={LANGUAGES[language]}")
    assert outcome.status == 0
    assert sum(int(row["passed"]) for row in outcome.rows) >= 24
    assert bundled(language).test().accuracy == 1


def test_the_six_orders_of_example_4_are_in_the_ratio_of_table_3():
    s, i, o = "der Produzent", "dem Direktor", "den Schauspieler"
    orders = [(s, i, o), (s, o, i), (i, s, o), (i, o, s), (o, s, i), (o, i, s)]
    found = probabilities(
        bundled("german"), [f"ich glaube dass {' '.join(each)} vorschlägt" for each in orders]
    )
    ratio = [round(each / sum(found), 4) for each in found]
    assert ratio == [0.2727, 0.2727, 0.1818, 0.0779, 0.1169, 0.0779]


@pytest.mark.parametrize(
    ("language", "start", "link", "end", "wrong_end"),
    [
        ("german", "wem denkst du", "dass er glaubt", "dass er hilft", "dass er anruft"),
        ("english", "which cars do you", "try to", "think buy it", "think buys it"),
    ],
)
def test_extraction_has_no_bound_and_keeps_case_and_agreement(
    language, start, link, end, wrong_end
):
    sentences = [" ".join([start, *[link] * 12, each]) for each in (end, wrong_end)]
    right, wrong = probabilities(bundled(language), sentences)
    assert right > 0 == wrong
