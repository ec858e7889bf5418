"""Mobiles from parses: the best ones, the partial ones, and those with rules in them."""

import pytest

import pgdsl
from tests.pcfg.from_frames.test_agreement import probabilities
from tests.pcfg.from_frames.test_constructs import model_with
from tests.pcfg.from_frames.test_meaning import SMALL

FREE = (
    SMALL.replace("SUBJ < HD < DOBJ", "(SUBJ or DOBJ) < HD")
    + """
word it, that: name [sg]
arrival { SUBJ before DOBJ [0.8] }
"""
)
CROSS_SERIAL = """
%start S
feature form = finite | infinitive
root [finite]
template verb: S { HD anchor v; SUBJ NP when finite }
frame plain: verb
frame causing: verb { DOBJ NP; CMP S [infinitive] }
frame name: NP { HD anchor n }
topology S = M1 M2 M3 | B1
linearizer S {
  M1 -> M2  place own SUBJ
  M2 -> M3  place downward(DOBJ*)
  M3 -> B1  place own HD
  B1 -> end place CMP
  send red: CMP to B1 sharing M1..M2
}
word swim: plain
word see, help, let, hear, make, teach, feel: causing
word A, B, C, D, E, F, G, H: name
limit 8 verbs
"""


def test_mobiles_come_with_their_probabilities_given_the_sentence():
    found = pgdsl.Model.from_text(FREE).best_mobiles("it that sees", 5)
    assert [(each.text, each.probability) for each in found] == [
        ("see(SUBJ: it, DOBJ: that)", pytest.approx(0.8)),
        ("see(SUBJ: that, DOBJ: it)", pytest.approx(0.2)),
    ]


def test_a_cross_serial_cluster_of_eight_verbs_is_linked_in_order():
    sentence = "A B C D E F G H see help let hear make teach feel swim"
    [best] = pgdsl.Model.from_text(CROSS_SERIAL).best_mobiles(sentence, 3)
    assert best.text.startswith("see(SUBJ: A, DOBJ: B, CMP: help(DOBJ: C, CMP: let(DOBJ: D,")
    assert best.probability == pytest.approx(1)


def test_hand_written_rules_are_part_of_a_mobile():
    model = pgdsl.Model.from_text(
        SMALL.replace("%start S", "%start Text")
        + """
        Text -> S [0.5] | 'oh' S [0.5]
        frame says: alone { DOBJ Quote }
        word say: says { 'says' [sg] }
        Quote -> 'no' NP [1] | 'no' 'him' [3]
        """
    )
    found = model.best_mobiles("oh he says no him", 5)
    assert [(each.text, each.probability) for each in found] == [
        ("Text(WORD: oh, S: say(SUBJ: he, DOBJ: Quote(WORD: no, WORD: him)))", pytest.approx(0.75)),
        ("Text(WORD: oh, S: say(SUBJ: he, DOBJ: Quote(WORD: no, NP: he)))", pytest.approx(0.25)),
    ]
    with pytest.raises(pgdsl.InputError, match="no slot table"):
        _ = found[0].slots


def test_a_partial_mobile_has_the_share_of_all_sentences_that_go_on_from_it():
    model = pgdsl.Model.from_text(FREE)
    endings = ["runs", *(f"{name} sees" for name in ("he", "him", "it", "that"))]
    weights = dict(zip(endings, probabilities(model, [f"it {e}" for e in endings]), strict=True))
    as_object = weights["he sees"] + 0.2 * (weights["it sees"] + weights["that sees"])
    share = as_object / sum(weights.values())
    assert model.trace("it that sees")[0].partial_mobiles() == [
        ("…(SUBJ: it)", pytest.approx(1 - share)),
        ("…(DOBJ: it)", pytest.approx(share)),
    ]


def test_no_generated_name_reaches_a_trace_or_a_tree():
    model, sentence = model_with(""), "who I say he sees in the park with me"
    steps = list(model.trace(sentence))
    shown = [line for step in steps for line in step.lines(None)]
    shown += [str(record) for step in steps for record in step.records(None, None)]
    shown += [str(model.parses(sentence, annotated=each)[0].tree) for each in (False, True)]
    assert not [line for line in shown if "@" in line or "]." in line]
    assert any("F:NP-DOBJ[+WH]" in line for line in shown)
    assert steps[0].states("predict", only="DOBJ").total < steps[0].states("predict").total


def test_a_tree_has_the_function_of_each_phrase_and_its_head():
    tree = model_with("").parses("the dog sees me")[0].tree
    assert str(tree) == "(S (NP-SUBJ (det-DET the) (n-HD dog)) (v-HD sees) (pro-DOBJ me))"


def test_a_mobile_states_enough_to_generate_its_sentence():
    # The perfect leaves the aspect open, so it departs from no default even under [ongoing].
    model = pgdsl.Model.from_text("""
    %start S
    feature aspect = simple | ongoing, default simple
    feature form = participle | gerund
    frame perfect: S { HD anchor v; CMP VP [participle] }
    frame progressive: S [ongoing] { HD anchor v; CMP VP [gerund] }
    frame verb: VP { HD anchor v; agree VP, HD: form }
    linearizer S { place HD < CMP }
    word is: perfect, progressive
    word go: verb { 'gone' [participle]; 'going' [gerund] }""")
    for sentence in "is gone", "is going":
        assert model.generate(model.best_mobile(sentence).text) == sentence
