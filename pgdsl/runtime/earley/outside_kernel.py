"""The fast kernel run backwards: outer weights (Stolcke 1995, section 5.2).

A value's outer weight is the derivative of the sentence's log probability with respect to it, so
value times outer weight is an expected count. Each step here undoes one of `kernel`.
"""

from typing import Any, NamedTuple

from pgdsl.compiler.arrays import Flags, Integers, Values
from pgdsl.compiler.tables import LANES, Closure, Tables
from pgdsl.runtime.earley.arithmetic import (
    Ring,
    is_nonzero,
    load,
    plus,
    reciprocal,
    times,
    total,
    zero_like,
)
from pgdsl.runtime.earley.kernel import Columns, Scratch
from pgdsl.runtime.earley.vectors import (
    add_scaled_row,
    add_to_category,
    clear,
    close,
    fill_row,
    padded,
)
from pgdsl.support.kernels import bare_kernel, kernel_part


class ArcsByTarget(NamedTuple):
    starts: Integers
    lefts: Integers
    weights: Values


class ReversedTables(NamedTuple):
    """Binary arcs by group, unit arcs by parent, and the closure from parents to unit children."""

    binary: ArcsByTarget
    units: ArcsByTarget
    unit_children: Closure


class Outer(NamedTuple):
    """The outer weight of each of the chart's values. Those not *used* are left unwritten."""

    row_values: Values
    rows_used: Flags
    item_values: Values
    items_used: Flags


class Sums(NamedTuple):
    """The outer weights of the tables' own weights, summed over sentences."""

    binary: Values
    units: Values
    entries: Values


@bare_kernel
def add_outer_weights(
    ring: Ring,
    tables: Tables,
    reverse: ReversedTables,
    chart: Columns,
    scratch: Scratch,
    length: int,
    outer: Outer,
    sums: Sums,
) -> None:
    """Add to *sums* for the sentence of *length* words that *chart* holds with all its rows."""
    zero = zero_like(ring, chart.weights[0])
    for item in range(chart.segment_item_starts[chart.segment_starts[length + 1]]):
        outer.items_used[item] = False

    for column in range(length, 0, -1):
        first_row, width = chart.row_starts[column], padded(column)
        row_count, category_row_count = chart.row_starts[column + 1] - first_row, 0
        fill_row(outer.row_values, chart.row_value_starts[column], row_count * width, zero)
        for row in range(row_count):
            node = chart.row_nodes[first_row + row]
            scratch.node_rows[node] = row + 1
            scratch.category_rows[category_row_count] = node
            category_row_count += node < len(tables.categories)
            outer.rows_used[node] = False

        if column == length:
            start = _row_at(chart, scratch, column, tables.start)
            outer.row_values[start] = reciprocal(ring, chart.endings[column])
        _undo_items(ring, tables, reverse.binary, chart, scratch, column, outer, sums.binary)
        for origin in range(column):
            _undo_completion(ring, chart, scratch, column, origin, outer)
            _undo_closure(
                ring, tables, reverse, chart, scratch, column, origin, category_row_count, outer
            )
        _count_units_and_word(
            ring, tables, reverse.units, chart, scratch, column, category_row_count, outer, sums
        )

        for row in range(row_count):
            node = chart.row_nodes[first_row + row]
            scratch.node_rows[node], outer.rows_used[node] = 0, False


@kernel_part
def _row_at(chart: Columns, scratch: Scratch, column: int, node: int) -> Any:
    return chart.row_value_starts[column] + (scratch.node_rows[node] - 1) * padded(column)


@kernel_part
def _products(
    ring: Ring, first: Values, first_at: int, second: Values, second_at: int, width: int
) -> Any:
    """Return the block whose total is the dot product of two rows."""
    products, lane = times(ring, load(first, first_at), load(second, second_at)), LANES
    while lane < width:
        product = times(ring, load(first, first_at + lane), load(second, second_at + lane))
        products, lane = plus(ring, products, product), lane + LANES
    return products


