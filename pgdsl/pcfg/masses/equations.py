"""Least solutions of polynomial equations whose coefficients are not negative.

Newton's method, one strongly connected component at a time (Etessami and Yannakakis 2009).
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, eye_array
from scipy.sparse.linalg import splu

from pgdsl.compute.arrays import (
    Flags,
    Floats,
    Integers,
    rows_from_starts,
    starts_from_rows,
    sum_by,
    take_rows,
)
from pgdsl.compute.graphs import find_components, group_positions

_MOST_NEWTON_STEPS = 200
_ROUNDING = 1e-13
#: A component whose spectral radius is this close to 1 is taken to be critical.
_CRITICAL_MARGIN = 1e-12
#: From this many unknowns on, factoring fills a matrix, and a series is tried first.
_FEWEST_FOR_SERIES = 1000
_MOST_SERIES_TERMS = 1500


class Equations(NamedTuple):
    """Each unknown equals its constant plus its terms: a coefficient times some unknowns."""

    constants: Floats
    owners: Integers
    coefficients: Floats
    factor_starts: Integers
    factors: Integers

    def select(self, terms: Integers) -> "Equations":
        """Return the equations with only these terms."""
        starts, positions = take_rows(self.factor_starts, terms)
        return Equations(
            self.constants,
            self.owners[terms],
            self.coefficients[terms],
            starts,
            self.factors[positions],
        )

    def terms_at(self, values: Floats) -> Floats:
        """Return the value of each term."""
        products = np.multiply.reduceat(np.append(values[self.factors], 1), self.factor_starts)[:-1]
        return self.coefficients * np.where(np.diff(self.factor_starts) > 0, products, 1)

    def right_sides_at(self, values: Floats) -> Floats:
        """Return the value of each equation's right side."""
        return self.constants + sum_by(self.owners, self.terms_at(values), len(self.constants))

    def products_before(self, values: Floats) -> Floats:
        """Return for each factor the product of those before it in its term."""
        lengths = np.diff(self.factor_starts)
        products = np.ones(len(self.factors))
        terms = np.flatnonzero(lengths > 1)
        for offset in range(1, lengths.max(initial=0)):
            terms = terms[lengths[terms] > offset]
            here = self.factor_starts[terms] + offset
            products[here] = products[here - 1] * values[self.factors[here - 1]]
        return products

    def slopes_at(self, values: Floats) -> Floats:
        """Return for each factor the derivative of its term with respect to it."""
        mirrored = self._replace(
            factor_starts=len(self.factors) - self.factor_starts[::-1], factors=self.factors[::-1]
        )
        others = self.products_before(values) * mirrored.products_before(values)[::-1]
        return self.coefficients[rows_from_starts(self.factor_starts)] * others

    def factor_owners(self) -> Integers:
        """Return for each factor the unknown in whose equation it stands."""
        return self.owners[rows_from_starts(self.factor_starts)]


def linear_equations(
    constants: Floats, owners: Integers, coefficients: Floats, factors: Integers
) -> Equations:
    """Return equations in which each term has one factor."""
    return Equations(constants, owners, coefficients, np.arange(len(owners) + 1), factors)


def least_solution(equations: Equations) -> Floats:
    """Return the least solution that is not negative; it is infinite where sums diverge."""
    count = len(equations.constants)
    equations = equations.select(np.flatnonzero(_positive_terms(equations)))
    components = find_components(count, equations.factor_owners(), equations.factors)
    # At each height, all that is on no cycle is solved at once, and then each cycle.
    stages = components.heights * (count + 1) + np.where(
        components.cyclic, components.numbers + 1, 0
    )
    solution = equations.constants.copy()
    local_numbers = np.full(count, -1)
    for terms in group_positions(stages[equations.owners]):
        stage = equations.select(terms)
        if not components.cyclic[stage.owners[0]]:
            np.add.at(solution, stage.owners, stage.terms_at(solution))
            continue
        members = np.unique(stage.owners)
        constants = solution[members]
        local_numbers[members] = np.arange(len(members))
        solution[members] = 1
        is_member = local_numbers[stage.factors] >= 0
        member_terms = rows_from_starts(stage.factor_starts)[is_member]
        solution[members] = _solve_cycle(
            Equations(
                constants,
                local_numbers[stage.owners],
                stage.terms_at(solution),
                starts_from_rows(member_terms, len(terms)),
                local_numbers[stage.factors[is_member]],
            )
        )
        local_numbers[members] = -1
    return solution


