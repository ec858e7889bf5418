"""Each rule of ``fit lexicon``, on a few sentences with the slips that parsers make."""

import pytest

import pgdsl
from pgdsl.errors import InputError
from tests.fitting.corpus.test_counting import conllu

PRESENT = "VERB VVFIN Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"
PAST = "VERB VVFIN Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
PLURAL = "VERB VVFIN Number=Plur|Person=3|Tense=Pres|VerbForm=Fin"
PARTICIPLE = "VERB VVPP VerbForm=Part"
HE, IT = "er er PRON PPER _ 2 sb", "es es PRON PPER _ 2 oa"
REFLEXIVE = "sich sich PRON PRF _ 2 oa"


def verb(form, lemma, tags=PRESENT, *rest):
    return conllu(HE, f"{form} {lemma} {tags} 0 root", *rest)


def under(auxiliary, form, lemma, *rest, tags=PARTICIPLE):
    top = f"{auxiliary} AUX VAFIN VerbForm=Fin 0 root"
    return conllu(HE, top, f"{form} {lemma} {tags} 2 oc", *rest)


def subject(article, form, lemma, features):
    definite = "Ind" if article == "ein" else "Def"
    return conllu(
        f"{article} der DET ART Definite={definite} 2 nk",
        f"{form} {lemma} NOUN NN Case=Nom|{features} 3 sb",
        f"lacht lachen {PRESENT} 0 root",
    )


def bare(form):
    noun = f"{form} {form} NOUN NN Case=Nom|Gender=Masc|Number=Sing 2 sb"
    return conllu(noun, f"lacht lachen {PRESENT} 0 root")


def with_phrase(form, lemma, tags, preposition, case):
    noun = f"ihn er PRON PPER Case={case} 3 nk"
    return verb(form, lemma, tags, f"{preposition} {preposition} ADP APPR _ 2 op", noun)


MASC, FEM, MANY = "Gender=Masc|Number=Sing", "Gender=Fem|Number=Sing", "Number=Plur"
GERMAN = [
    (verb("lobt", "loben", PRESENT, IT) + verb("loben", "loben", PLURAL, IT)) * 10,
    verb("lobt", "loben") * 2,
    under("wird werden", "getadelt", "tadeln") * 9 + verb("tadeln", "tadeln", PLURAL, IT),
    (verb("beeilt", "beeilen", PRESENT, REFLEXIVE) + verb("beeilte", "beeilen", PAST, REFLEXIVE))
    * 2,
    verb("kämmt", "kämmen", PRESENT, REFLEXIVE) * 4 + verb("kämmen", "kämmen", PLURAL, IT) * 4,
    with_phrase("zweifelt", "zweifeln", PRESENT, "an", "Dat") * 4,
    with_phrase("zweifeln", "zweifeln", PLURAL, "an", "Dat"),
    verb("reisen", "reisen", PLURAL) * 3 + under("ist sein", "gereist", "reisen") * 3,
    verb("holt", "holen", PRESENT, IT, "ab ab ADP PTKVZ _ 2 svp") * 3,
    under("hat haben", "abgeholt", "abholen", "es es PRON PPER _ 3 oa") * 2,
    verb("holt", "holen", PRESENT, IT, "mit mit ADP PTKVZ _ 2 svp") * 2,
    (verb("fängt", "fangen", PRESENT, IT) + verb("fangen", "fangen", PLURAL, IT)) * 3,
    verb("fing", "fing", PAST, IT) * 3,
    under("hat haben", "gefangen", "fangen", "es es PRON PPER _ 3 oa") * 2,
    verb("frisst", "frissen", PRESENT, IT) * 3 + verb("fressen", "fressen", PLURAL, IT),
    verb("dachte", "dachen", PAST) * 3 + verb("dachten", "dachen", PAST.replace("Sing", "Plur")),
    subject("der", "Wolf", "Wolf", MASC) * 3 + subject("die", "Wölfe", "Wölfe", MANY) * 2,
    subject("der", "Sumpf", "Sumpf", MASC) * 3 + subject("die", "Sümpfe", "Sümpfe", MANY) * 2,
    verb("dankt", "danken", PRESENT, "ihm er PRON PPER _ 2 da") * 9,
    verb("danken", "danken", PLURAL, "Maria Maria PROPN NE _ 2 oa") * 5,
    subject("die", "Tische", "Tisch", MANY) + subject("der", "Tisch", "Tisch", MASC) * 30,
    bare("Tisch") * 2,
    bare("Sand") * 20 + subject("der", "Sand", "Sand", MASC) * 5,
    subject("der", "Sandwolf", "Sandwolf", MASC) * 2,
    subject("der", "Matrose", "Matrose", FEM) * 3,
    subject("der", "Kiefer", "Kiefer", MASC) * 9 + subject("die", "Kiefer", "Kiefer", FEM) * 9,
    subject("die", "Leute", "Leute", MANY) * 12,
    subject("ein", "Beamter", "Beamter", MASC) * 2 + subject("der", "Beamte", "Beamter", MASC) * 2,
    subject("die", "Beamten", "Beamter", MANY) * 3,
]


