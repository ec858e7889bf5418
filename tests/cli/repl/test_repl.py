"""The REPL's commands, run as a script."""

import os
import re
import subprocess
import sys

import pytest

import pgdsl
from pgdsl.cli.repl import comprehension
from pgdsl.cli.repl.completion import complete
from pgdsl.cli.repl.dispatch import COMMANDS, take_line
from pgdsl.cli.repl.session import Session
from pgdsl.language.modules.locating import find_grammar

OWLS = """S -> NP 'roept' [1]
NP -> 'Kees' [0.75] | NP 'en' NP [0.25]
"""
GARDEN_PATH = "Piet kuste Marie en haar zusje lachte"
CLAUSE = "glauben(SUBJ: ich, CMP: kaufen(SUBJ: Vater(DET: der), DOBJ: Wagen(DET: der)))"


@pytest.fixture
def owls(tmp_path):
    (tmp_path / "owls.pg").write_text(OWLS)
    return tmp_path / "owls.pg"


@pytest.fixture
def answers(cli):
    """Run lines, and return what each printed, with its spaces squeezed."""

    def run(grammar, *lines):
        done = cli("repl", grammar, stdin="\n".join(lines))
        assert done.status == 0, done.err
        parts = re.split(r"^> .*\n", done.out, flags=re.MULTILINE)[1:]
        return ["\n".join(" ".join(line.split()) for line in p.splitlines()) for p in parts]

    return run


def opened(path):
    session = Session(path)
    session.attempt(session.bench.grammar.reload)
    return session


def test_a_sentence_gets_the_surprisals_of_run(answers):
    shown = re.findall(r"\d+\.\d{4}", answers("coordination", GARDEN_PATH)[0])
    expected = pgdsl.load("coordination").surprisal(GARDEN_PATH, eos=True)["surprisal"]

    assert list(map(float, shown)) == pytest.approx(expected, abs=5e-5)


def test_operations_go_forwards_and_back(answers, owls):
    _, predict, scan, complete, back, start = answers(
        owls, "Kees en Kees roept", ":step", ":s", ":step", ":back", ":back 9"
    )

    assert "0.3333 0.25 0 NP -> . NP 'en' NP" in predict
    assert "1 0.75 0 NP -> 'Kees' ." in scan
    assert "0.25 0.1875 0 NP -> NP . 'en' NP" in complete
    assert back == scan
    assert start == "• Kees en Kees roept"


def test_words_go_forwards_and_back_and_stop_at_the_end(answers, owls):
    _, first, second, again, last, beyond = answers(
        owls, "Kees en Kees roept", ":next", ":next", ":prev", ":next 99", ":next"
    )

    assert "75.0% S -> NP . 'roept'" in first
    assert "next 'roept' 0.75, 'en' 0.25" in first
    assert "2.000 bits" in second
    assert again == first
    assert "sentence probability 0.1406" in last
    assert beyond == "this is the end"


def test_stepping_stops_where_the_sentence_dies(answers, owls):
    table, dead, beyond = answers(owls, "Kees Kees roept", ":next 3", ":next")

    assert 'could have come there: "roept" (0.75), "en" (0.25)' in table
    assert "word 2, 'Kees': impossible" in dead
    assert beyond == "this is the end"


def test_analyses_filters_and_limits(answers):
    *_, analyses, _, _, chart = answers(
        "coordination", GARDEN_PATH, ":next 5", ":analyses", ":only Name", ":top 1", ":chart"
    )

    assert "analysis 2" in analyses
    assert "Noun …" in analyses
    assert re.findall(r"\w+ -> .*", chart) == ["NP -> . Name"]


def test_a_beam_shows_its_cost_and_what_it_dropped(answers):
    _, narrow, _, dropped, exact = answers(
        "coordination", GARDEN_PATH, ":beam 2", ":next 3", ":dropped", ":beam off"
    )

    assert "lachte 6.5500 Inf NA" in narrow
    assert "(dropped)" in dropped
    assert "lachte Inf 6.5500 NA" in exact


def test_a_weight_is_changed_and_taken_back(answers, owls):
    _, changed, step, rules, undone = answers(
        owls, "Kees en", ":set NP -> NP 'en' NP [0.5]", ":next 2", ":rules NP", ":undo"
    )

    assert "en 2.0000 1.0000 -1.0000" in changed
    assert "1.000 bits" in step
    assert "NP -> 'Kees' [0.5]" in rules
    assert "en 1.0000 2.0000 1.0000" in undone
    assert owls.read_text() == OWLS


def test_constituents_arrive_and_are_taken_back(answers):
    _, early, waiting, rest, back, changed, why = answers(
        "german-core",
        *(CLAUSE, ":arrive Wagen", ":arrive .SUBJ, .HD", ":next 9", ":prev 2"),
        *(":set SUBJ[full] before DOBJ[full] [0.9]", ":why-not ich dass glaube der Vater"),
    )

    assert re.search(r"cursor glauben at F1, with .*CMP.DOBJ in its queue", early)
    assert "waiting CMP.SUBJ\nto come CMP.HD, CMP.SUBJ\nsaid ich glaube dass den Wagen …" in waiting
    assert rest.endswith("said ich glaube dass den Wagen der Vater kauft")
    assert waiting.endswith(back)
    assert "0.7000 0.9000 0.2000" in changed
    assert "is missing" in why


