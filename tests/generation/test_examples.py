"""The examples of Kempen and Harbusch (2001), slot by slot and with their probabilities."""

from itertools import permutations
from math import prod

import pytest

AUTO = "Auto(DET: der)"
FULL = {"S": "Produzent(DET: der)", "I": "Direktor(DET: der)", "O": "Schauspieler(DET: der)"}
SPOKEN = {
    "Sf": "der Produzent", "If": "dem Direktor", "Of": "den Schauspieler",
    "Sp": "er", "Ip": "ihm", "Op": "ihn",
}  # fmt: skip
TABLE_3 = {
    "Sf If": 0.60, "Sf Of": 0.70, "If Of": 0.50, "Sp If": 0.65, "Sp Of": 0.70,
    "Ip Of": 0.55, "Sf Ip": 0.50, "Sf Op": 0.55, "If Op": 0.30,
}  # fmt: skip

# The slots F1, M1 to M6, B1 and B2.
EXAMPLES = {
    "1'": (
        f"denken[interrogative](SUBJ: du, CMP: reparieren(SUBJ: er, DOBJ: {AUTO}))",
        ["|denkst|du||||||↓", "=|dass|er|das Auto|||repariert||"],
    ),
    "1": (
        f"denken[interrogative](SUBJ: du, CMP: haben(SUBJ: er, CMP: reparieren(DOBJ: {AUTO})))",
        ["|denkst|du||||||↓", "=|dass|er|↑das Auto||↓|hat||", "=|=|=|=|=||repariert||="],
    ),
    "2": (
        "denken[interrogative](SUBJ: du, CMP: reparieren(SUBJ: er, DOBJ: Auto(DET: welcher)))",
        ["↑welches Auto|denkst|du||||||↓", "=|dass|er||||repariert||"],
    ),
    "4": (
        "example-4",
        ["ich|glaube|||||||↓", "=|dass|der Produzent|dem Direktor|den Schauspieler||vor+schlägt||"],
    ),
    "5": (
        "glauben(SUBJ: Maria, CMP: kaufen(SUBJ: Vater(DET: der), DOBJ: Wagen(DET: der)))",
        ["Maria|glaubt|||||||↓", "=|dass|der Vater|den Wagen|||kauft||"],
    ),
}


def example_4(pronoun=None):
    s, i, o = ("er" if letter == pronoun else phrase for letter, phrase in FULL.items())
    return f"glauben(SUBJ: ich, CMP: vorschlagen(SUBJ: {s}, IOBJ: {i}, DOBJ: {o}))"


def sentence(kinds):
    return f"ich glaube dass {' '.join(SPOKEN[kind] for kind in kinds)} vorschlägt"


@pytest.mark.parametrize(("mobile", "rows"), EXAMPLES.values(), ids=EXAMPLES)
def test_slot_by_slot(german, mobile, rows):
    grid = german.orders(mobile).slots()

    assert ["|".join(map(str, row.cells)) for row in grid.rows] == rows


def test_the_command_lists_the_six_orders_of_example_4(cli):
    expected = {"SIO": 0.2727, "SOI": 0.2727, "ISO": 0.1818}
    expected |= {"IOS": 0.0779, "OSI": 0.1169, "OIS": 0.0779}

    rows = cli("generate", "german-core", example_4(), "--all").rows

    assert len(rows) == 6
    assert {row["sentence"]: round(float(row["probability"]), 4) for row in rows} == {
        sentence(f"{letter}f" for letter in order): share for order, share in expected.items()
    }


@pytest.mark.parametrize("pronoun", "SIO")
def test_a_pronoun_follows_table_3(german, pronoun):
    def before(one, other):
        return TABLE_3.get(f"{one} {other}") or 1 - TABLE_3[f"{other} {one}"]

    kinds = [letter + ("p" if letter == pronoun else "f") for letter in "SIO"]
    weights = {
        sentence([a, b, c]): prod([before(a, b), before(a, c), before(b, c)])
        for a, b, c in permutations(kinds)
    }

    assert dict(german.orders(example_4(pronoun)).all()) == pytest.approx(
        {text: weight / sum(weights.values()) for text, weight in weights.items()}
    )


def test_three_pronouns_prefer_nominative_then_accusative_then_dative(german):
    mobile = "glauben(SUBJ: ich, CMP: zeigen(IOBJ: sie, DOBJ: es, SUBJ: er))"

    assert german.generate(mobile) == "ich glaube dass er es ihr zeigt"


@pytest.mark.parametrize("order", [*permutations("SIO")], ids="".join)
def test_the_midfield_copies_the_order_of_arrival(german, order):
    arrival = [{"S": "CMP.SUBJ", "I": "IOBJ", "O": "DOBJ"}[letter] for letter in order]

    assert german.orders("example-4", arrival=arrival).all() == [
        (sentence(f"{letter}f" for letter in order), 1)
    ]
