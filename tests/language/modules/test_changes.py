import math

import pytest

import pgdsl
from pgdsl import Model, PgdslError

COUNTS = "S -> N 'roept'\nN -> { uil [6] mus [1] }\nN -> 'de' N [1]"


def chance(model, word):
    return 2 ** -model.surprisal(word)["surprisal"][0]


def test_a_probability_leaves_the_other_rules_their_proportions():
    changed = Model.from_text(COUNTS).changed("N -> 'mus' [0.3]")

    assert [chance(changed, w) for w in ("mus", "uil", "de")] == pytest.approx([0.3, 0.6, 0.1])


def test_a_count_replaces_a_count_and_the_original_stays():
    model = Model.from_text(COUNTS)

    assert chance(model.changed("N -> 'mus' [3]"), "mus") == pytest.approx(0.3)
    assert chance(model, "mus") == pytest.approx(1 / 8)


def test_changes_add_up_and_a_rule_can_be_switched_off():
    changed = Model.from_text(COUNTS).changed("N -> 'de' N [0]", "N -> 'uil' [1]")

    assert chance(changed, "uil") == pytest.approx(0.5)
    assert changed.surprisal("de")["surprisal"] == [math.inf]


def test_a_changed_model_is_compiled_with_its_change(tmp_path):
    Model.from_text(COUNTS).changed("N -> 'mus' [0.3]").compile(tmp_path / "changed.pgc")
    stored = pgdsl.load(tmp_path / "changed.pgc")

    assert chance(stored, "mus") == pytest.approx(0.3)
    assert chance(stored.changed("S -> N 'roept' [1]"), "mus") == pytest.approx(0.3)


def test_a_precedence_and_a_weight_change_the_orders():
    german = pgdsl.load("german-core")
    clause = "glauben(SUBJ: ich, CMP: kaufen(SUBJ: Vater(DET: der), DOBJ: Wagen(DET: der)))"
    control = "glauben(SUBJ: ich, CMP: versuchen(SUBJ: er, CMP: lachen))"
    changed = german.changed("DOBJ[full] before SUBJ[full] [0.8]", "send cluster [0] # off")

    sentence = "ich glaube dass den Wagen der Vater kauft"
    assert changed.orders(clause).probability(sentence) == pytest.approx(0.8)
    assert german.orders(control).probability("ich glaube dass er zu lachen versucht") > 0
    assert changed.generate(control) == "ich glaube dass er versucht zu lachen"
    assert changed.orders(control).count().orders == 1


def test_a_change_wins_over_a_fitted_module(tmp_path):
    (tmp_path / "fit.pg").write_text(
        "%override\narrival { SUBJ before DOBJ [0.7] }\nweights { send cluster [2] }"
    )
    (tmp_path / "mine.pg").write_text('use german-core\nuse "fit.pg"')
    changed = pgdsl.load(tmp_path / "mine.pg").changed("SUBJ before DOBJ [0.1]", "send cluster [5]")

    performance = changed.grammar.performance
    assert performance.orders.statements[-1].probability == 0.1
    assert [each.value for each in performance.weights] == [5]


def test_a_later_weight_without_a_scope_replaces_the_scoped_ones():
    text = "use german-core\nweights { branch MOD [0.3]; branch MOD in clause [0.2]; word er [2] }"
    model = Model.from_text(text)
    changed = model.changed("branch MOD [0.9]", "branch MOD in nominal [0.1]")

    def weights(of):
        return {(w.key.name, w.key.scope): w.value for w in of.grammar.performance.weights}

    assert weights(model) == {("MOD", None): 0.3, ("MOD", "clause"): 0.2, ("er", None): 2}
    assert weights(changed) == {("MOD", None): 0.9, ("MOD", "nominal"): 0.1, ("er", None): 2}


@pytest.mark.parametrize("line", ["NP -> 'he' [0.4]", "Text -> S [1]", "VP -> 'ran' [0.5]"])
def test_a_change_leaves_an_undeclared_start_symbol_alone(tmp_path, line):
    (tmp_path / "verbs.pg").write_text("VP -> 'ran' | 'said' S")
    (tmp_path / "g.pg").write_text("use verbs\nS -> NP VP\nNP -> 'he' | 'that' S\nText -> S")

    assert pgdsl.load(tmp_path / "g.pg").changed(line).grammar.start == "S"


def test_a_changed_constraint_leaves_the_others():
    model = Model.from_text(
        "use german-core\narrival constraints { SUBJ before _ [1]; IOBJ before _ [2] }"
    )
    statements = model.changed("SUBJ before _ [3]").grammar.performance.orders.statements

    assert {each.first.label: each.weight for each in statements} == {"SUBJ": 3, "IOBJ": 2}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("N -> 'uul' [0.5]", "no rule N -> 'uul'"),
        ("V -> 'uil' [0.5]", "no rules for V"),
        ("N -> 'uil'", "its new weight"),
        ("N -> 'uil' [0.7] | 'mus' [0.7]", "more than 1"),
        ("S -> N 'roept' [0.5]", "no other rule"),
        ("N -> 'uil' [-1]", "not a weight"),
    ],
)
def test_a_faulty_change_is_refused(line, complaint):
    with pytest.raises(PgdslError, match=complaint):
        Model.from_text(COUNTS).changed(line)
