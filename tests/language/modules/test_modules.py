import json
import shutil
import subprocess
import sys

import attrs
import pytest

from pgdsl.errors import InputError
from pgdsl.grammar.diagnostics import GrammarError
from pgdsl.grammar.settings import LetterCase
from pgdsl.io.files import write_text
from pgdsl.language.format.printer import print_grammar, print_rule, write_grammar
from pgdsl.language.loading import load_grammar, load_stored, read_grammar
from pgdsl.language.modules import locating
from pgdsl.language.modules.definitions import gather
from pgdsl.language.modules.sources import SourceFile, are_current

OWLS = "%start S\n%case lower\nS -> N 'roept'\nN -> { uil [3] mus [1] }\nN -> 'de' N [1]"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file among the user's own, or in a ``stdlib`` or ``grammars`` made for the test."""
    monkeypatch.setattr(locating, "STDLIB", tmp_path / "stdlib")
    monkeypatch.setattr(locating, "GRAMMARS", tmp_path / "grammars")

    def write(name, text):
        path = tmp_path / name if "/" in name else tmp_path / "own" / name
        path.parent.mkdir(exist_ok=True, parents=True)
        write_text(path, text, in_place=True)
        return path

    return write


def rules_in(path):
    grammar = load_grammar(path).grammar
    definitions = gather(grammar.rules, grammar.word_lists).values()
    return sorted(print_rule(rule) for each in definitions for rule in each.alternatives())


@pytest.mark.parametrize("name", ["mine.pg", "owls.pg"])
def test_adding_words_to_a_bundled_grammar(write, name):
    write("grammars/owls.pg.xz", OWLS)
    path = write(name, "use owls\nN -> { mees [2] }")
    loaded = load_grammar(path)
    assert (loaded.grammar.start, loaded.warnings) == ("S", ())
    assert loaded.grammar.settings.letter_case == LetterCase.LOWER
    assert {"N -> 'mees' [2]", "N -> 'uil' [3]"} < set(rules_in(path))


def test_own_settings_win(write):
    write("owls.pg", OWLS)
    loaded = load_grammar(write("g.pg", "use owls\n%start N\n%case keep"))
    assert (loaded.grammar.start, loaded.grammar.settings.letter_case) == ("N", LetterCase.KEEP)
    assert loaded.warnings == ()


def test_an_undeclared_start_is_taken_from_the_file_that_has_the_sentence(write):
    write("toy.cfg", "S -> N 'roept'\nN -> 'uil'")
    assert load_grammar(write("a.pg", "use 'toy.cfg'\nN -> 'mus'")).grammar.start == "S"
    assert load_grammar(write("b.pg", "use toy\nText -> S S")).grammar.start == "Text"


def test_a_module_used_twice_counts_once(write):
    write("stdlib/nouns.pg", "N -> 'uil' [1]")
    write("own/parts/a.pg", "use std.nouns\nA -> N")
    path = write("g.pg", "use parts.a\nuse nouns\nS -> A N")
    assert rules_in(path) == ["A -> N", "N -> 'uil' [1]", "S -> A N"]


def test_overriding_weights_in_either_direction(write):
    weights = read_grammar("N -> 'uil' [0.5]\nN -> { mus [0.25] }\nN -> 'de' N [0.25]").grammar
    fitted = write("fitted.pg", "")
    write_grammar(weights, fitted, overriding=True)
    write("owls.pg", OWLS)
    expected = ["N -> 'de' N [0.25]", "N -> 'mus' [0.25]", "N -> 'uil' [0.5]", "S -> N 'roept'"]
    assert rules_in(write("a.pg", f"use fitted\n{OWLS}")) == expected
    assert rules_in(write("b.pg", "use fitted\nuse owls")) == expected
    assert rules_in(write("c.pg", f"use owls\n{fitted.read_text()}")) == expected


def test_the_later_of_two_overriding_modules_wins(write):
    write("first.pg", "%override\nN -> 'uil' [5] | 'mus' [6]")
    write("second.pg", "%override\nN -> 'uil' [7]")
    rules = rules_in(write("g.pg", f"use first\nuse second\n{OWLS}"))
    assert rules[:3] == ["N -> 'de' N [1]", "N -> 'mus' [6]", "N -> 'uil' [7]"]


