"""Measures whose values depend on what kind of token it is."""

import pytest

from pgdsl import Model

OPEN_ENDED = "S -> Words '.' | '\"' Words '?' '\"' S\nWords -> 'ha' | 'ha' Words"


@pytest.mark.parametrize("text", ["ha ha.", '"ha?" ha ha.'])
def test_the_entropy_that_falls_at_a_stop_belongs_to_the_end_of_the_sentence(text):
    model = Model.from_text(OPEN_ENDED)
    rows = model.surprisal(
        text, measures="entropy,entropy_reduction", by="token", eos=True, split=False
    )
    stops = [at for at, token in enumerate(rows["token"]) if token in ".?"]
    falls = [rows["entropy"][at - 1] - rows["entropy"][at] for at in stops]

    assert min(falls) > 0
    assert [rows["entropy_reduction"][at] for at in stops] == [0] * len(stops)
    assert rows["entropy_reduction"][-1] == pytest.approx(sum(falls))


def test_spelling_surprisal_is_what_an_unknown_word_costs_beyond_its_class():
    rules = "S -> N N\nN -> 'owl' [3] | <*> [1]"
    spelt, unspelt = (
        Model.from_text(f"%unknown spelling {order}\n{rules}").surprisal(
            "owl wug", measures="spelling_surprisal"
        )
        for order in (2, 0)
    )
    assert spelt["spelling_surprisal"] == pytest.approx([0, spelt["surprisal"][1] - 2])
    assert spelt["spelling_surprisal"][1] > 0
    assert unspelt["spelling_surprisal"] == [0, 0]


QUOTING = """
%start S
%function '-'
%intermediate '@'
S -> Open-punct N-subj V-hd Words-obj Stop-punct Close-punct
Words-obj -> Open-punct N-hd Close-punct [1] | N-hd Words-obj [1]
N-subj -> 'owls'
N-hd -> 'mice'
V-hd -> 'see' [3] | '-' [1]
Stop-punct -> @Stops [3] | 'stop' [1]
@Stops -> '.' | '!'
Open-punct -> {opening}
Close-punct -> {closing}
"""


@pytest.mark.parametrize(
    ("opening", "closing", "text", "tags"),
    [
        ("'('", "')'", "(Owls see (mice).)", False),
        ("'-LRB-'", "'-RRB-'", "(Owls see (mice).)", False),
        ("'-lsb-'", "'-rsb-'", "[Owls see [mice].]", False),
        ("'``'", "\"''\"", '"Owls see "mice"."', False),
        ("'('", "')'", "Open N V Open N Close Stop Close", True),
        ("'('", "')'", "(/Open Owls/N see/V (/Open mice/N )/Close ./Stop )/Close", True),
    ],
)
def test_punctuation_is_known_in_penns_spelling_and_by_its_tag(opening, closing, text, tags):
    model = Model.from_text(QUOTING.format(opening=opening, closing=closing))
    options = {"tags": tags, "split": False}
    rows = model.surprisal(
        text, by="token", measures="dependency_length,entropy_reduction", eos=True, **options
    )
    assert rows["dependency_length"] == [0, 0, 1, 0, 1, 0, 0, 0, 0]
    assert rows["entropy_reduction"][5:8] == [0, 0, 0]
    statuses = model.surprisal(text, by="token", final_stop=False, **options)["status"]
    assert statuses == ["ok"] * 5 + ["skipped"] * 3
    assert model.surprisal(text, by="sentence", **options)["words"] == [3]


def test_the_tag_of_a_stop_within_a_sentence_reduces_entropy_as_the_stop_does():
    model = Model.from_text("""
        S -> N Rest N STOP
        Rest -> STOP | N N | N N N | N N N N
        N -> 'owls'
        STOP -> '.'
    """)
    options = {"measures": "entropy_reduction", "eos": True, "tokenized": True}
    for text, tags in ("owls . owls .", False), ("N STOP N STOP", True):
        rows = model.surprisal(text, tags=tags, **options)
        assert rows["entropy_reduction"] == pytest.approx([0, 0, 0, 0, 2])
