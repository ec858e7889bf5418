"""Prefix probabilities from inner weights (Jelinek and Lafferty 1991), `LANES` columns at once.

The left-corner closure is the largest table by far, and this way several sentences share each pass
through it.
"""

from typing import Any, NamedTuple

from numba import uint64

from pgdsl.compute.arrays import Integers, Values
from pgdsl.compute.kernels import bare_kernel, kernel_part
from pgdsl.parsing.dense.inner import Spans, sum_terms
from pgdsl.parsing.dense.programs import STRETCH
from pgdsl.parsing.dense.rows import (
    Rows,
    Workspace,
    add_products,
    stretch_of,
    take_sums,
    write_rows,
)
from pgdsl.parsing.dense.schedule import IDLE, Passes, column_within
from pgdsl.parsing.dense.substitution import Substitution
from pgdsl.parsing.exact.arithmetic import Ring, load, one_like, plus, store, times, zero_like
from pgdsl.parsing.exact.kernel import END
from pgdsl.parsing.exact.vectors import add_block, fill_row
from pgdsl.parsing.token_vectors import Tokens, token_at
from pgdsl.pcfg.tables.records import LANES


class Prediction(NamedTuple):
    """What the forward kernel runs on. It has a slot for each category."""

    left_corners: Substitution
    category_count: int
    start_slot: int
    #: For each group of arcs, the slots of its head and of the category that it awaits.
    head_slots: Integers
    awaited_slots: Integers


class Prefixes(NamedTuple):
    """The forward weights of several sentences."""

    passes: Passes
    #: The weight with which each group's head is predicted. Column c has row c + 1.
    heads: Rows
    #: For each token, the weight of all sentences that begin with those up to it.
    weights: Values
    #: Empty, or for each pass a block for each category.
    categories: Values


@bare_kernel
def find_prefix_weights(
    ring: Ring, tables: Prediction, chart: Spans, found: Prefixes, work: Workspace, tokens: Tokens
) -> None:
    passes, slots, size = found.passes, work.slots, tables.category_count * LANES
    closure, zero = tables.left_corners, zero_like(ring, slots[0])
    for turn in range(len(passes.columns)):
        fill_row(slots, 0, LANES + size, zero)
        _await(ring, tables, chart, found.heads, work, passes.columns[turn])
        if turn == 0:
            slots[tables.start_slot] = one_like(ring, zero)
        _predict(ring, closure, slots)

        for lane in range(LANES):
            work.lane_rows[0, lane] = passes.columns[turn, lane] - IDLE
        for stretch in range(found.heads.blocks.shape[1]):
            write_rows(ring, work, tables.head_slots, stretch, found.heads, work.lane_rows[0])
        if len(found.categories):
            for at in range(0, size, LANES):
                store(found.categories, turn * size + at, load(slots, LANES + at))
            for row in range(closure.first_leaf, len(closure.row_slots)):
                at = turn * size + closure.row_slots[row] - LANES
                add_block(ring, found.categories, at, _row_sum(ring, closure, slots, row))

        for listed in range(passes.token_starts[turn], passes.token_starts[turn + 1]):
            at = passes.tokens[listed]
            column, token = chart.columns.before[at], token_at(tokens, at)
            weights = zero_like(ring, load(slots, 0))
            for entry in range(len(token.weights)):
                category = token.categories[entry]
                predicted = _row_sum(ring, closure, slots, closure.leaf_rows[category])
                predicted = plus(ring, predicted, load(slots, (1 + category) * LANES))
                weights = plus(ring, weights, times(ring, predicted, token.weights[entry]))
            store(slots, LANES + size, weights)
            weight = slots[LANES + size + passes.places[column] % LANES]
            found.weights[at] = chart.wholes[column] if tokens.keys[at] == END else weight


@kernel_part
def _await(
    ring: Ring, tables: Prediction, chart: Spans, heads: Rows, work: Workspace, ends: Integers
) -> None:
    """Add up the forward weight of the items of each lane's column, by the category they await."""
    columns, stretch_count = chart.columns, heads.blocks.shape[1]
    for lane in range(LANES):
        column = ends[lane]
        for origin in range(0 if column == IDLE else columns.lengths[column]):
            span = columns.span_starts[column] + origin
            row = column_within(columns, column, origin) + 1
            for stretch in range(stretch_count):
                add_products(
                    ring,
                    (work.sums, (stretch * LANES + lane) * STRETCH),
                    stretch_of(chart.items, span, stretch),
                    stretch_of(heads, row, stretch),
                    chart.items.blocks[span, stretch] & heads.blocks[row, stretch],
                )
    for group in range(0, heads.width, LANES):
        square = take_sums(ring, work.sums, group // STRETCH * LANES * STRETCH + group % STRETCH)
        for member in range(LANES):
            slot = tables.awaited_slots[uint64(group + member)]
            add_block(ring, work.slots, slot, square[member])


@kernel_part
def _predict(ring: Ring, closure: Substitution, slots: Values) -> None:
    for row in range(closure.first_leaf):
        add_block(ring, slots, closure.row_slots[row], _row_sum(ring, closure, slots, row))


@kernel_part
def _row_sum(ring: Ring, closure: Substitution, slots: Values, row: int) -> Any:
    start, stop = closure.term_starts[uint64(row)], closure.term_starts[uint64(row + 1)]
    sums = sum_terms(ring, slots, closure.term_slots, closure.term_weights, start, stop)
    return plus(ring, plus(ring, sums[0], sums[1]), plus(ring, sums[2], sums[3]))
