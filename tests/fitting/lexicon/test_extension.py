"""More words for a lexicon."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgdsl
from pgdsl.fitting.lexicon.word_lists import read_word_list

GRAMMAR = """# By somebody, under some licence.

%start S
%case lower
%tokens punctuation
%annotation '^'
%unknown spelling 0
S -> D N^1 V
D -> 'the'
N^1 -> 'owl' [2] | <*> [6]
V -> 'hoots' [0.5] | <*s> [0.25] | <*> [0.25]
"""


def probabilities(grammar, *sentences):
    scores = pgdsl.Model.from_grammar(grammar).engine.score([s.split() for s in sentences])
    return [0 if score.failure else 2 ** -sum(score.surprisal) for score in scores]


@pytest.fixture(scope="module")
def model():
    return pgdsl.Model.from_text(GRAMMAR)


def test_new_words_share_their_class_by_their_counts(model):
    """The class * has the words "the" and "owl", so its prior is 3."""
    grammar = model.extend(words={"Yak": 4, "emu": 1, "owl": 9}).grammar
    found = probabilities(grammar, *(f"the {n} hoots" for n in ["owl", "yak", "emu", "wug"]))
    assert found == pytest.approx([1 / 8, 3 / 8 * 3.5 / 8, 3 / 8 * 0.5 / 8, 3 / 8 * 4 / 8], 1e-3)


def test_unknown_words_keep_their_share_beside_a_huge_count(model):
    grammar = model.extend(words={"yak": 10**18}).grammar
    assert probabilities(grammar, "the wug hoots") == pytest.approx([3 / 8 * 3.5e-18], 1e-6, 0)


@given(st.dictionaries(st.text("abs", min_size=1, max_size=3), st.integers(1, 10**6), max_size=5))
def test_known_words_keep_their_probabilities(model, counts):
    grammar = model.extend(words=counts).grammar
    assert probabilities(grammar, "the owl hoots") == pytest.approx([1 / 8], 1e-3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", "\ufeffyak 3 N\r\n\r\nHoots N\r\nsome\tD\t2\r\n"),
        ("w.csv", "Word;Count;Tag\nyak;3;N\nHoots;1;N\nsome;2;D\nice cream;1;N\n"),
        ("w.txt", "word\tcount\ttag\nyak\t3\tN\nHoots\t1\tN\nsome\t2\tD\n"),
    ],
)
def test_a_tag_limits_a_word_and_opens_a_closed_class(cli, tmp_path, name, content):
    (tmp_path / "g.pg").write_text(GRAMMAR)
    (tmp_path / name).write_text(content, "utf-8")
    outcome = cli("extend", tmp_path / "g.pg", "--words", tmp_path / name, "-o", tmp_path / "h.pg")
    assert "3 of 3" in outcome.err
    assert ("ice cream" in outcome.err) == ("ice cream" in content)
    assert (tmp_path / "h.pg").read_text().startswith("# By somebody, under some licence.")
    grammar = pgdsl.load(tmp_path / "h.pg").grammar
    found = probabilities(grammar, "some yak hoots", "the hoots hoots", "the owl yak")
    assert [value > 0 for value in found] == [True, True, False]


@pytest.mark.parametrize("column", ["count", "FREQcount", "Frequency", "freq"])
def test_counts_are_found_under_their_usual_names(tmp_path, column):
    (tmp_path / "w.csv").write_text(f"word,{column}\nyak,3\n")
    assert read_word_list(tmp_path / "w.csv") == [("yak", 3, None)]


def test_text_is_tokenised_and_rare_words_can_be_left_out(model):
    extension = model.extend(text="The yak, the Yak!\nthe emu", at_least=2)
    compiled = pgdsl.Model.from_grammar(extension.grammar).compiled
    assert set(compiled.vocabulary) == {"the", "owl", "hoots", "yak"}


def test_a_hand_written_grammar_takes_tagged_words_at_equal_shares(tmp_path):
    (tmp_path / "w.txt").write_text("c N")
    grammar = pgdsl.Model.from_text("S -> N\nN -> {a b}").extend(words=tmp_path / "w.txt").grammar
    assert math.fsum(probabilities(grammar, "c")) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("grammar", "content", "output", "message"),
    [
        (GRAMMAR, "yak NN", "h.pg", "no tag NN"),
        (GRAMMAR, "the yak hoots", "h.pg", "line 1: expected a word"),
        (GRAMMAR, "yak 1.5", "h.pg", "whole count"),
        (GRAMMAR, "yak,3\nemu,2", "h.pg", "a header like word,count"),
        (GRAMMAR, "\n", "h.pg", "lists no words"),
        (GRAMMAR, "yak", "g.pg", "would replace"),
        ("S -> 'a'", "yak", "h.pg", "with its tag"),
        (GRAMMAR + "D -> 'a' <*>", "yak", "h.pg", "a category of its own"),
    ],
)
def test_a_bad_list_is_refused(cli, tmp_path, grammar, content, output, message):
    source, words = tmp_path / "g.pg", tmp_path / "w.txt"
    source.write_text(grammar)
    words.write_text(content)
    outcome = cli("extend", source, "--words", words, "-o", tmp_path / output)
    assert outcome.status
    assert message in outcome.err
    assert source.read_text() == grammar


def test_the_credits_of_modules_are_kept(tmp_path):
    (tmp_path / "g.pg").write_text(GRAMMAR)
    (tmp_path / "w.pg").write_text("# Weights estimated by pgdsl fit weights.\n%override")
    (tmp_path / "fitted.pg").write_text("use w\nuse g")

    extension = pgdsl.load(tmp_path / "fitted.pg").extend(words=["yak"])

    assert extension.header == "By somebody, under some licence."


def test_a_word_with_a_tag_and_without_is_reported_as_one(model, tmp_path):
    (tmp_path / "words.txt").write_text("yak 2 N\n")
    extension = model.extend(words=tmp_path / "words.txt", text="the yak hoots")
    assert extension.notes == ("Extended the lexicon with 1 of 3 different words.",)
