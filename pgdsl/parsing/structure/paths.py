"""Closures applied to one vector, or to `LANES` of them that share each weight that is loaded.

An array of *weights* here has one axis, or else a second one for the lanes.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint64
from scipy.sparse import csr_array

from pgdsl.compute.arrays import Flags, Floats, Integers, Values
from pgdsl.compute.kernels import bare_kernel, kernel_part
from pgdsl.parsing.charts import aligned_empty
from pgdsl.parsing.exact.arithmetic import Probability, Ring, load, plus, store, times, zero_like
from pgdsl.pcfg.tables.closures import Factors
from pgdsl.pcfg.tables.records import LANES


class Paths(NamedTuple):
    """A closure as steps in turn: each multiplies a category's weight, and adds terms to it."""

    categories: Integers
    factors: Values
    term_starts: Integers
    term_sources: Integers
    term_weights: Values


def write_paths(factors: Factors) -> Paths:
    """Return the steps that go up the categories, round their loops, and down again."""
    upward, loops, downward = factors
    size = len(loops)
    steps = np.append(upward.targets, 2 * size - 1 - downward.targets)
    sources = np.append(upward.sources, downward.sources)
    weights = np.append(upward.weights, downward.weights)
    terms = csr_array((weights, (steps, sources)), (2 * size, size))
    categories = np.append(np.arange(size), np.arange(size)[::-1])
    multipliers = np.append(np.ones(size), loops[::-1])
    is_needed = (np.diff(terms.indptr) > 0) | (multipliers != 1)
    return Paths(
        categories[is_needed].astype(np.uint32),
        multipliers[is_needed],
        np.append(0, terms.indptr[1:][is_needed]).astype(np.uint32),
        terms.indices.astype(np.uint32),
        terms.data,
    )


def closed(paths: Paths, vectors: Floats, wanted: Flags | None = None) -> Floats:
    """Return a vector, or each row of *vectors*, times the closure; see `follow` for *wanted*."""
    size = vectors.shape[-1]
    wanted = np.ones(size, bool) if wanted is None else wanted
    if vectors.ndim == 1:
        follow(Probability(), paths, vector := vectors.copy(), wanted)
        return vector
    rows = np.empty(vectors.shape)
    for first in range(0, len(vectors), LANES):
        some, lanes = vectors[first : first + LANES], in_lanes(size)
        lanes[:, : len(some)] = some.T
        follow(Probability(), paths, lanes, wanted)
        rows[first : first + LANES] = lanes[:, : len(some)].T
    return rows


def in_lanes(count: int) -> Floats:
    """Return *count* blocks of zeros, of which none straddles two cache lines."""
    memory = aligned_empty(count * LANES, np.float64)
    memory.fill(0)
    return memory.reshape(count, LANES)


@kernel_part
def read(weights: Values, at: int) -> Any:
    if weights.ndim == 1:
        return weights[uint64(at)]
    return load(weights, int64(at) * LANES)


@kernel_part
def write(weights: Values, at: int, value: Any) -> None:
    if weights.ndim == 1:
        weights[uint64(at)] = value
    else:
        store(weights, int64(at) * LANES, value)


@kernel_part
def add(ring: Ring, weights: Values, at: int, value: Any) -> None:
    write(weights, at, plus(ring, read(weights, at), value))


@kernel_part
def _with_term(ring: Ring, total: Any, paths: Paths, weights: Values, term: int) -> Any:
    source = read(weights, paths.term_sources[uint64(term)])
    return plus(ring, total, times(ring, source, paths.term_weights[uint64(term)]))


@bare_kernel
def follow(ring: Ring, paths: Paths, weights: Values, wanted: Flags) -> None:
    """Multiply *weights* by the closure.

    Only the *wanted* categories come out right, and they must include all that feed them.
    """
    for step, category in enumerate(paths.categories):
        if not wanted[category]:
            continue
        # Four sums, since each addition must wait for the one before.
        first = times(ring, read(weights, category), paths.factors[step])
        second = third = fourth = zero_like(ring, first)
        term, stop = int64(paths.term_starts[step]), paths.term_starts[step + 1]
        while term + 4 <= stop:
            first = _with_term(ring, first, paths, weights, term)
            second = _with_term(ring, second, paths, weights, term + 1)
            third = _with_term(ring, third, paths, weights, term + 2)
            fourth = _with_term(ring, fourth, paths, weights, term + 3)
            term += 4
        while term < stop:
            first = _with_term(ring, first, paths, weights, term)
            term += 1
        write(weights, category, plus(ring, plus(ring, first, second), plus(ring, third, fourth)))
