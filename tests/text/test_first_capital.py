"""A first word with a capital, where a grammar of frames has the word with and without one."""

import math

import pytest

import pgdsl

GRAMMAR = """
%start S
frame clause: S { HD anchor v; SUBJ NP }
frame question: S { HD anchor aux; CMP NP }
frame name: NP { HD anchor n }
linearizer S { place SUBJ < HD < CMP }
word laughs: clause
word will: question
word Will, Ann: name
weights { frame question [9] }
"""


def tokens(sentence, grammar=GRAMMAR):
    return list(pgdsl.Model.from_text(grammar).surprisal(sentence, by="token")["token"])


def test_the_spelling_is_taken_that_makes_the_sentence_likelier():
    assert tokens("Will Ann") == ["will", "Ann"]
    assert tokens("Will laughs") == ["Will", "laughs"]
    assert tokens("Will") == ["will"]
    assert tokens("Will Ann", f"{GRAMMAR}word Ann: clause\nweights {{ frame clause [99] }}") == [
        "Will",
        "Ann",
    ]


def test_the_values_are_those_of_the_token():
    model = pgdsl.Model.from_text(GRAMMAR)

    assert model.parser().feed("Will") == pytest.approx(-math.log2(0.9))
    assert model.surprisal('"Will laughs"')["surprisal"][0] == pytest.approx(-math.log2(0.05))


def test_a_small_letter_a_later_word_and_case_keep_are_taken_as_written():
    assert tokens("will laughs") == ["will", "laughs"]
    assert tokens("will Will") == ["will", "Will"]
    assert tokens("Will Ann", f"%case keep\n{GRAMMAR}") == ["Will", "Ann"]


def test_a_grammar_of_rules_has_its_words_as_they_are_displayed():
    rules = "%start S\nS -> 'Will' 'laughs' [0.1]\nS -> 'will' 'Ann' [0.9]"
    assert tokens("Will Ann", rules) == ["Will", "Ann"]


def test_a_list_of_tokens_keeps_its_capital_unless_the_other_word_gets_further():
    model = pgdsl.Model.from_text(GRAMMAR)
    assert model.count_parses(["Will", "Ann"]) == model.count_parses("Will Ann") == 1
    assert model.count_parses(["will", "laughs"]) == 0
    assert model.engine.tokens(["Will"]) == ["Will"]
