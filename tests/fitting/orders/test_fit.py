"""Searches find the best point, and intervals mean what they say."""

import math
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from pgdsl.fitting.orders.choice import MODELS
from pgdsl.fitting.orders.comparison import compare_order_models
from pgdsl.fitting.orders.fit import fit_order
from pgdsl.fitting.orders.observations import tables as reading
from pgdsl.frames.order_models.competition import compete
from pgdsl.grammar.orders import exchanges
from tests.oracles.orders import Simulation
from tests.strategies.orders import count_tables

METHODS = ["least-squares", "likelihood"]
REPEATED = {"order": ["A B B C", "B A C B", "C B B A", "A B C B"], "count": [9, 4, 2, 6]}


def listed_costs(fit, points):
    """Return the cost at each row of probabilities, by Kempen and Harbusch's own formula."""
    costs = 0
    table = fit.agreement.cells
    for condition in set(table["condition"]):
        rows = [row for row in table if row["condition"] == condition]
        name = dict(zip("ABC", condition.split("_"), strict=True))
        before = {}
        for one, other in ["AB", "AC", "BC"]:
            p = points[:, fit.family.parameters.index(f"{name[one]}<{name[other]}")]
            before[one + other], before[other + one] = p, 1 - p
        x, y, z = before["AB"], before["BC"], before["AC"]
        for row in rows:
            a, b, c = row["order"]
            share = before[a + b] * before[b + c] * before[a + c] / (1 - x * y + z * (x + y - 1))
            if fit.objective.method == "likelihood":
                costs -= row["count"] * np.log(share)
            else:
                costs += sum(each["count"] for each in rows) * (row["observed"] - share) ** 2
    return costs


@settings(max_examples=25)
@given(count_tables(), st.sampled_from(METHODS))
def test_no_grid_point_beats_the_grid_search_or_the_continuous_one(table, method):
    fit = fit_order(table, grid=0.2, method=method, values="counts")
    points = np.array(list(product([0.2, 0.4, 0.6, 0.8], repeat=len(fit.parameters))))
    least = listed_costs(fit, points).min()
    found = np.array([list(fit.parameters.values()), 1 / (1 + np.exp(-fit.continuous.theta))])
    on_grid, continuous = listed_costs(fit, found)
    assert on_grid == pytest.approx(least, abs=1e-9)
    assert continuous <= least + 1e-9


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("filled", [0, 720])
def test_predictions_are_those_of_the_grammar_and_slopes_are_right(model, filled, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILLED_ORDERS", filled)
    options = {"constraints": ["A before _", "B before C"]} if model == "constraints" else {}
    fit = fit_order(REPEATED, model, unlisted="zero", **options)
    assert fit.data.is_sparse == (not filled)
    expected = [
        exchanges(order) * compete(fit.model, order).probability(range(4))
        for order in fit.data.orders
    ]
    assert fit.agreement.predicted == pytest.approx(expected, rel=1e-8)
    slopes = approx_fprime(fit.best.theta, lambda x: fit.objective.predict(x).log_shares, 1e-6)
    assert fit.best.scores == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_a_sparse_table_gives_the_fit_of_its_full_listing(model, monkeypatch):
    simulation = Simulation(model, 5, seed=1)
    table, options = simulation.counts(300), {"unlisted": "zero", **simulation.options}
    full = fit_order(table, model, **options)
    monkeypatch.setattr(reading, "MAX_FILLED_ORDERS", 0)
    sparse = fit_order(table, model, **options)
    assert sparse.parameters == pytest.approx(full.parameters, abs=1e-6)
    for name, interval in full.intervals.items():
        assert sparse.intervals[name] == pytest.approx(interval, abs=0.02)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("size", range(3, 9))
def test_parameters_are_recovered(model, size):
    simulation = Simulation(model, size, seed=size)
    fit = fit_order(simulation.counts(1500), model, unlisted="zero", **simulation.options)
    assert fit.parameters == pytest.approx(
        simulation.truth, abs=0.07 if "<" in min(fit.parameters) else 0.15
    )


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("simulate", "options"),
    [
        (lambda s: s.counts(200), {"unlisted": "zero"}),
        (lambda s: s.proportions(500), {}),
        (lambda s: s.trials(15, 40), {}),
        (lambda s: s.ratings(12, 6), {"shift": 0}),
    ],
    ids=["counts", "proportions", "trials", "ratings"],
)
def test_intervals_cover_at_about_their_level(model, simulate, options):
    """A level of 0.8 lets few runs show intervals that are too wide as well as too narrow."""
    covered = []
    for seed in range(45):
        simulation = Simulation(model, 4, seed)
        fit = fit_order(simulate(simulation), model, level=0.8, **options, **simulation.options)
        covered += simulation.covered(fit)
    assert 0.68 <= np.mean(covered) <= 0.92


