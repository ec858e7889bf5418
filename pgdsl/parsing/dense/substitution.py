"""The left-corner closure as sums in place."""

from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Integers, Values, starts_from_lengths, starts_from_rows
from pgdsl.parsing.dense.programs import ZERO, loop_edges, slot_numbers, slot_positions
from pgdsl.parsing.exact.arithmetic import SUMS_AT_ONCE
from pgdsl.pcfg.tables.closures import Edges, join_edges, sweep_edges
from pgdsl.pcfg.tables.records import Closure


class Substitution(NamedTuple):
    """*Rows* that each add terms to a category's slot, and must go in turn.

    Category c has slot c + 1, after `ZERO`. The last rows are those of the *leaves*, which nothing
    reads but words. A word needs few of them, so they are summed only when it does.
    """

    row_slots: Integers
    #: Each row's terms are padded to a multiple of `SUMS_AT_ONCE`.
    term_starts: Integers
    term_slots: Integers
    term_weights: Values
    first_leaf: int
    #: For each category, its row as a leaf, or else the last row, which is empty.
    leaf_rows: Integers


def write_substitution(closure: Closure, heads: Integers) -> Substitution:
    """Lay out a *closure* of which the *heads* are always wanted."""
    downward = sweep_edges(closure.downward)
    is_leaf = np.ones(len(closure.loops), bool)
    is_leaf[heads] = is_leaf[downward.sources] = False
    factors = (
        (sweep_edges(closure.upward), 1),
        (loop_edges(closure.loops), 1),
        (downward.select(~is_leaf[downward.targets]), -1),
        (downward.select(is_leaf[downward.targets]), 1),
    )
    categories, parts = np.zeros(0, np.int64), []
    for edges, direction in factors:
        turns = direction * edges.targets.astype(np.int64)
        order, first_row = np.argsort(turns, kind="stable"), len(categories)
        distinct, rows = np.unique(turns[order], return_inverse=True)
        parts.append(Edges(edges.sources[order] + 1, first_row + rows, edges.weights[order]))
        categories = np.append(categories, abs(distinct))
    leaf_rows = np.full(len(is_leaf), len(categories), np.uint32)
    leaf_rows[categories[first_row:]] = range(first_row, len(categories))

    sources, owners, weights = join_edges(parts)
    starts = starts_from_rows(owners, len(categories) + 1)
    term_starts = starts_from_lengths(-(-np.diff(starts) // SUMS_AT_ONCE) * SUMS_AT_ONCE)
    places, count = np.arange(len(owners)) + (term_starts - starts)[owners], term_starts[-1]
    term_slots, term_weights = np.full(count, ZERO), np.ones(count, weights.dtype)
    term_slots[places], term_weights[places] = sources, weights
    return Substitution(
        slot_positions(categories + 1),
        term_starts.astype(np.uint32),
        slot_numbers(term_slots, len(is_leaf) + 1),
        term_weights,
        first_row,
        leaf_rows,
    )
