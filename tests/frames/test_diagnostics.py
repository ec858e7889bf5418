"""Each snapshot holds what pgdsl says about one change to a small, sound grammar."""

import click
import pytest

from pgdsl.cli.output.diagnostics import render_diagnostic
from pgdsl.frames.compiled import compile_production
from pgdsl.grammar.diagnostics import GrammarError
from pgdsl.language.loading import read_grammar

SOUND = """\
feature number = sg | pl, default sg
feature level = main | embedded
frame clause: S { HD anchor v; SUBJ NP; DOBJ? NP; CMP? S [embedded] }
frame noun: NP { HD anchor n; inflect forms }
paradigm forms(lemma) { lemma [sg]; lemma + 's' [pl] }
word see: clause
word owl: noun
topology S = F1 | M1 M2 | B1
linearizer S {
  F1 -> M1 place own SUBJ
  M1 -> M2 place own HD!
  M2 -> B1 place DOBJ
  B1 -> end place CMP
  send last: CMP to B1 sharing F1
}
"""
ARC = "M2 -> B1 place DOBJ"
MANY = range(13)

# A line to add, or some text and its replacement.
CASES = {
    "value twice": ("sg | pl,", "sg | pl | sg,"),
    "unknown default": ("default sg", "default sing"),
    "unknown value": ("[embedded]", "[embeded]"),
    "unknown feature": ("[embedded]", "[levle = embedded]"),
    "value of another feature": ("[embedded]", "[level = pl]"),
    "value of two features": "feature size = sg | big",
    "no value left": ("[embedded]", "[embedded, main]"),
    "unknown category": ("SUBJ NP", "SUBJ Np"),
    "unknown frame extended": "extend cluase { SUBJ [sg] }",
    "frame built on itself": "frame a: b\nframe b: a",
    "frames too deep": "frame f0: noun\n" + "".join(f"frame f{n + 1}: f{n}\n" for n in range(60)),
    "too many fillers": ("place DOBJ", "place DOBJ" + " or DOBJ" * 100),
    "function twice": ("DOBJ? NP;", "DOBJ? NP; DOBJ NP;"),
    "unknown function in a frame": "extend clause { agree SUJB, HD: number }",
    "shape tested in a frame": "extend clause { HD [sg] when has SUBJ[sg] }",
    "repeated word": "extend clause { DOBJ* 'it' }",
    "no anchor": ("HD anchor n;", "HD 'it';"),
    "contradictory frame": "frame odd: clause [main] { S [embedded] }",
    "too many variants": "".join(f"feature f{n} = a{n} | b{n}\n" for n in MANY)
    + f"extend noun {{ HD [sg] when {', '.join(f'a{n}' for n in MANY)} }}",
    "no linearizer": "extend noun { DET 'the' }",
    "unknown frame of a word": "word hoot: cluase",
    "word without a frame": "word hoot: forms",
    "two paradigms": "word ox: noun, forms { 'ox' [sg] }",
    "too many parts": "word ox (oxen): noun",
    "part missing": ("forms(lemma)", "forms(lemma, plural)"),
    "feature needed": ("{ lemma [sg];", "{ need level; lemma [sg];"),
    "value that is no choice": "weights { value pl [2] }",
    "no form fits": "word ox: noun [pl] { 'ox' [sg] }",
    "no place for a particle": "word look+up: clause",
    "particle in a part": "frame split: noun { DOBJ before + }\n"
    "paradigm two(lemma, past) { past }\n"
    "linearizer NP { place DOBJ < HD }\nword an+rufen (anrief): split, two",
    "unknown paradigm": ("inflect forms", "inflect form"),
    "unknown parameter": ("lemma + 's'", "lemma + s"),
    "unknown spelling": ("lemma + 's'", "with-s(lemma)"),
    "spelling of two texts": "spelling s { '$' -> 's' }\nparadigm p(lemma) { s(lemma, lemma) }",
    "paradigm includes itself": "paradigm p(lemma) { p(lemma) }",
    "paradigm called wrongly": "paradigm p(lemma) { forms(lemma, lemma) }",
    "bad expression and replacement": "spelling s { '(a' -> 'b'; 'a' -> '\\2' }",
    "slot twice": ("M1 M2 |", "M1 M2 M2 |"),
    "topology without frames": "topology PP = P1",
    "unknown slot": (ARC, "M2 -> B2 place DOBJ"),
    "unknown function in an arc": ("place DOBJ", "place DOBJ or IOBJ"),
    "unknown category in an arc": ("place DOBJ", "place DOBJ/PP"),
    "arc without states": (ARC, f"{ARC}\n  place DOBJ"),
    "arc to the left": (ARC, "M2 -> M1 place DOBJ"),
    "no first arc": ("  F1 -> M1 place own SUBJ\n", ""),
    "dead end": (ARC, "M2 -> B1a place DOBJ"),
    "unreachable state": (ARC, f"{ARC}\n  M2a -> B1"),
    "two arcs apply": (ARC, f"{ARC}\n  M2 -> B1 when main, has DOBJ"),
    "no arc applies": (ARC, "M2 -> B1 when main place DOBJ"),
    "function without a slot": (ARC, "M2 -> B1"),
    "precedence cycle": ("place DOBJ", "place (DOBJ < SUBJ) or (SUBJ < DOBJ)"),
    "too many tests": "".join(f"feature f{n} = a{n} | b{n}\n" for n in MANY)
    + f"linearizer NP {{ when {', '.join(f'no HD[a{n}]' for n in MANY)} place HD }}",
    "deadlock": ("sharing F1", "sharing F1, B1"),
    "sharing in the middle": ("sharing F1", "sharing M1"),
    "sharing with another category": ("send last: CMP to B1", "send last: DOBJ to M2"),
    "sent where no arc takes it": ("CMP to B1", "CMP to M2"),
    "send line twice": (ARC, f"{ARC}\n  send last: CMP to B1"),
    "phrase joined": (ARC, f"{ARC}\n  join HD DOBJ"),
    "unknown names in arrival": "arrival { SUJB before DOBJ[plural] [0.6] }",
    "unknown names in weights": "weights {\n  frame nuon [1]\n  word ol [1]\n"
    "  word owl in clause [1]\n"
    "  branch SUBJ [0.5]\n  branch DOBJ/PP [1]\n  send lats [1]\n"
    "  send last/M1 [1]\n  value plural [1]\n}",
    "weight with a part": "weights { frame noun/NP [1] }",
    "branch weight above 1": "weights { branch DOBJ [3] }",
    "unknown word in a mobile": "mobile m = see(SUBJ: owls)",
    "unknown value in a mobile": "mobile m = see(SUBJ: owl[plural])",
    "pair that never competes": "frame p: PP { P anchor p; OBJ NP }\n"
    "linearizer PP { place P < OBJ }\narrival { SUBJ before OBJ [0.6] }",
    "no topology": ("topology S = F1 | M1 M2 | B1\n", ""),
    "weight without brackets": "arrival { SUBJ before DOBJ 0.6 }",
    "irregular word": "paradigm p(lemma, plural = lemma) { plural; need plural for '^o' 'x' }\n"
    "word ox, fox, oxbow (_): noun, p",
    "particle not marked": "paradigm p(lemma) { lemma; need + for '^up' }\nword uphold: noun, p",
    "declared twice": "feature level = high | low",
    "mixed connectives": ("place DOBJ", "place DOBJ or SUBJ xor CMP"),
    "syntax errors": "frame a S\nword b noun\ntopology NP =",
    "bad numbers": "arrival { SUBJ before DOBJ [1.5]; SUBJ before CMP; CMP before CMP [0.5] }\n"
    "limit 0 verbs, 2 modifiers\nweights { frame noun [-1] }",
    "bad times": "arrival times { SUBJ at 1e999; DOBJ at 0 +- 0 }",
    "times beyond arithmetic": "arrival times { SUBJ at 1 +- 1e-17; DOBJ at -1e9 +- 1e200 }",
    "two order models": "arrival { SUBJ before DOBJ [0.5] }\narrival times { SUBJ at 1 }",
}


