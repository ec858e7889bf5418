"""Kinds of constituent, order models and small tables of orders."""

from itertools import permutations

from hypothesis import strategies as st

from pgdsl.grammar.orders import (
    ArrivalModel,
    ArrivalTime,
    Constraint,
    ConstraintModel,
    Kind,
    Precedence,
    PrecedenceModel,
)

_values = st.frozensets(st.sampled_from("pq"))
kinds = st.builds(Kind, st.sampled_from("ABC"), _values)
patterns = st.builds(Kind, st.sampled_from(["A", "B", "C", None]), _values)


def _model(model, statement, *parts):
    return st.lists(st.builds(statement, *parts), max_size=6).map(tuple).map(model)


_probabilities = st.integers(0, 10).map(lambda tenths: tenths / 10)
pairwise_models = st.one_of(
    _model(PrecedenceModel, Precedence, patterns, patterns, _probabilities),
    _model(ConstraintModel, Constraint, patterns, patterns, st.floats(-5, 5)),
)
arrival_models = _model(
    ArrivalModel, ArrivalTime, patterns, st.floats(-2, 2), st.sampled_from([1.0, 0.4, 2.0])
)
order_models = pairwise_models | arrival_models


@st.composite
def count_tables(draw):
    """Wide tables for three constituents, whose conditions share some of their pairs."""
    names = st.sampled_from(["Af_Bf_Cf", "Ap_Bf_Cf", "Af_Bp_Cf"])
    counts = st.lists(st.integers(0, 30), min_size=6, max_size=6).filter(any)
    columns = draw(st.dictionaries(names, counts, min_size=1))
    return {"order": list(map("".join, permutations("ABC"))), **columns}
