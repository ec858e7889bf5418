import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pgdsl import InputError, Model
from tests.oracles.replay import replay
from tests.strategies.mobiles import VERBS, mobiles, toy_grammars

KAUFEN = "kaufen(SUBJ: er, DOBJ: Wagen(DET: der))"
bundled = st.sampled_from(list(VERBS)).flatmap(lambda name: st.tuples(st.just(name), mobiles(name)))


def replayed(model, lines):
    automata = model.analyser.compiled.automata.values()
    return replay(map(json.loads, lines), lambda s: next(a.slots for a in automata if s in a.slots))


def check_replay(model, mobile, seed):
    try:
        sentence = model.orders(mobile).sample(seed=seed)[0]
    except InputError:
        assume(False)

    assert replayed(model, model.trace_production(mobile, sentence).written("jsonl")) == sentence


@given(bundled, st.integers(0, 99))
def test_replaying_a_trace_gives_its_sentence(models, case, seed):
    check_replay(models[case[0]], case[1], seed)


@given(toy_grammars(), st.integers(0, 99))
def test_replaying_gives_the_sentence_under_arbitrary_arcs(case, seed):
    check_replay(Model.from_text(case[0]), case[1], seed)


def test_constituents_arrive_in_the_order_that_is_given(german):
    trace = german.trace_production("example-4", arrival="DOBJ, .HD, CMP.SUBJ, .SUBJ")

    arrivals = [event.constituents[0] for event in trace.events if event.action == "arrive"]
    named = ["CMP.DOBJ", "HD", "CMP.SUBJ", "SUBJ"]
    assert [address for address in arrivals if address in named] == named


def test_the_text_shows_waits_and_promotions_and_only_speaks_phrases(cli):
    mobile = "haben(SUBJ: er, CMP: kaufen(DOBJ: Wagen(DET: der)))"
    brief = cli("generate", "german-core", mobile, "--trace").out
    full = cli("generate", "german-core", mobile, "--trace-format", "full").out

    lines = [" ".join(line.split()) for line in brief.splitlines()]
    assert "wait for SUBJ" in lines
    assert lines[lines.index("promote CMP.DOBJ (Wagen)") + 1] == "say den Wagen"
    assert "CMP.DOBJ.DET" not in brief
    assert "CMP.DOBJ.DET" in full


def test_json_lines_go_to_a_file_of_that_name(cli, german, tmp_path):
    path = tmp_path / "trace.jsonl"
    sentence = "ich glaube dass dem Direktor der Produzent den Schauspieler vorschlägt"

    assert (
        cli("generate", "german-core", "example-4", "--trace", "--score", sentence, "-o", path)[0]
        == 0
    )
    assert replayed(german, path.read_text("utf-8").splitlines()) == sentence


@pytest.mark.parametrize("more", [["--all"], ["-o", "trace.xlsx"], ["--why-not", "er"]])
def test_a_trace_goes_with_no_table(cli, more):
    assert cli("generate", "german-core", KAUFEN, "--trace", *more).status == 2