def expected_term_counts(equations: Equations, solution: Floats, draws: Floats) -> Floats:
    """Return how often each term is expected in trees drawn, *draws* times, from each unknown."""
    per_weight = np.divide(draws, solution, out=np.zeros(len(draws)), where=solution > 0)
    slopes = equations.slopes_at(solution) * (solution[equations.factors] > 0)
    outer = least_solution(
        linear_equations(per_weight, equations.factors, slopes, equations.factor_owners())
    )
    terms = equations.terms_at(solution)
    return np.where(terms > 0, outer[equations.owners], 0) * terms


def _positive_terms(equations: Equations) -> Flags:
    """Return which terms are above zero in the least solution."""
    terms_of_factors = rows_from_starts(equations.factor_starts)
    users = terms_of_factors[np.argsort(equations.factors, kind="stable")]
    user_starts = starts_from_rows(equations.factors, len(equations.constants))
    zero_factors = np.diff(equations.factor_starts) + (equations.coefficients <= 0)
    positive = equations.constants > 0
    positive[equations.owners[zero_factors == 0]] = True
    newly_positive = np.flatnonzero(positive)
    while len(newly_positive):
        terms = users[take_rows(user_starts, newly_positive)[1]]
        np.subtract.at(zero_factors, terms, 1)
        owners = np.unique(equations.owners[terms[zero_factors[terms] == 0]])
        newly_positive = owners[~positive[owners]]
        positive[newly_positive] = True
    return np.asarray(zero_factors == 0)


def _solve_cycle(equations: Equations) -> Floats:
    ones = np.ones(len(equations.constants))
    diverging = np.full(len(ones), np.inf)
    if np.isinf(equations.coefficients).any() or np.isinf(equations.constants).any():
        return diverging

    if np.diff(equations.factor_starts).max() == 1:
        if _linear_step(equations, ones, ones, 1 - _CRITICAL_MARGIN) is None:
            return diverging
        solution = _linear_step(equations, ones, equations.right_sides_at(0 * ones))
        return diverging if solution is None else solution

    # At a double root Newton's method loses half of the digits, and half again in each component
    # above. A proper grammar can have such a root only at 1, so try that first.
    is_proper = np.abs(equations.right_sides_at(ones) - 1).max() < _ROUNDING
    if is_proper and _linear_step(equations, ones, ones, 1 + _CRITICAL_MARGIN) is not None:
        return ones

    values = 0 * ones
    for _ in range(_MOST_NEWTON_STEPS):
        residual = equations.right_sides_at(values) - values
        is_close = (np.abs(residual) <= _ROUNDING * values).all()
        step = _linear_step(equations, values, np.maximum(residual, 0))
        if step is None:
            return values if is_close else diverging
        values = values + step
        if is_close and (step <= _ROUNDING * values).all():
            break
    return values


def _linear_step(
    equations: Equations, values: Floats, residual: Floats, diagonal: float = 1
) -> Floats | None:
    """Solve (diagonal - Jacobian) step = residual; None if the spectral radius is too large."""
    size = len(values)
    entries = (equations.slopes_at(values), (equations.factor_owners(), equations.factors))
    jacobian = csc_array(entries, shape=(size, size))
    if size >= _FEWEST_FOR_SERIES:
        total = sum_of_series(csc_array(jacobian / diagonal), residual / diagonal)
        if total is not None:
            return total
    matrix = diagonal * eye_array(size, format="csc") - jacobian
    try:
        # Pivots on the diagonal avoid all cancellation off it, so tiny values keep their digits.
        factored = splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    except RuntimeError:
        return None
    step: Floats = factored.solve(residual)
    return step if np.isfinite(step).all() and (step >= 0).all() else None


def sum_of_series(matrix: csc_array, first: Floats) -> Floats | None:
    """Return (1 + matrix + matrix² + ...) first, unless that is slow to converge or diverges.

    Nothing is negative, so nothing cancels, and each value is summed to its own last digit.
    """
    rows, term, total = matrix.tocsr(), first, first.copy()
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(_MOST_SERIES_TERMS):
            term = rows @ term
            total += term
            if (term <= np.finfo(float).eps / 8 * total).all():
                return total if np.isfinite(total).all() else None
    return None