def lexicon(grammar, text, folder, **options):
    (folder / "text.conllu").write_text("".join(text), encoding="utf-8")
    fit = pgdsl.load(grammar).fit_lexicon(folder / "text.conllu", **options)
    return fit.module().splitlines()


def lines_of(lemma, lines):
    starts = f"word {lemma} ", f"word {lemma}:"
    return [line.removeprefix("word ") for line in lines if line.startswith(starts)]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    return lexicon("german", GERMAN, tmp_path_factory.mktemp("de"))


@pytest.mark.parametrize(
    ("lemma", "expected"),
    [
        pytest.param("loben", ["loben: transitive"], id="a lost object is no frame"),
        pytest.param("tadeln", ["tadeln: transitive"], id="a passive shows an object"),
        pytest.param("beeilen", ["beeilen: reflexive-verb"], id="only ever a reflexive"),
        pytest.param("kämmen", ["kämmen: transitive"], id="a reflexive among objects"),
        pytest.param("zweifeln", ["zweifeln: prepositional-verb [an-dat]"], id="selected case"),
        pytest.param("reisen", ["reisen: intransitive [sein]"], id="auxiliary"),
        pytest.param("ab+holen", ["ab+holen: transitive"], id="particle apart and joined"),
        pytest.param("mit+holen", [], id="a particle that is never joined"),
        pytest.param("fangen", ["fangen (fängt, fing, gefangen): transitive"], id="orphan past"),
        pytest.param("fressen", [], id="a strong verb with parts missing"),
        pytest.param("dachen", [], id="the forms of another verb"),
        pytest.param("Wolf", ["Wolf (Wölfe): noun [masc]"], id="orphan plural"),
        pytest.param("Sumpf", ["Sumpf (Sümpfe): noun [masc]"], id="unexpected umlaut"),
        pytest.param("danken", ["danken: dative-verb"], id="a dative taken for an accusative"),
        pytest.param("Wölfe", [], id="a plural is no lemma"),
        pytest.param("Sandwolf", ["Sandwolf (Sandwölfe): noun [masc]"], id="compound"),
        pytest.param("Tisch", ["Tisch: noun [masc]"], id="a lost article is no mass noun"),
        pytest.param("Sand", ["Sand: mass-noun, noun [sg, masc]"], id="mass noun"),
        pytest.param("Matrose", ["Matrose: noun [masc]"], id="the article beats the tag"),
        pytest.param("Kiefer", ["Kiefer: noun [masc]", "Kiefer: noun [fem]"], id="homonyms"),
        pytest.param("Leute", ["Leute (Leute): noun [pl, masc]"], id="plural only"),
        pytest.param("Beamte", ["Beamte: noun, like-adjective"], id="another paradigm"),
        pytest.param("Beamter", [], id="a form in another paradigm"),
    ],
)
def test_german_entries(german, lemma, expected):
    assert lines_of(lemma, german) == expected


def test_the_grammars_own_words_are_weighed_too(german):
    assert any(line.startswith("  word lachen in intransitive [1") for line in german)
    assert "  word kaufen in transitive [1.0]" in german


def test_stated_parts_hold_and_a_frequency_list_keeps_rare_words_out(tmp_path):
    pytest.importorskip("wordfreq")
    lines = lexicon("german", GERMAN, tmp_path, parts="german", frequencies="de")

    assert lines_of("fressen", lines) == ["fressen (frisst, fraß, gefressen): transitive"]
    assert lines_of("Matrose", lines)
    assert not lines_of("Sandwolf", lines)