def test_steps_lead_to_the_sentence_that_is_asked_for(answers):
    sentence = "ich glaube dass den Wagen der Vater kauft"
    _, _, one, _, again, rest = answers(
        "german-core", CLAUSE, f":speak {sentence}", ":step", ":step 5", ":back 5", ":step 99"
    )

    assert one == "arrive SUBJ (ich)"
    assert again == f"{one}\nsaid …"
    assert rest.endswith(f"said {sentence}")


def test_no_error_ends_a_script_or_changes_anything(cli, owls):
    mistakes = [":nonsense", ":next 0", ":arrive X", ":set NP -> 'Kees' [2.5]", ":beam wide"]
    mistakes += [":only Nope", ":draw slots", ":undo", ":top", ":chart now", ":", ":d"]
    script = "\r\n".join(["\ufeff# a comment", "Kees en", *mistakes, "", ":next 2", ":quit", ":x"])
    done = cli("repl", owls, stdin=script)

    assert done.status == 1
    assert done.err.count("error:") == len(mistakes)
    assert "a bug" not in done.err
    assert "2.000 bits" in done.out


@pytest.mark.parametrize(
    ("fault", "message"), [(KeyboardInterrupt, "interrupted"), (KeyError, "bug")]
)
def test_neither_ctrl_c_nor_a_bug_ends_it(cli, owls, monkeypatch, fault, message):
    def fail(*_):
        raise fault

    monkeypatch.setattr(comprehension, "show_operation", fail)
    done = cli("repl", owls, stdin="Kees en\n:step\n:next 2")

    assert message in done.err
    assert "2.000 bits" in done.out


def test_a_saved_module_is_read_again_and_a_broken_one_gives_no_old_numbers(owls, capsys):
    main = owls.with_name("main.pg")
    main.write_text("use owls\n")
    session = opened(main)

    def after_saving(text, line):
        owls.write_text(text)
        capsys.readouterr()
        take_line(session, line)
        out, err = capsys.readouterr()
        return " ".join((out + err).split())

    after_saving(OWLS, "Kees en")
    after_saving(OWLS, ":set S -> NP 'roept' [2]")
    broken = after_saving(OWLS.replace("NP 'en'", "Np 'en'"), ":next 2")
    mended = after_saving(
        OWLS.replace("0.75", "7").replace("0.25", "1").replace("roept", "z"), ":n 2"
    )

    assert "did you mean NP?" in broken
    assert "bits" not in broken
    assert "dropped the change S -> NP 'roept' [2]" in mended
    assert "en 2.0000 3.0000 1.0000" in mended
    assert "3.000 bits" in mended


def test_a_script_is_answered_in_utf_8_whatever_the_locale(owls):
    command = [sys.executable, "-m", "pgdsl", "repl", owls]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        command, input=":rules Bär".encode(), capture_output=True, env=environment
    )

    assert done.stdout.decode().strip() == "> :rules Bär"


def test_help_fits_80_columns_and_has_every_command(answers):
    listing, one = answers("coordination", "help", ":help set")

    assert all(f":{name}" in listing for name in COMMANDS)
    width = max(len(each.usage) for each in COMMANDS.values())
    assert max(width + 2 + len(each.description[0]) for each in COMMANDS.values()) <= 80
    assert "NP -> Det N [0.3]" in one


@pytest.fixture(scope="module")
def benches():
    sessions = {name: opened(find_grammar(name)) for name in ("german-core", "coordination")}
    sessions["german-core"].bench.speak(CLAUSE)
    return {name: session.bench for name, session in sessions.items()}


@pytest.mark.parametrize(
    ("grammar", "line", "offer", "kind"),
    [
        ("coordination", "Piet ku", "kuste", "word"),
        ("coordination", ":only Tr", "Transitive", "category"),
        ("coordination", ":set NP -> De", "Determiner", "category"),
        ("coordination", ":set Name -> 'Pi", "Piet", "word"),
        ("coordination", ":beam 4 f", "forward", "ranking"),
        ("german-core", "exa", "example-4", "mobile"),
        ("german-core", "kaufen(SU", "SUBJ: ", "function"),
        ("german-core", "kaufen(SUBJ: Va", "Vater", "lemma"),
        ("german-core", "kaufen[pa", "past", "tense"),
        ("german-core", ":why-not ich vorschl", "vorschlägt", "word"),
        ("german-core", ":arrive CMP.DO", "CMP.DOBJ", "constituent"),
        ("german-core", ":set send ex", "extraposed", "send line"),
        ("german-core", ":draw fr", "frame", "drawing"),
        ("german-core", ":draw frame tra", "transitive", "frame"),
    ],
)
def test_completion_knows_what_fits(benches, grammar, line, offer, kind):
    begun, offers = complete(benches[grammar], line)

    assert offers[offer] == kind
    assert line.endswith(begun)
    assert all(each.startswith(begun) for each in offers)
