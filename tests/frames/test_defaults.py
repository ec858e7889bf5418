"""A module's default words and weights, and what is left of them beside a user's own lines."""

from pathlib import Path

import pytest

import pgdsl
from pgdsl import GrammarError

COUNTED = """%defaults
word Kiefer: noun, mass-noun [masc]
word Kiefer: adjective
word an+kommen (kommt, kam, gekommen): intransitive [sein]
word kaufen (kauft, kief, gekaufen): transitive, ditransitive
weights {
  word Kiefer in noun [8]
  word Kiefer in mass-noun [2]
  branch MOD in transitive [0.1]
  branch DET in noun [0.9]
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("counted.pg").write_text(COUNTED)


def frames_with(lines=""):
    return pgdsl.Model.from_text(f'use german-core\nuse "counted.pg"\n{lines}').analyser.compiled


def test_an_own_line_replaces_the_defaults_of_its_word_class_and_keeps_their_weight():
    before = frames_with().lexicon.lexemes("Kiefer")[0]

    frames = frames_with("word Kiefer (Kiefern): noun [fem]")

    assert frames.lexicon.frames_of("Kiefer") == ["adjective", "noun"]
    noun = frames.lexicon.lexemes("Kiefer")[1]
    assert "fem" in frames.space.settled(noun.word_class.cells[0].features)
    assert noun.share == before.share == 8 / 15
    assert not frames.warnings


def test_an_own_line_wins_however_it_divides_the_lemma():
    lexemes = frames_with("word ankommen (_, _, _): intransitive [haben]").lexicon.lexemes(
        "ankommen"
    )

    assert [each.particle for each in lexemes] == [None]


def test_a_default_adds_frames_to_a_word_but_replaces_none():
    transitive, ditransitive = frames_with().lexicon.lexemes("kaufen")

    assert "kaufte" in transitive.forms
    assert "kief" in ditransitive.forms


@pytest.mark.parametrize(
    ("lines", "chance"), [("", 0.1), ("weights { branch MOD in clause [0.3] }", 0.3)]
)
def test_an_own_weight_wins_over_a_default_for_a_narrower_scope(lines, chance):
    variant = frames_with(lines).frames["transitive"].variants[0]

    assert variant.phrase_segments["MOD"].again == chance


def test_a_default_for_what_the_user_took_away_is_dropped_in_silence():
    assert not frames_with("frame noun: nominal { DET DP }").warnings


def test_a_fitted_weight_about_nothing_is_a_warning_and_a_written_one_an_error():
    Path("fitted.pg").write_text("%override\nweights { send gone [2]; frame transitive [3] }")

    frames = frames_with('use "fitted.pg"')

    assert [each.title for each in frames.warnings] == ["1 weight is about nothing, and left out"]
    assert frames.frames["transitive"].share == 3 * frames.frames["intransitive"].share
    with pytest.raises(GrammarError, match="no send line called gone"):
        frames_with("weights { send gone [2] }")


def test_a_value_that_two_modules_declare_means_each_ones_own_feature():
    model = pgdsl.Model.from_text("""use german
        feature distance = near | far
        word hier: adverb [near]
        word dort: adverb [far]
    """)
    space = model.analyser.compiled.space

    [here] = model.analyser.lexemes("hier")

    assert space.names_of(space.narrowed(here.word_class.cells[0].features)) == ["distance"]
    assert model.generate("lachen(SUBJ: er, MOD: dort)") == "er lacht dort"


@pytest.mark.parametrize("uses", ['use "counted.pg"\nuse mine', 'use mine\nuse "counted.pg"'])
@pytest.mark.parametrize(
    ("word", "branch"),
    [("Frau", "MOD"), ("Frau in noun", "MOD in transitive"), ("Frau", "MOD in clause")],
)
def test_an_own_weight_wins_over_a_default_whichever_is_used_first(uses, word, branch):
    Path("counted.pg").write_text(
        "%defaults\nweights { word Frau in noun [2]; branch MOD in transitive [0.1] }"
    )
    Path("mine.pg").write_text(
        f"use german-core\nweights {{ word {word} [50]; branch {branch} [0.3] }}"
    )

    frames = pgdsl.Model.from_text(f"use german-core\n{uses}").analyser.compiled

    assert frames.lexicon.lexemes("Frau")[0].share == 50 / 56
    assert frames.frames["transitive"].variants[0].phrase_segments["MOD"].again == 0.3


@pytest.mark.parametrize("scope", ["", "in transitive"])
def test_a_weight_for_a_lemma_with_its_plus_is_refused_and_never_ignored(scope):
    with pytest.raises(GrammarError, match="did you mean anrufen"):
        frames_with(f"weights {{ word an+rufen {scope} [9] }}")


@pytest.mark.parametrize(
    "lines",
    [
        "",
        "weights { branch MOD in clause [0.3] }",
        "word Frau, Kiefer: noun [neut]",
        "word Wagen: noun [neut]\nword haben (hat, hatte, gehabt): transitive",
        "frame noun: nominal { DET DP }",
    ],
)
def test_a_grammar_of_modules_is_the_same_when_written_as_one_file(lines):
    def contents(model):
        frames = model.analyser.compiled
        words = [(w.lemma, w.word_class.cells, w.forms, w.share) for w in frames.lexicon]
        return sorted(words), frames.weights.written

    model = pgdsl.Model.from_text(f'use german-core\nuse "counted.pg"\n{lines}')

    pgdsl.write_grammar(model.grammar, "flat.pg")

    assert contents(pgdsl.load("flat.pg")) == contents(model)
    assert contents(pgdsl.Model.from_grammar(model.grammar)) == contents(model)