CASED = SOUND.replace("SUBJ NP; DOBJ? NP;", "SUBJ NP [nom]; DOBJ? NP;") + (
    "feature case = nom | dat | acc\nextend noun { agree NP, HD: number; NP [sg] when dat }\n"
)
IDLE = {
    "value ruled out by the branch": "arrival { SUBJ[dat] before DOBJ [0.6] }",
    "feature of another category": "arrival times { DOBJ[main] at 1 }",
    "feature that only words have": "feature animacy = animate | inanimate\n"
    "word cat: noun [animate]\narrival { [animate] before [inanimate] [0.8] }",
    "values that exclude each other": "arrival constraints { DOBJ[dat, pl] before _ [1] }",
    "function of a template alone": "template t: NP { DET NP }\nlinearizer NP { place DET < HD }\n"
    "arrival { DET before HD [0.6] }",
    "kinds of different categories": "frame p: PP { P anchor p [sg] }\n"
    "arrival { P before [pl] [0.6] }",
}


def check(text):
    return compile_production(read_grammar(text, "g.pg").grammar)


def test_the_unchanged_grammar_is_sound():
    assert set(check(SOUND).frames) == {"clause", "noun"}


@pytest.mark.parametrize("case", CASES)
def test_message(case, snapshot):
    change = CASES[case]
    with pytest.raises(GrammarError) as raised:
        check(SOUND + change if isinstance(change, str) else SOUND.replace(*change))

    messages = (click.unstyle(render_diagnostic(each)) for each in raised.value.diagnostics)
    assert "\n\n".join(messages) == snapshot


@pytest.mark.parametrize("case", IDLE)
def test_warning(case, snapshot):
    (warning,) = check(CASED + IDLE[case]).warnings
    assert click.unstyle(render_diagnostic(warning)) == snapshot


def test_statements_that_can_apply_draw_no_warning():
    text = CASED + "arrival { SUBJ[nom, pl] before DOBJ[dat] [0.6]; HD[pl] before [embedded] [1] }"
    assert not check(text).warnings


def test_a_statement_may_mean_an_anchor_that_competes():
    text = SOUND.replace("own HD!", "own HD! or DOBJ") + "feature stress = weak | strong\n"
    assert not check(text + "arrival { [weak] before DOBJ [0.8] }").warnings


def test_both_directions_pass_a_warning_on(cli, tmp_path):
    grammar = tmp_path / "g.pg"
    grammar.write_text(
        "use german-core\nlimit 1 verb, 0 modifiers\narrival { SUBJ[dat] before DOBJ [0.6] }"
    )
    for done in (cli("generate", grammar, "example-4"), cli("compile", grammar)):
        assert (done.status, done.err.count("no branch is ever SUBJ[dat]")) == (0, 1)
