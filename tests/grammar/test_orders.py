from pgdsl.grammar.orders import (
    ArrivalModel,
    ArrivalTime,
    Constraint,
    ConstraintModel,
    Kind,
    Precedence,
    PrecedenceModel,
    override,
)

SUBJ, DOBJ, IOBJ = map(Kind, ["SUBJ", "DOBJ", "IOBJ"])
LIGHT_OBJECT = Kind("DOBJ", ["pronoun"])
MODEL = PrecedenceModel(
    (Precedence(LIGHT_OBJECT, SUBJ, 0.75), Precedence(SUBJ, Kind(), 0.875)),
)


def test_the_most_specific_precedence_wins_in_either_direction():
    assert MODEL.probability(SUBJ, LIGHT_OBJECT) == 0.25
    assert MODEL.probability(DOBJ, SUBJ) == 0.125
    assert MODEL.probability(DOBJ, IOBJ) == MODEL.probability(SUBJ, SUBJ) == 0.5


def test_an_overriding_statement_beats_more_specific_ones_and_leaves_the_rest():
    merged = override(MODEL, PrecedenceModel((Precedence(SUBJ, DOBJ, 0.625),)))
    assert merged.probability(SUBJ, LIGHT_OBJECT) == 0.625
    assert merged.probability(SUBJ, IOBJ) == 0.875

    times = ArrivalModel((ArrivalTime(LIGHT_OBJECT, -1), ArrivalTime(SUBJ, -2)))
    merged = override(times, ArrivalModel((ArrivalTime(DOBJ, 3),)))
    assert [merged.time(kind).mean for kind in (LIGHT_OBJECT, SUBJ, IOBJ)] == [3, -2, 0]


def test_a_model_of_another_type_replaces_the_old_one():
    constraints = ConstraintModel((Constraint(SUBJ, DOBJ, 1.0),))
    assert override(MODEL, constraints) == constraints