def test_an_order_that_never_varies_gets_a_profile_interval_and_a_prior_moderates_it():
    table = {"order": ["AB", "BA"], "count": [20, 0]}
    fit = fit_order(table)
    assert fit.intervals["A<B"] == pytest.approx((math.exp(-(1.959964**2) / 40), 1), abs=1e-3)
    assert "unbounded" in repr(fit)
    p = fit_order(table, prior=2).parameters["A<B"]
    assert 20 * (1 - p) == pytest.approx(math.log(p / (1 - p)) / 2**2)


def test_confounded_and_idle_constraints_are_named_and_predict_nothing():
    table = {"order": ["A[p] B[f]", "B[f] A[p]"], "count": [30, 10]}
    fit = fit_order(
        table, "constraints", constraints=["A before B", "[p] before [f]", "C before _"]
    )
    assert fit.parameters == {}
    assert list(fit.undetermined.values()) == 2 * ["confounded with others"] + [
        "no effect on this table"
    ]
    other = fit.predict({"order": ["AB", "BA"], "Ap_Bf": [11, 1], "Af_Bf": [11, 1]})
    assert other.unpredicted == ["Af_Bf"]
    assert other.predicted[:2] == pytest.approx([0.75, 0.25])


def test_a_saturated_fit_of_bare_proportions_has_no_intervals():
    fit = fit_order("kempen_harbusch_table2")
    assert fit.parameters["Sf<Of"] == pytest.approx(0.592)
    assert np.isnan(list(fit.intervals.values())).all()


def test_the_report_shows_how_the_fit_depends_on_the_shift():
    fit = fit_order({"order": ["AB", "BA"], "rating": [7, 3]}, scale=(1, 7))
    shifts = fit.by_shift()
    assert shifts["shift"] == [-3, -2, -1, 1, 3]
    assert shifts["A<B"] == pytest.approx(
        [(7 + s) / (10 + 2 * s) for s in shifts["shift"]], abs=1e-4
    )
    assert "A<B changes most, by 0.375" in repr(fit)


@pytest.mark.parametrize("model", ["precedence", "constraints"])
@pytest.mark.parametrize(
    ("simulate", "options", "criterion"),
    [
        (lambda s: s.counts(3000), {"unlisted": "zero"}, "aic"),
        (lambda s: s.proportions(3000), {}, "held_out_sse"),
        (lambda s: s.trials(60, 20), {}, "held_out_deviance"),
        (lambda s: s.ratings(12, 2), {"shift": 0}, "held_out_sse"),
    ],
)
def test_the_comparison_picks_the_true_model_and_not_the_largest(
    model, simulate, options, criterion
):
    tables = (simulate(Simulation(model, 4, seed)) for seed in range(3))
    constraints = ["A before _", "B before C"]
    comparisons = [compare_order_models(t, constraints=constraints, **options) for t in tables]
    assert [each["model"][0] for each in comparisons].count(model) >= 2
    assert list(comparisons[0].columns)[-1] == criterion


def test_aic_is_twice_the_parameters_less_twice_the_log_likelihood():
    table = {"order": list(map("".join, permutations("AB"))), "count": [30, 10]}
    expected = 2 - 2 * (30 * math.log(0.75) + 10 * math.log(0.25))
    assert compare_order_models(table)["aic"] == pytest.approx([expected] * 2)
