"""The everyday grammars have the constructions of experiments, in both directions."""

import csv
import math
from pathlib import Path

import pytest

import pgdsl
from pgdsl.io.locations import GRAMMARS

LANGUAGES = {"de": "german", "nl": "dutch", "en": "english"}

#: For the sentences whose structure is the point, a piece of the mobile that they must have.
PIECES = {
    "de07a": "CMP: loben(AGENT: von(",
    "de08a": "werden[past](CMP: helfen(IOBJ:",
    "de14a": "POBJ: auf(",
    "de17a": "SUBJ: und(FIRST: Lehrer",
    "de19a": "REL: loben[past](",
    "nl01a": "DOBJ: en(FIRST: Marie",
    "nl02a": "en(FIRST: kussen[past](",
    "nl05a": "ontmoeten(DOBJ: die)",
    "nl10a": "CMP: prijzen(AGENT: door(",
    "nl12a": "SUBJ: Jan",
    "nl16a": "IOBJ: aan(OBJ: Marie)",
    "nl17a": "DOBJ: boek(REL:",
    "en03a": "DOBJ: zero",
    "en04a": "PTCP: race(",
    "en13a": "POSS: senator(",
    "en19a": "REL: attack[past](SUBJ: who",
    "en20a": "IOBJ: to(OBJ: who)",
}

#: *Who the lawyer gave the book to Mary* has a reading in which *the book to Mary* is a recipient.
ONLY_IMPLAUSIBLE = {"en20b"}


def cases(name, language):
    with (GRAMMARS / "data" / name).open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["language"] == language]


def bits(model, sentences):
    scores = model.engine.score([model.engine.tokens(each) for each in sentences])
    return [math.inf if each.failure else sum(each.surprisal) for each in scores]


@pytest.fixture(scope="module", params=LANGUAGES)
def grammar(request):
    path = Path(__file__).with_name(f"{LANGUAGES[request.param]}-items.pg")
    return request.param, pgdsl.load(path)


@pytest.mark.parametrize("table", ["constructions.tsv", "word-order.tsv"])
def test_just_the_grammatical_sentences_are_accepted(grammar, table):
    language, model = grammar
    rows = cases(table, language)

    costs = bits(model, [row["sentence"] for row in rows])

    verdicts = ["ok" if cost < math.inf else "bad" for cost in costs]
    wrong = [r["id"] for r, v in zip(rows, verdicts, strict=True) if r["judgement"] != v]
    assert wrong == [row["id"] for row in rows if row["id"] in ONLY_IMPLAUSIBLE]


def test_a_sentence_has_a_mobile_that_generates_it(grammar):
    language, model = grammar
    for row in cases("constructions.tsv", language):
        if row["judgement"] == "ok":
            mobile = model.best_mobile(row["sentence"]).text
            assert PIECES.get(row["id"], "") in " ".join(mobile.split())
            words = " ".join(model.engine.tokens(row["sentence"]))
            assert model.orders(mobile).probability(words) > 0


def test_an_auxiliary_keeps_its_subject_beside_an_adverbial_clause(grammar):
    language, model = grammar
    subject, verbs, clause = {
        "de": ("er", "ist gekommen", "weil sie lacht"),
        "nl": ("hij", "is gekomen", "omdat zij lacht"),
        "en": ("he", "has laughed", "because she laughs"),
    }[language]

    assert model.count_parses(f"{subject} {verbs} {clause}") > 0
    assert model.count_parses(f"{clause} {verbs}") == 0


def test_common_constructions_are_not_counted_out(grammar):
    """About one sentence in a hundred is a yes-no question, and half of complements lack *that*."""
    language, model = grammar
    usual, other, most_bits = {
        "de": ("er hat gelacht", "hat er gelacht", 9),
        "nl": ("hij heeft gelachen", "heeft hij gelachen", 9),
        "en": ("he thinks that she laughs", "he thinks she laughs", 2),
    }[language]

    usual_bits, other_bits = bits(model, [usual, other])

    assert abs(other_bits - usual_bits) < most_bits


def test_joining_two_clauses_costs_what_their_share_of_the_corpus_says(grammar):
    """Several sentences in a hundred are joined clauses, and over half of those have *and*."""
    language, model = grammar
    first, conjunction, last = {
        "de": ("er lacht", "und", "sie lacht"),
        "nl": ("hij lacht", "en", "zij lacht"),
        "en": ("he laughs", "and", "she laughs"),
    }[language]

    joined, *alone = bits(model, [f"{first} {conjunction} {last}", first, last])

    assert 3 < joined - sum(alone) < 7
