import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pgdsl
from pgdsl.cli.repl.dispatch import take_line
from pgdsl.cli.repl.session import Session
from pgdsl.cli.repl.workbench import watching
from pgdsl.cli.repl.workbench.speaking import Speaking
from pgdsl.io.locations import GRAMMARS
from tests.strategies.mobiles import mobiles


@pytest.fixture(scope="module")
def german():
    return pgdsl.load("german-core")


@settings(max_examples=settings().max_examples // 2)
@given(
    mobiles("german-core"),
    st.integers(0, 99),
    st.lists(st.tuples(st.booleans(), st.integers(-9, 9))),
)
def test_any_walk_to_and_fro_ends_in_the_intended_sentence(german, mobile, seed, walk):
    try:
        sentence = german.orders(mobile).sample(seed=seed)[0]
    except pgdsl.InputError:
        assume(False)
    speaking = Speaking(german, mobile, sentence)

    for by_arrival, count in walk[:6]:
        (speaking.leap if by_arrival else speaking.move)(count, full=False)
        assert sentence.startswith(" ".join(speaking.words))
    speaking.leap(99, full=False)

    assert " ".join(speaking.words) == sentence


def test_an_interrupted_reading_of_the_grammar_is_done_again(tmp_path, monkeypatch, capsys):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "yes.pg").write_text("S -> 'ja' | 'nee'")
    session = Session(tmp_path / "yes.pg")
    with monkeypatch.context() as patch:
        patch.setattr(watching, "find_cached", interrupt)
        session.attempt(session.bench.grammar.reload)
    take_line(session, "ja")

    assert "1.0000" in capsys.readouterr().out


def test_a_mobile_is_known_by_its_functions_in_any_case(capsys):
    session = Session(GRAMMARS / "german-core.pg")

    take_line(session, "lachen(subj: er)")

    assert "did you mean SUBJ?" in capsys.readouterr().err
