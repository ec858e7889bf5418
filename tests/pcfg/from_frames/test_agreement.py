"""Generation and parsing give the same sentences, with the same probabilities."""

import math
from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pgdsl
from pgdsl.language.modules.locating import GRAMMARS
from tests.oracles.derivations import sentence_weights
from tests.strategies.frames import finite_grammars, lemma_bags
from tests.strategies.mobiles import ADVERBS, mobiles

LANGUAGES = {"german-core": "de", "dutch-core": "nl", "english-core": "en"}

bundled = cache(pgdsl.load)


def probabilities(model, sentences):
    scores = model.engine.score([sentence.split() for sentence in sentences])
    return [0.0 if each.failure else 2 ** -math.fsum(each.surprisal) for each in scores]


def check_against_listing(model, lemmas):
    weights = sentence_weights(model.grammar, lemmas, use_all=True)
    if weights:
        mass = float(model.compile()["mass in sentences"])
        expected = [weight / mass for weight in weights.values()]
        assert probabilities(model, weights) == pytest.approx(expected, rel=1e-7, abs=0)
    return len(weights)


@settings(max_examples=settings().max_examples // 5)
@given(text=finite_grammars(), lemmas=lemma_bags())
def test_the_sentences_of_some_words_weigh_what_listing_gives(text, lemmas):
    assume(check_against_listing(pgdsl.Model.from_text(text), lemmas))


def test_a_frame_can_have_two_complements_in_its_cluster():
    text = """
        %start S
        frame low: S { V anchor v; A? N }
        frame high: S { V anchor v; L S; R? S }
        frame noun: N { V anchor n }
        word low: low
        word high: high
        word it: noun
        topology S = X Y | H J K
        linearizer S {
          X -> Y place A
          Y -> H place downward(A*)
          H -> J place own V
          J -> K place own L
          K -> end place own R
          send left: L to J sharing X | X..Y
          send right: R to K sharing X
        }
    """
    lemmas = ["high", "low", "low", "it", "it"]
    assert check_against_listing(pgdsl.Model.from_text(text), lemmas) > 1


@pytest.mark.parametrize(
    ("language", "lemmas"),
    [
        ("german-core", "versuchen anrufen er Maria"),
        ("dutch-core", "willen opbellen Jan Piet"),
        ("english-core", "do buy you who"),
    ],
)
def test_the_bundled_grammars_weigh_sentences_as_listing_does(language, lemmas):
    assert check_against_listing(bundled(language), lemmas.split()) > 3


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=settings().max_examples // 10)
@given(data=st.data())
def test_every_order_of_a_mobile_parses_and_all_that_parses_has_a_mobile(language, data):
    model, mobile = bundled(language), data.draw(mobiles(language))
    assume(mobile.count(ADVERBS[language]) <= 2)
    try:
        sentences = [sentence for sentence, _ in model.orders(mobile).all()]
    except (pgdsl.UnificationError, pgdsl.LinearizationError):
        assume(False)
    assert all(probabilities(model, sentences))

    words = data.draw(st.sampled_from(sentences)).split()
    moved = [
        " ".join([*rest[:place], word, *rest[place:]])
        for taken, word in enumerate(words)
        for rest in [words[:taken] + words[taken + 1 :]]
        for place in range(len(words))
    ]
    parsed = [each for each, p in zip(moved, probabilities(model, moved), strict=True) if p]
    sentence = data.draw(st.sampled_from(parsed))
    assert model.orders(model.best_mobile(sentence).mobile).probability(sentence) > 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_just_the_ok_cases_have_finite_surprisal(language):
    model, cases = bundled(language), GRAMMARS / "data" / "word-order.tsv"
    verdicts = model.test(cases, where={"language": LANGUAGES[language]}) + model.test()
    assert len(verdicts.verdicts) > 24
    assert [each.detail for each in verdicts.verdicts if not each.passed] == []


def test_a_form_that_no_sentence_has_is_impossible_and_not_unknown():
    assert bundled("german-core").surprisal("er hat gewollt")["status"][-1] == "impossible"


def test_the_six_orders_of_example_4_are_in_the_ratio_of_table_3():
    s, i, o = "der Produzent", "dem Direktor", "den Schauspieler"
    orders = [(s, i, o), (s, o, i), (i, s, o), (i, o, s), (o, s, i), (o, i, s)]
    found = probabilities(
        bundled("german-core"), [f"ich glaube dass {' '.join(each)} vorschlägt" for each in orders]
    )
    ratio = [round(each / sum(found), 4) for each in found]
    assert ratio == [0.2727, 0.2727, 0.1818, 0.0779, 0.1169, 0.0779]


@pytest.mark.parametrize(
    ("language", "start", "link", "end", "wrong_end"),
    [
        ("german-core", "wem denkst du", "dass er glaubt", "dass er hilft", "dass er anruft"),
        ("english-core", "which cars do you", "try to", "think buy it", "think buys it"),
    ],
)
def test_extraction_has_no_bound_and_keeps_case_and_agreement(
    language, start, link, end, wrong_end
):
    sentences = [" ".join([start, *[link] * 12, each]) for each in (end, wrong_end)]
    right, wrong = probabilities(bundled(language), sentences)
    assert right > 0 == wrong
    assert bundled(language).best_mobile(sentences[0]).text.count("CMP") > 12