def test_rules_and_frames_use_each_others_categories(write):
    write("verbs.pg", "%start S\nframe verb: S {\n  HD anchor v\n  SUBJ Name\n}\nword lacht: verb")
    loaded = load_grammar(write("g.pg", "%start Text\nuse verbs\nText -> S '.'\nName -> { Els }"))
    assert (loaded.warnings, loaded.grammar.performance.categories) == ((), ("S",))
    assert read_grammar(print_grammar(loaded.grammar)).grammar == loaded.grammar


def test_an_overriding_module_has_the_last_word_on_arrival_too(write):
    write("fitted.pg", "%override\narrival { SUBJ before DOBJ [0.9] }")
    path = write("g.pg", "use fitted\nS -> 'a'\narrival { SUBJ before DOBJ [0.6] }")
    statements = load_grammar(path).grammar.performance.orders.statements
    assert [statement.probability for statement in statements] == [0.9]


def test_a_mixture_keeps_its_grammars_apart(write):
    write("one.pg", "%start S\n%intermediate '@'\nS -> @S\n@S -> { uil [1] }")
    write("two.pg", "%override\nuse one\n@S -> 'uil' [2]")
    path = write("g.pg", "use one as a\nuse two as b\nS -> a.S [0.5] | b.S [0.5]")
    assert rules_in(path) == [
        *["@a.S -> 'uil' [1]", "@b.S -> 'uil' [2]", "S -> a.S [0.5]", "S -> b.S [0.5]"],
        *["a.S -> @a.S", "b.S -> @b.S"],
    ]
    grammar = load_grammar(path).grammar
    assert (grammar.start, grammar.settings.intermediate_mark) == ("S", "@")


@pytest.mark.parametrize(
    ("line", "depth", "message"),
    [("use m{0}", 40, "more than 32 deep"), ("use m{0} as a\nuse m{0} as b", 30, "500 modules")],
)
def test_limits_on_modules(write, line, depth, message):
    write(f"m{depth}.pg", "S -> 'a'")
    paths = [write(f"m{level}.pg", line.format(level + 1)) for level in range(depth)]
    with pytest.raises(GrammarError, match=message):
        load_grammar(paths[0])


def test_stored_sources_load_without_their_files(write, tmp_path):
    write("stdlib/owls.pg", OWLS)
    loaded = load_grammar(write("g.pg", "use std.owls\nuse owls as a\nS -> a.S"))
    stored = json.dumps(list(map(attrs.asdict, loaded.sources)))
    shutil.rmtree(tmp_path)
    assert load_stored([SourceFile(**file) for file in json.loads(stored)]) == loaded


@pytest.mark.parametrize("changed", ["g.pg", "stdlib/owls.pg", "owls.pg"])
def test_a_changed_or_shadowing_file_makes_sources_stale(write, changed):
    write("stdlib/owls.pg", OWLS)
    path = write("g.pg", "use owls")
    sources = load_grammar(path).sources
    assert are_current(sources)
    write(changed, f"{OWLS}\nN -> 'mees' [1]")
    assert not are_current(sources)


def test_finding_grammars(write, tmp_path, monkeypatch):
    bundled = write("grammars/owls.pg.xz", OWLS)
    monkeypatch.chdir(write("mine.pg", OWLS).parent)
    (tmp_path / "own/owls").mkdir()
    assert locating.find_grammar("owls") == locating.find_grammar("owls.pg") == bundled
    assert locating.find_grammar(write("owls.pg", OWLS).name).name == "owls.pg"
    for name, hint in [("owl", "owls"), ("mine", "mine.pg"), ("x" * 5000, "are owls")]:
        with pytest.raises(InputError) as raised:
            locating.find_grammar(name)
        assert hint in raised.value.hint


def test_checking_a_cache_does_not_import_the_parser():
    code = "import sys, pgdsl.language.modules.sources\n"
    code += "print({'lark', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_adding_a_word_to_german():
    german = load_grammar("german-core").grammar
    loaded = read_grammar("use german-core\nword Eule: noun [fem]")
    assert (loaded.grammar.start, loaded.grammar.settings, loaded.warnings) == (
        "S",
        german.settings,
        (),
    )
    *old, new = loaded.grammar.performance.entries
    assert (tuple(old), new.headwords[0].lemma) == (german.performance.entries, "Eule")
