"""Each group of the word-order cases, from a mobile that has exactly its words."""

# ruff: noqa: E501 (each item reads best on one line)

import csv
from collections import defaultdict

import pytest

from pgdsl import GrammarError, InputError, Model
from pgdsl.io.locations import GRAMMARS

LANGUAGES = {"de": "german", "nl": "dutch", "en": "english"}

VATER, WAGEN, AUTO = "Vater(DET: der)", "Wagen(DET: der)", "Auto(DET: der)"
S, I, O = "Produzent(DET: der)", "Direktor(DET: der)", "Schauspieler(DET: der)"  # noqa: E741
CAR, BOOK, DE_AUTO = "car(DET: the)", "book(DET: the)", "auto(DET: de)"


def glaube(clause):
    return f"glauben(SUBJ: ich, CMP: {clause})"


def vorschlagen(subject, indirect, direct):
    return glaube(f"vorschlagen(SUBJ: {subject}, IOBJ: {indirect}, DOBJ: {direct})")


def denk(clause):
    return f"denken(SUBJ: ik, CMP: {clause})"


MOBILES = {
    "de-01": [f"kaufen(SUBJ: {VATER}, DOBJ: {WAGEN})"],
    "de-02": [f"kaufen(SUBJ: {VATER}, DOBJ: {WAGEN}, MOD: heute[+TOP])"],
    "de-03": [f"denken[interrogative](SUBJ: du, CMP: reparieren(SUBJ: er, DOBJ: {AUTO}))"],
    "de-04": ["kaufen[interrogative](SUBJ: er, DOBJ: Auto(DET: welcher), MOD: heute)"],
    "de-05": [f"glauben(SUBJ: Maria, CMP: kaufen(SUBJ: {VATER}, DOBJ: {WAGEN}))"],
    "de-06": [vorschlagen(S, I, O)],
    "de-07": [vorschlagen(S, I, "er"), vorschlagen("er", I, O), vorschlagen(S, "er", O)],
    "de-08": [vorschlagen(S, I, "er")],
    "de-09": [f"kaufen(SUBJ: du, DOBJ: {WAGEN})"],
    "de-10": [f"zeigen(SUBJ: er, IOBJ: {VATER}, DOBJ: {each})" for each in (WAGEN, I)],
    "de-11": [
        f"denken[interrogative](SUBJ: du, CMP: haben(SUBJ: er, CMP: reparieren(DOBJ: {AUTO})))"
    ],
    "de-12": [glaube(f"müssen(SUBJ: er, CMP: haben(CMP: reparieren(DOBJ: {AUTO})))")],
    "de-13": [glaube(f"haben(SUBJ: er, CMP: wollen(CMP: kaufen(DOBJ: {AUTO})))")],
    "de-14": [glaube(f"versuchen(SUBJ: er, CMP: reparieren(DOBJ: {AUTO}))")],
    "de-15": [glaube(f"versuchen(SUBJ: er, CMP: reparieren(DOBJ: {AUTO}))")],
    "de-16": ["fragen(SUBJ: Maria, CMP: haben(SUBJ: er, CMP: glauben(CMP: lachen(SUBJ: du))))"],
    "de-17": [
        "denken[interrogative](SUBJ: du, CMP: reparieren(SUBJ: er, DOBJ: Auto(DET: welcher)))"
    ],
    "de-18": [
        f"fragen(SUBJ: du, CMP: reparieren(SUBJ: wer, DOBJ: {AUTO}))",
        "fragen[interrogative](SUBJ: du, CMP: reparieren(SUBJ: wer, DOBJ: Auto(DET: welcher)))",
    ],
    "de-19": [f"anrufen(SUBJ: er, DOBJ: {VATER})"],
    "de-20": [f"lachen(SUBJ: Vater(DET: der, REL: kaufen(SUBJ: der, DOBJ: {WAGEN})))"],
    "nl-01": [f"kopen(SUBJ: hij, DOBJ: {DE_AUTO}, MOD: vandaag[+TOP])"],
    "nl-02": [denk("geven(SUBJ: hij, IOBJ: Marie, DOBJ: boek(DET: de))")],
    "nl-03": [denk(f"hebben(SUBJ: hij, CMP: repareren(DOBJ: {DE_AUTO}))")],
    "nl-04": [denk(f"moeten(SUBJ: hij, CMP: hebben(CMP: kopen(DOBJ: {DE_AUTO})))")],
    "nl-05": [denk("zien(SUBJ: Jan, DOBJ: Piet, CMP: helpen(DOBJ: Marie, CMP: zwemmen))")],
    "nl-06": [denk(f"proberen(SUBJ: hij, CMP: repareren(DOBJ: {DE_AUTO}))")],
    "nl-07": [denk(f"hebben(SUBJ: hij, CMP: proberen(CMP: repareren(DOBJ: {DE_AUTO})))")],
    "nl-08": [denk("willen(SUBJ: hij, CMP: op+bellen(DOBJ: Marie))")],
    "nl-09": ["denken[interrogative](SUBJ: Jan, CMP: kopen(SUBJ: hij, DOBJ: auto(DET: welke)))"],
    "nl-10": [
        "kopen(SUBJ: Jan, DOBJ: boek(DET: de, REL: geven(SUBJ: hij, IOBJ: Marie, DOBJ: die)))"
    ],
    "en-01": ["repair(SUBJ: he, DOBJ: car[+TOP](DET: the), MOD: today)"],
    "en-02": [f"have[interrogative](SUBJ: he, CMP: buy(DOBJ: {CAR}))"],
    "en-03": [
        "do[interrogative](SUBJ: he, CMP: buy(DOBJ: car(DET: which)))",
        "buy[interrogative](SUBJ: he, DOBJ: car(DET: which))",
    ],
    "en-04": [
        f"do(SUBJ: he, NEG: not, CMP: buy(DOBJ: {CAR}))",
        f"buy(SUBJ: he, NEG: not, DOBJ: {CAR})",
    ],
    "en-05": ["wonder(SUBJ: Mary, CMP: will(SUBJ: he, CMP: buy(DOBJ: car(DET: which))))"],
    "en-06": [f"repair(SUBJ: they, DOBJ: {CAR})"],
    "en-07": [f"will(SUBJ: he, CMP: have(CMP: repair(DOBJ: {CAR})))"],
    "en-08": [f"give(SUBJ: he, IOBJ: {each}, DOBJ: {BOOK})" for each in ("Mary", "to(OBJ: Mary)")],
    "en-09": [f"pick+up(SUBJ: he, DOBJ: {each})" for each in (BOOK, "it")],
    "en-10": [f"do[interrogative](SUBJ: you, CMP: think(CMP: buy(SUBJ: who, DOBJ: {CAR})))"],
    "en-11": ["buy(SUBJ: Mary, DOBJ: car(DET: the, REL: repair(SUBJ: he, DOBJ: which)))"],
}


