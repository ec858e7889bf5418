"""What a word line means: its guessed forms, its place among other lines, and its features."""

import attrs
import pytest

from pgdsl.frames.compiled import compile_production
from pgdsl.grammar.diagnostics import GrammarError
from pgdsl.language.loading import load_stored, read_grammar


def compiled(*lines):
    return compile_production(read_grammar("\n".join(lines)).grammar)


def forms_with(production, lemma, value):
    [bit] = (bit for bit, name in production.space.values.items() if name == value)
    return {
        form
        for lexeme in production.lexicon.lexemes(lemma)
        for form, cell in zip(lexeme.forms, lexeme.word_class.cells, strict=True)
        if cell.features & bit
    }


GUESSED = {
    ("dutch-core", "intransitive", "participle"): """
        beven gebeefd  verven geverfd  bellen gebeld  bezigen gebezigd  beloven beloofd
        creëren gecreëerd  blokkeren geblokkeerd  hameren gehamerd  uiten geuit  omhelzen omhelsd
        voorspellen voorspeld  evalueren geëvalueerd  ontmoeten(_,_) ontmoet""",
    ("dutch-core", "noun [common]", "pl"): """
        regio regio's  video video's  aria aria's  cd cd's  theorie theorieën  familie families
        politicus politici  balkon balkons  fotograaf fotografen  rivier rivieren""",
    ("dutch-core", "adjective", "pl"): "officieel officiële  half halve  Europees Europese",
    ("german-core", "intransitive", "participle"): """
        feiern gefeiert  beben gebebt  erschweren erschwert  beten gebetet  offenbaren offenbart
        studieren studiert  schmieren geschmiert  umarmen umarmt""",
    ("german-core", "noun [neut]", "pl"): "Video Videos  WC WCs",
    (
        "english-core",
        "intransitive",
        "participle",
    ): "rebel rebelled  deter deterred  unwrap unwrapped",
    ("english-core", "noun", "pl"): "epoch epochs  oligarch oligarchs  arch arches",
}


@pytest.mark.parametrize(("language", "classes", "value"), GUESSED)
def test_forms_that_spelling_decides_are_right(language, classes, value):
    words = GUESSED[language, classes, value].split()
    production = compiled(f"use {language}", f"word {', '.join(words[::2])}: {classes}")

    for word, form in zip(words[::2], words[1::2], strict=True):
        assert min(forms_with(production, word.partition("(")[0], value), key=len) == form


@pytest.mark.parametrize(
    ("language", "line", "wanted"),
    [
        ("dutch-core", "album: noun [neuter]", "plural"),
        ("dutch-core", "dossier: noun [neuter]", "plural"),
        ("dutch-core", "team: noun [neuter]", "plural"),
        ("dutch-core", "omzetten: transitive", "particle"),
        ("german-core", "Virus: noun [neut]", "plural"),
        ("german-core", "Satellit: noun [masc]", "plural"),
        ("german-core", "durchsetzen: transitive", "particle"),
        ("english-core", "SUV: noun", "onset"),
        ("english-core", "NATO: adjective", "onset"),
        ("english-core", "volcano: noun", "plural"),
        ("english-core", "stride: intransitive", "participle"),
    ],
)
def test_a_form_that_spelling_cannot_decide_is_asked_for(language, line, wanted):
    with pytest.raises(GrammarError) as raised:
        compiled(f"use {language}", f"word {line}")
    assert [each.title.split()[-1] for each in raised.value.diagnostics] == [wanted]


def test_an_abbreviation_takes_the_article_of_its_first_letter():
    vowels, consonants = ["MRI", "FBI", "X-ray", "SMS", "EEG"], ["UFO", "CD", "one-liner", "PhD"]
    production = compiled("use english-core", f"word {', '.join(vowels + consonants)}: noun")
    assert [w for w in vowels + consonants if w in forms_with(production, w, "vowel")] == vowels


ANIMACY = "feature animacy = animate | inanimate"


@pytest.mark.parametrize(
    ("lines", "lemma", "value", "forms"),
    [
        (["word Roman: noun [masc]", "word Roman: noun [masc, inanimate]"], "Roman", "animate", ()),
        (["word Auto: noun [fem]"], "Auto", "neut", ()),
        (["word lachen: intransitive [sein]"], "lachen", "haben", ()),
        (["word Frau (Fräuen): noun [fem, animate]"], "Frau", "pl", ["Fräuen"]),
    ],
)  # fmt: skip
def test_a_later_line_for_a_word_wins(lines, lemma, value, forms):
    assert forms_with(compiled("use german-core", ANIMACY, *lines), lemma, value) == set(forms)


def test_lines_of_one_file_whose_features_conflict_are_homonyms():
    production = compiled("use german-core", "word Kiefer: noun [masc]", "word Kiefer: noun [fem]")
    assert len(production.lexicon.lexemes("Kiefer")) == 2


def test_a_line_with_another_frame_adds_to_a_word():
    production = compiled("use german-core", "word lachen: that-verb")
    assert set(production.lexicon.frames_of("lachen")) == {"intransitive", "that-verb"}


@pytest.mark.parametrize(
    ("language", "declaration", "lemmas"),
    [
        ("german-core", "feature case = nom | dat | acc | new", ["Auto", "Frau", "alt", "er"]),
        ("english-core", "feature case = nom | dat | acc | oblique | new", ["he", "who"]),
        ("english-core", "feature person = first | second | third | new", ["buy"]),
        ("dutch-core", "feature gender = common | neuter | new", ["de", "oud"]),
    ],
)
def test_a_new_value_does_not_reach_the_forms_of_earlier_paradigms(language, declaration, lemmas):
    production = compiled(f"use {language}", declaration)
    assert [forms_with(production, lemma, "new") for lemma in lemmas] == [set()] * len(lemmas)


def test_a_new_value_reaches_the_forms_that_are_written_for_it_and_words_that_do_not_inflect():
    production = compiled(
        "use english-core",
        "feature case = nom | dat | acc | oblique | new",
        "word thou: personal-pronoun { 'thou' [nom]; 'thee' [not nom] }",
    )
    assert forms_with(production, "thou", "new") == {"thee"}
    assert forms_with(production, "the", "new") == {"the"}


def test_a_new_declaration_keeps_the_values_that_earlier_modules_name():
    production = compiled("use english-core", "feature case = nom | dat | acc")
    assert forms_with(production, "who", "oblique") == {"whom"}


def test_a_file_that_the_first_release_compiled_keeps_both_lines_and_its_open_forms():
    lines = "feature case = nom | dat | acc | new", "word Auto: noun [fem]"
    sources = read_grammar("\n".join(["use german-core", *lines])).sources
    stored = load_stored([attrs.evolve(source, edition=1) for source in sources])

    production = compile_production(stored.grammar)

    assert len(production.lexicon.lexemes("Auto")) == 2
    assert "Auto" in forms_with(production, "Auto", "new")