@kernel_part
def _undo_items(
    ring: Ring,
    tables: Tables,
    arcs: ArcsByTarget,
    chart: Columns,
    scratch: Scratch,
    column: int,
    outer: Outer,
    sums: Values,
) -> None:
    width, items = padded(column), chart.segment_item_starts
    item_base = chart.item_value_starts[column] - items[chart.segment_starts[column]] * width
    for segment in range(chart.segment_starts[column], chart.segment_starts[column + 1]):
        first_group = tables.group_starts[chart.segment_awaited[segment]]
        for item in range(items[segment], items[segment + 1]):
            if not outer.items_used[item]:
                continue
            group, start = first_group + chart.item_groups[item], item_base + item * width
            for arc in range(arcs.starts[group], arcs.starts[group + 1]):
                left = arcs.lefts[arc]
                if scratch.node_rows[left]:
                    row, weight = _row_at(chart, scratch, column, left), arcs.weights[arc]
                    products = _products(
                        ring, outer.item_values, start, chart.row_values, row, width
                    )
                    sums[arc] = plus(ring, sums[arc], total(ring, products))
                    add_scaled_row(
                        ring, outer.row_values, row, outer.item_values, start, width, weight
                    )
                    outer.rows_used[left] = True


@kernel_part
def _undo_completion(
    ring: Ring, chart: Columns, scratch: Scratch, column: int, origin: int, outer: Outer
) -> None:
    zero = zero_like(ring, chart.weights[0])
    width, items = padded(origin), chart.segment_item_starts
    item_base = chart.item_value_starts[origin] - items[chart.segment_starts[origin]] * width
    for segment in range(chart.segment_starts[origin], chart.segment_starts[origin + 1]):
        awaited = chart.segment_awaited[segment]
        if not scratch.node_rows[awaited]:
            continue
        awaited_at = _row_at(chart, scratch, column, awaited) + origin
        factor = chart.row_values[awaited_at]
        if not is_nonzero(ring, factor):
            continue
        gathered = zero_like(ring, load(chart.row_values, 0))
        for item in range(items[segment], items[segment + 1]):
            target = chart.item_targets[item]
            if not outer.rows_used[target]:
                continue
            row, start = _row_at(chart, scratch, column, target), item_base + item * width
            products = _products(ring, outer.row_values, row, chart.item_values, start, width)
            if not is_nonzero(ring, products):
                continue
            gathered = plus(ring, gathered, products)
            if not outer.items_used[item]:
                outer.items_used[item] = True
                fill_row(outer.item_values, start, width, zero)
            add_scaled_row(ring, outer.item_values, start, outer.row_values, row, width, factor)
        outer.row_values[awaited_at] = plus(
            ring, outer.row_values[awaited_at], total(ring, gathered)
        )


@kernel_part
def _undo_closure(
    ring: Ring,
    tables: Tables,
    reverse: ReversedTables,
    chart: Columns,
    scratch: Scratch,
    column: int,
    origin: int,
    category_row_count: int,
    outer: Outer,
) -> None:
    vector, zero = scratch.vector, zero_like(ring, chart.weights[0])
    for index in range(category_row_count):
        category = scratch.category_rows[index]
        at = _row_at(chart, scratch, column, category) + origin
        if is_nonzero(ring, chart.row_values[at]) and is_nonzero(ring, outer.row_values[at]):
            add_to_category(ring, vector, category, outer.row_values[at])
    close(ring, vector, reverse.unit_children, tables.lookaheads[len(tables.lookaheads) - 1])
    for index in range(category_row_count):
        category = scratch.category_rows[index]
        outer.row_values[_row_at(chart, scratch, column, category) + origin] = vector.values[
            category
        ]
        outer.rows_used[category] |= is_nonzero(ring, vector.values[category])
    clear(vector, zero)


@kernel_part
def _count_units_and_word(
    ring: Ring,
    tables: Tables,
    units: ArcsByTarget,
    chart: Columns,
    scratch: Scratch,
    column: int,
    category_row_count: int,
    outer: Outer,
    sums: Sums,
) -> None:
    width = padded(column)
    for index in range(category_row_count):
        parent = scratch.category_rows[index]
        parent_at = _row_at(chart, scratch, column, parent)
        for arc in range(units.starts[parent], units.starts[parent + 1]):
            if scratch.node_rows[units.lefts[arc]]:
                child_at = _row_at(chart, scratch, column, units.lefts[arc])
                products = _products(
                    ring, outer.row_values, parent_at, chart.row_values, child_at, width
                )
                sums.units[arc] = plus(ring, sums.units[arc], total(ring, products))

    terminal, scale = chart.terminals[column - 1], reciprocal(ring, chart.weights[column - 1])
    for entry in range(tables.entry_starts[terminal], tables.entry_starts[terminal + 1]):
        category = tables.entry_categories[entry]
        if scratch.node_rows[category]:
            weight = outer.row_values[_row_at(chart, scratch, column, category) + column - 1]
            sums.entries[entry] = plus(ring, sums.entries[entry], times(ring, weight, scale))