def test_a_table_of_parts_with_no_forms_is_refused_before_the_corpus_is_read(tmp_path):
    (tmp_path / "parts.csv").write_text("lemma,preterite\nfressen,fraß\n", encoding="utf-8")
    with pytest.raises(InputError, match="no column of forms"):
        pgdsl.load("german").fit_lexicon(tmp_path / "absent.conllu", parts=tmp_path / "parts.csv")


def test_english_pronouns_particles_and_prefixes(tmp_path):
    def relative(noun, pronoun):
        return conllu(
            "the the DET DT _ 2 det",
            f"{noun} {noun} NOUN NN Number=Sing 5 nsubj",
            f"{pronoun} {pronoun} PRON WP _ 4 nsubj",
            "laughed laugh VERB VBD Tense=Past|VerbForm=Fin 2 relcl",
            "laughed laugh VERB VBD Tense=Past|VerbForm=Fin 0 root",
        )

    def washing(*subject):
        return conllu(
            "washed wash VERB VBD Tense=Past|VerbForm=Fin 0 root",
            "up up ADP RP _ 1 prt",
            "her her PRON PRP$ _ 4 poss",
            "cup cup NOUN NN Number=Sing 1 dobj",
            *subject,
        )

    text = [
        relative("nurse", "who") * 3 + relative("engine", "which") * 3,
        washing("Ann Ann PROPN NNP Number=Sing 1 nsubj") * 6,
        washing("nurse nurse NOUN NN Number=Sing 1 nsubj", "the the DET DT _ 5 det") * 6,
        conllu("wash wash VERB VB VerbForm=Inf 0 root"),
        conllu(
            "we we PRON PRP _ 2 nsubj",
            "forgive forgive VERB VBP Tense=Pres|VerbForm=Fin 0 root",
            "it it PRON PRP _ 2 dobj",
        )
        * 3,
        conllu("forgiven forgive VERB VBN VerbForm=Part 0 root"),
    ]
    lines = lexicon("english", text, tmp_path, relations="clearnlp")

    assert lines_of("nurse", lines) == ["nurse: noun [human, himself | herself | themselves]"]
    assert lines_of("engine", lines) == ["engine: noun [thing, itself | themselves]"]
    assert lines_of("Ann", lines) == ["Ann: name [human, herself]"]
    assert lines_of("forgive", lines) == ["forgive (forgave, forgiven): transitive"]
    assert lines_of("wash+up", lines) == ["wash+up: transitive"]


def test_the_order_of_arguments_leaves_out_a_relative_pronoun(tmp_path):
    def relative(first, tag):
        return conllu(
            f"{first} der PRON {tag} _ 3 oa",
            "Maria Maria PROPN NE Number=Sing 3 sb",
            f"kauft kaufen {PRESENT} 0 root",
        )

    text = relative("den", "PRELS") * 5 + relative("ihn", "PPER") + verb("lacht", "lachen")
    (tmp_path / "text.conllu").write_text(text, encoding="utf-8")

    fit = pgdsl.load("german").count_weights(tmp_path / "text.conllu", iterations=0)

    assert "SUBJ[full] before DOBJ[pronoun] [0.3333]  # 0 of 1" in fit.order.module()


def test_a_negated_clause_fits_the_german_frames(tmp_path):
    text = verb("lacht", "lachen", PRESENT, "nicht nicht PART PTKNEG _ 2 ng")
    (tmp_path / "text.conllu").write_text(text, encoding="utf-8")

    fit = pgdsl.load("german").count_weights(tmp_path / "text.conllu", iterations=0)

    assert fit.notes[1].startswith("100% of their phrases fit")


def test_a_verb_that_begins_like_the_infix_has_no_particle(tmp_path):
    """*Gegeben* is not *ge-ge-ben*, though *abgeholt* shows that *ge* is an infix."""
    it = "es es PRON PPER _ 3 oa"
    text = [
        verb("holt", "holen", PRESENT, IT, "ab ab ADP PTKVZ _ 2 svp") * 3,
        under("hat haben", "abgeholt", "abholen", it) * 3,
        (verb("gibt", "geben", PRESENT, IT) + verb("geben", "geben", PLURAL, IT)) * 3,
        under("hat haben", "gegeben", "geben", it) * 3,
    ]

    lines = lexicon("german", text, tmp_path, parts="german")

    assert lines_of("geben", lines) == ["geben (gibt, gab, gegeben): transitive"]
