"""How often a grammar expects its words."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgdsl import Model
from pgdsl.pcfg.masses.equations import least_solution, linear_equations


def test_a_word_is_expected_as_often_as_all_its_categories_give_it():
    """There are 1.5 noun phrases a sentence, of which one in three follows *en*."""
    model = Model.from_text("""
    S -> NP V
    NP -> N 'en' NP [1] | N [2]
    N -> 'uil' [3] | 'vlieg' [1]
    V -> 'roept' [1] | 'vlieg' [1] | [2]""")
    expected = {"uil": 1.125, "vlieg": 0.375 + 0.25, "en": 0.5, "roept": 0.25}
    assert model.word_frequencies() == pytest.approx(expected)


@given(st.integers(0, 1000), st.sampled_from([0.1, 0.9, 0.999, 1.0, 1.01, 3.0]))
def test_a_large_cycle_is_solved_whether_its_series_is_quick_slow_or_divergent(seed, radius):
    """In its own scale, each unknown is 1 plus *radius* times the mean of two others."""
    random, size = np.random.default_rng(seed), 1000
    scales = 10.0 ** random.uniform(-30, 0, size)
    owners = np.tile(np.arange(size), 2)
    factors = (owners + np.append(np.ones(size, int), random.integers(2, 9, size))) % size
    coefficients = radius / 2 * scales[owners] / scales[factors]
    solution = least_solution(linear_equations(scales, owners, coefficients, factors))
    expected = scales / (1 - radius) if radius < 1 else np.full(size, np.inf)
    np.testing.assert_allclose(solution, expected, rtol=1e-11)