def read_groups():
    groups = defaultdict(lambda: {"ok": set(), "bad": set()})
    with (GRAMMARS / "data" / "word-order.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            groups[row["id"][:-1]][row["judgement"]].add(row["sentence"])
    return groups


@pytest.mark.parametrize(("group", "sentences"), read_groups().items())
@pytest.mark.parametrize("size", ["", "-core"])
def test_a_mobile_gives_the_good_strings_and_none_of_the_bad(models, group, sentences, size):
    model, generated = models[LANGUAGES[group[:2]] + size], set()
    for mobile in MOBILES[group]:
        try:
            generated.update(dict(model.orders(mobile).all()))
        except InputError:
            assert mobile != MOBILES[group][0]

    assert sentences["ok"] <= generated
    assert not sentences["bad"] & generated


ITEMS = [
    ("german", "zeigen[past](SUBJ: Frau[pl](DET: der, MOD: alt), IOBJ: Produzent(DET: ein), DOBJ: es)",
     "die alten Frauen zeigten es einem Produzenten"),
    ("german", "helfen(SUBJ: du, IOBJ: Vater[pl](MOD: alt))", "du hilfst alten Vätern"),
    ("german", "kaufen(SUBJ: ihr, DOBJ: Auto(DET: ein, MOD: neu))", "ihr kauft ein neues Auto"),
    ("german", "sein[past](SUBJ: sie[pl], CMP: kommen(MOD: mit(OBJ: Wagen(DET: der, MOD: rot))))",
     "sie waren mit dem roten Wagen gekommen"),
    ("german", "lachen(SUBJ: Frau(DET: der, REL: haben(SUBJ: er, CMP: helfen(IOBJ: der))))",
     "die Frau der er geholfen hat lacht"),
    ("german", "lachen(SUBJ: Frau[pl](DET: der, REL: kommen(SUBJ: er, MOD: mit(OBJ: der))))",
     "die Frauen mit denen er kommt lachen"),
    ("german", "versuchen(SUBJ: ich, CMP: anrufen(DOBJ: du))", "ich versuche dich anzurufen"),
    ("german", "Auto[dat](DET: ein, MOD: rot)", "einem roten Auto"),
    ("dutch", "kopen(SUBJ: jij, DOBJ: boek(DET: een, MOD: oud))", "jij koopt een oud boek"),
    ("dutch", "kopen[interrogative](SUBJ: jij, DOBJ: boek(DET: de, MOD: rood))", "koop jij het rode boek"),
    ("dutch", "denken[past](SUBJ: wij, CMP: zwemmen(SUBJ: jij))", "wij dachten dat jij zwemt"),
    ("dutch", "proberen(SUBJ: ik, CMP: opbellen(DOBJ: vader[pl]))", "ik probeer vaders op te bellen"),
    ("dutch", "zijn(SUBJ: hij, CMP: komen(MOD: met(OBJ: zij)))", "hij is met haar gekomen"),
    ("english", "buy[past](SUBJ: I, DOBJ: car(DET: a, MOD: old))", "I bought an old car"),
    ("english", "try(SUBJ: father[pl](DET: the), CMP: laugh(MOD: with(OBJ: she)))",
     "the fathers try to laugh with her"),
    ("english", "do[past, interrogative](SUBJ: you, NEG: not, CMP: laugh(MOD: why))", "why did you not laugh"),
    ("english", "buy[interrogative](SUBJ: who, DOBJ: it)", "who buys it"),
    ("english", "will(SUBJ: he, MOD: with(OBJ: Mary), CMP: laugh)", "he will laugh with Mary"),
    ("english", "do[interrogative](SUBJ: he, CMP: give(DOBJ: it, IOBJ: to(OBJ: who)))",
     "to whom does he give it"),
]  # fmt: skip


@pytest.mark.parametrize(("language", "mobile", "sentence"), ITEMS)
def test_a_researchers_own_items(models, language, mobile, sentence):
    assert models[f"{language}-core"].generate(mobile) == sentence
    assert models[language].orders(mobile).probability(sentence) >= 0.1


# A word's line, and then all its forms.
WORDS = {
    "german-core": {
        "arbeiten: intransitive": "arbeite arbeitest arbeitet arbeiten arbeitete arbeitetest arbeiteten arbeitetet gearbeitet",
        "lächeln: intransitive": "lächle lächelst lächelt lächeln lächelte lächeltest lächelten lächeltet gelächelt",
        "besuchen: transitive": "besuche besuchst besucht besuchen besuchte besuchtest besuchten besuchtet",
        "lesen (liest, las, gelesen): transitive": "lese liest lesen lest las lasest lasen last gelesen",
        "halten (hält, hielt, gehalten): transitive": "halte hältst hält halten haltet hielt hieltest hielten hieltet gehalten",
        "Roman: noun [masc]": "Roman Romane Romanen",
        "Planet: noun [masc]": "Planet Planeten",
        "Lehrerin: noun [fem]": "Lehrerin Lehrerinnen",
        "Schwester: noun [fem]": "Schwester Schwestern",
        "Tier: noun [neut]": "Tier Tiere Tieren",
        "Kind (Kinder): noun [neut]": "Kind Kinder Kindern",
        "teuer: adjective": "teurer teures teuren teurem teure",
    },
    "dutch-core": {
        "vertellen: transitive": "vertel vertelt vertellen vertelde vertelden verteld",
        "luisteren: intransitive": "luister luistert luisteren luisterde luisterden geluisterd",
        "studeren: intransitive": "studeer studeert studeren studeerde studeerden gestudeerd",
        "tekenen: transitive": "teken tekent tekenen tekende tekenden getekend",
        "verdelen: transitive": "verdeel verdeelt verdelen verdeelde verdeelden verdeeld",
        "bedelen: intransitive, weak-e": "bedel bedelt bedelen bedelde bedelden gebedeld",
        "reizen: intransitive": "reis reist reizen reisde reisden gereisd",
        "praten: intransitive": "praat praten praatte praatten gepraat",
        "schrijven (schreef, geschreven): transitive": "schrijf schrijft schrijven schreef schreven geschreven",
        "lezen (las, gelezen): transitive": "lees leest lezen las lazen gelezen",
        "gooien: transitive": "gooi gooit gooien gooide gooiden gegooid",
        "professor: noun [common]": "professor professoren",
        "deur: noun [common]": "deur deuren",
        "huis: noun [neuter]": "huis huizen",
        "lief: adjective": "lief lieve",
    },
    "english-core": {
        "admit: transitive": "admit admits admitted",
        "offer: transitive": "offer offers offered",
        "stop: transitive": "stop stops stopped",
        "carry: transitive": "carry carries carried",
        "church: noun": "church churches",
    },
}  # fmt: skip


@pytest.mark.parametrize("language", WORDS)
def test_a_new_word_is_one_line(language):
    lines = "".join(f"\nword {line}" for line in WORDS[language])
    lexicon = Model.from_text(f"use {language}{lines}").analyser.compiled.lexicon

    for line, forms in WORDS[language].items():
        [lexeme] = lexicon.lexemes(line.split()[0].rstrip(":"))
        assert set(lexeme.forms) == set(forms.split())


@pytest.mark.parametrize(
    ("language", "lines", "faults"),
    [
        ("german-core", "Kind, Tier, Rathaus: noun [neut]; Geld: mass-noun [neut]; Mensch: noun [masc]; Peter: name",
         ["Kind plural", "Rathaus plural", "Mensch plural", "Peter gender"]),
        ("german-core", "an+sehen, verstehen, heiraten, vor+bereiten, hängen (_, _, _), reisen: transitive",
         ["an+sehen participle", "verstehen participle", "reisen auxiliary"]),
        ("german-core", "aufmachen, einladen (einlädt, einlud, eingeladen), antworten, zucken, mitteln, anmuten (_): transitive",
         ["aufmachen particle", "einladen particle"]),
        ("dutch-core", "meenemen, openen, informeren: transitive", ["meenemen particle"]),
        ("dutch-core", "lopen, werken, vallen (viel, gevallen): intransitive; dag, stoel: noun [common]",
         ["lopen participle", "vallen auxiliary", "dag plural"]),
        ("english-core", "sit+down, take (took), believe: transitive; woman, human, sheep (sheep): noun",
         ["sit+down past", "take participle", "woman plural"]),
    ],
)  # fmt: skip
def test_irregular_forms_are_asked_for_and_not_guessed(language, lines, faults):
    text = "\nword ".join([f"use {language}", *lines.split("; ")])

    with pytest.raises(GrammarError) as raised:
        Model.from_text(text).generate("x")

    titles = [each.title.split() for each in raised.value.diagnostics]
    assert [f"{title[0]} {title[-1]}" for title in titles] == faults


def test_a_noun_without_its_determiner_is_plural_only_if_the_mobile_says_so(models):
    with pytest.raises(InputError, match="lacks its DET") as raised:
        models["english"].generate("buy(SUBJ: he, DOBJ: car)")

    assert "car[pl]" in raised.value.hint
    assert models["english"].generate("buy(SUBJ: he, DOBJ: car[pl])") == "he buys cars"
    assert models["english"].generate("buy(SUBJ: he, DOBJ: car(DET: this[pl]))").endswith("cars")


def test_weak_masculines_are_told_by_their_plural():
    nouns = "Student, Junge, Mensch (Menschen), Herr (Herren, Herrn), Autor, Staat (Staaten), Hund"
    model = Model.from_text(f"use german\nword {nouns}: noun [masc]")
    lemmas = ["Student", "Junge", "Mensch", "Herr", "Autor", "Staat", "Hund"]

    said = [model.generate(f"{lemma}[acc](DET: der)").removeprefix("den ") for lemma in lemmas]

    assert said == ["Studenten", "Jungen", "Menschen", "Herrn", "Autor", "Staat", "Hund"]


def test_a_plural_subject_does_not_let_the_past_tense_in(models):
    """English has one past form for both numbers, so it departs from as few defaults."""
    mobile = "laugh(SUBJ: father[pl](DET: the, REL: try(SUBJ: that, CMP: laugh)))"

    assert set(dict(models["english"].orders(mobile).all())) == {
        "the fathers that try to laugh laugh",
        "the fathers laugh that try to laugh",
    }


def test_a_and_an_follow_the_order_of_the_adjectives(models):
    orders = models["english"].orders("car(DET: a, MOD: old, MOD: red)")

    assert dict(orders.all()) == pytest.approx({"an old red car": 0.5, "a red old car": 0.5})
