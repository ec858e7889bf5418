"""The fast Earley-Stolcke kernel (Stolcke 1995), exact and without pruning.

Column k of the chart stands after k words. Stolcke's states are never made one by one. A *row*
holds a node's inner probabilities (his gamma) for all origins at once, and so does an *item*, which
stands for all states that await one category and lead to one node. Prediction is one product with
the left-corner closure. Each word's weight is divided by its conditional probability as it is
scanned, so a prefix always weighs one. A column is built when the word after it is known, and
keeps only what can go on with that word, which changes no result.
"""

from typing import Any, NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from pgdsl.compiler.arrays import Flags, Integers, Values
from pgdsl.compiler.tables import LANES, Tables
from pgdsl.runtime.earley.arithmetic import (
    Ring,
    is_nonzero,
    load,
    may_underflow,
    one_like,
    only_where,
    plus,
    reciprocal,
    store,
    times,
    total,
    zero_like,
)
from pgdsl.runtime.earley.vectors import (
    NO_BIT,
    CategoryVector,
    add_scaled_row,
    add_to_category,
    bit_after,
    clear,
    close,
    fill_row,
    has_bit,
    padded,
    set_bit,
)
from pgdsl.support.kernels import bare_kernel, kernel_part

#: In place of a terminal: the sentence's end; a word not yet known; a word outside the grammar.
END, ANY_WORD, NO_WORD = -1, -2, -3


class Columns(NamedTuple):
    """The chart. Each ``*_starts`` says where a column's, or a segment's, share of an array begins.

    A column's items are sorted into *segments*, one for each awaited category.
    """

    #: One number: how many columns are built.
    count: Integers
    #: The terminal after each column, its conditional weight, and that of ending there instead.
    terminals: Integers
    weights: Values
    endings: Values
    strained: Flags
    #: The forward weight with which each category is predicted; see `predicted_at`.
    predicted: Values
    predicted_blocks: Integers
    segment_starts: Integers
    segment_awaited: Integers
    segment_item_starts: Integers
    item_groups: Integers
    item_targets: Integers
    item_value_starts: Integers
    item_values: Values
    #: Rows are overwritten by the next column's, unless *keeps_rows* is set.
    keeps_rows: bool
    row_starts: Integers
    row_nodes: Integers
    row_value_starts: Integers
    row_values: Values


class Scratch(NamedTuple):
    """Working space; all zero between columns, but for the lookahead and the lists."""

    lookahead: Integers
    vector: CategoryVector
    #: One more than the position of each node's row in this column; 0 if it has none.
    node_rows: Integers
    category_rows: Integers
    marked_runs: Integers
    group_values: Values
    #: One byte for each group, and the same memory read eight at a time.
    group_marks: Integers
    group_mark_words: Integers


@bare_kernel
def read_sentences(
    ring: Ring,
    tables: Tables,
    chart: Columns,
    scratch: Scratch,
    filtered: bool,
    terminals: Integers,
    sentence_starts: Integers,
    first_sentence: int,
    weights: Values,
    strained: Flags,
) -> int:
    """Fill in each terminal's conditional weight, up to the first zero in each sentence.

    Columns that a sentence shares with the one before are kept. Returns the number of the sentence
    for which the chart lacks room, or else the number of sentences.
    """
    for sentence in range(first_sentence, len(sentence_starts) - 1):
        start = sentence_starts[sentence]
        for column in range(sentence_starts[sentence + 1] - start):
            terminal = terminals[start + column]
            if column >= chart.count[0] or chart.terminals[column] != terminal:
                chart.count[0] = column
                if not _has_room(tables, chart, column):
                    return sentence
                chart.terminals[column] = terminal
                _look_ahead(tables, scratch.lookahead, terminal if filtered else ANY_WORD)
                _build_column(ring, tables, chart, scratch, column)
                chart.count[0] = column + 1
            weights[start + column] = chart.weights[column]
            strained[sentence] |= chart.strained[column]
            if not is_nonzero(ring, chart.weights[column]):
                break
    return len(sentence_starts) - 1


@kernel_part
def predicted_at(tables: Tables, category: int, column: int) -> int:
    """Return a position in ``predicted``, where a block holds one category at several origins."""
    return (column & -LANES) * len(tables.categories) + category * LANES + (column & (LANES - 1))


@kernel_part
def _has_room(tables: Tables, chart: Columns, column: int) -> bool:
    width, groups, nodes = padded(column), len(tables.group_targets), len(tables.node_heads)
    segment = chart.segment_starts[column]
    return bool(
        (segment + len(tables.categories) < len(chart.segment_awaited))
        & (chart.segment_item_starts[segment] + groups <= len(chart.item_groups))
        & (chart.item_value_starts[column] + groups * width <= len(chart.item_values))
        & (chart.row_starts[column] + nodes <= len(chart.row_nodes))
        & (chart.row_value_starts[column] + nodes * width <= len(chart.row_values))
    )


@kernel_part
def _look_ahead(tables: Tables, lookahead: Integers, terminal: int) -> None:
    for index in range(len(lookahead)):
        lookahead[index] = -1 if terminal == ANY_WORD else 0
    if terminal >= 0:
        for entry in range(tables.entry_starts[terminal], tables.entry_starts[terminal + 1]):
            row = tables.lookahead_rows[tables.entry_categories[entry]]
            for index in range(len(lookahead)):
                lookahead[index] |= tables.lookaheads[row, index]


@kernel_part
def _build_column(
    ring: Ring, tables: Tables, chart: Columns, scratch: Scratch, column: int
) -> None:
    zero = zero_like(ring, chart.weights[0])
    chart.strained[column] = False
    row_count = 0
    if column == 0:
        chart.endings[0] = tables.empty_sentence[0]
        add_to_category(ring, scratch.vector, tables.start, one_like(ring, zero))
    else:
        _scan(ring, tables, chart, scratch.vector, column - 1)
        row_count = _complete(ring, tables, chart, scratch, column)
    _await(ring, tables, chart, scratch, column, row_count)
    _predict(ring, tables, chart, scratch, column)

    for row in range(row_count):
        scratch.node_rows[chart.row_nodes[chart.row_starts[column] + row]] = 0
    kept = row_count * chart.keeps_rows
    chart.row_starts[column + 1] = chart.row_starts[column] + kept
    chart.row_value_starts[column + 1] = chart.row_value_starts[column] + kept * padded(column)

    terminal = chart.terminals[column]
    weight = chart.endings[column] if terminal == END else zero
    if terminal == ANY_WORD:
        weight = one_like(ring, zero)
    elif terminal >= 0:
        for entry in range(tables.entry_starts[terminal], tables.entry_starts[terminal + 1]):
            predicted = chart.predicted[
                predicted_at(tables, tables.entry_categories[entry], column)
            ]
            weight = plus(ring, weight, times(ring, predicted, tables.entry_weights[entry]))
    chart.weights[column] = weight


@kernel_part
def _scan(ring: Ring, tables: Tables, chart: Columns, inner: CategoryVector, origin: int) -> None:
    terminal, scale = chart.terminals[origin], reciprocal(ring, chart.weights[origin])
    for entry in range(tables.entry_starts[terminal], tables.entry_starts[terminal + 1]):
        category = tables.entry_categories[entry]
        if is_nonzero(ring, chart.predicted[predicted_at(tables, category, origin)]):
            add_to_category(ring, inner, category, times(ring, tables.entry_weights[entry], scale))


@kernel_part
def _complete(ring: Ring, tables: Tables, chart: Columns, scratch: Scratch, column: int) -> int:
    """Make this column's rows, and return their number (section 4.5.2).

    An origin's categories are final once all later origins have advanced their items.
    """
    inner, node_rows, rows = scratch.vector, scratch.node_rows, chart.row_values
    zero = zero_like(ring, chart.weights[0])
    width, category_count = padded(column), len(tables.categories)
    # With this offset, entries of node_rows index the rows directly.
    row_base = chart.row_value_starts[column] - width
    everything = tables.lookaheads[len(tables.lookaheads) - 1]
    row_count = category_row_count = 0

    for origin in range(column - 1, -1, -1):
        for index in range(category_row_count):
            category = scratch.category_rows[index]
            value = rows[row_base + node_rows[category] * width + origin]
            if is_nonzero(ring, value):
                inner.values[category] = value
                set_bit(inner.blocks, category // LANES)
        chart.strained[column] |= close(ring, inner, tables.unit_parents, everything)

        block = bit_after(inner.blocks, NO_BIT)
        while block != NO_BIT:
            for category in range(block * LANES, (block + 1) * LANES):
                if not is_nonzero(ring, inner.values[category]):
                    continue
                if not is_nonzero(ring, chart.predicted[predicted_at(tables, category, origin)]):
                    continue
                if node_rows[category] == 0:
                    row_count, category_row_count = _add_row(
                        tables,
                        chart,
                        scratch,
                        column,
                        category,
                        row_count,
                        category_row_count,
                        zero,
                    )
                rows[row_base + node_rows[category] * width + origin] = inner.values[category]
            block = bit_after(inner.blocks, block)

        item_width = padded(origin)
        first_item = chart.segment_item_starts[chart.segment_starts[origin]]
        item_base = chart.item_value_starts[origin] - first_item * item_width
        for segment in range(chart.segment_starts[origin], chart.segment_starts[origin + 1]):
            factor = inner.values[chart.segment_awaited[segment]]
            if not is_nonzero(ring, factor):
                continue
            items = chart.segment_item_starts
            for item in range(items[segment], items[segment + 1]):
                target = chart.item_targets[item]
                if node_rows[target] == 0:
                    if target >= category_count and not has_bit(scratch.lookahead, target):
                        continue
                    row_count, category_row_count = _add_row(
                        tables, chart, scratch, column, target, row_count, category_row_count, zero
                    )
                into, start = row_base + node_rows[target] * width, item_base + item * item_width
                add_scaled_row(ring, rows, into, chart.item_values, start, item_width, factor)

        chart.endings[column] = inner.values[tables.start]
        clear(inner, zero)
    return row_count


@kernel_part
def _add_row(
    tables: Tables,
    chart: Columns,
    scratch: Scratch,
    column: int,
    node: int,
    row_count: int,
    category_row_count: int,
    zero: Any,
) -> tuple[int, int]:
    width = padded(column)
    fill_row(chart.row_values, chart.row_value_starts[column] + row_count * width, width, zero)
    chart.row_nodes[chart.row_starts[column] + row_count] = node
    scratch.node_rows[node] = row_count + 1
    scratch.category_rows[category_row_count] = node
    return row_count + 1, category_row_count + (node < len(tables.categories))


@kernel_part
def mark_runs(tables: Tables, scratch: Scratch, node: int) -> None:
    """Mark the runs out of *node* whose awaited category can begin with the next word."""
    for index in range(tables.node_run_starts[node], tables.node_run_starts[node + 1]):
        run, can_begin = (
            tables.node_runs[index],
            has_bit(scratch.lookahead, tables.node_run_awaited[index]),
        )
        scratch.marked_runs[run >> 6] |= can_begin << (run & 63)


@kernel_part
def _await(
    ring: Ring, tables: Tables, chart: Columns, scratch: Scratch, column: int, row_count: int
) -> None:
    """Make this column's items from its rows, and add up the demand for each category."""
    width = padded(column)
    row_base = chart.row_value_starts[column] - width
    for row in range(row_count):
        mark_runs(tables, scratch, chart.row_nodes[chart.row_starts[column] + row])

    chart.segment_starts[column + 1] = chart.segment_starts[column]
    chart.item_value_starts[column + 1] = chart.item_value_starts[column]
    run = bit_after(scratch.marked_runs, NO_BIT)
    while run != NO_BIT:
        awaited = tables.run_awaited[run]
        while run != NO_BIT and tables.run_awaited[run] == awaited:
            start = row_base + scratch.node_rows[tables.run_lefts[run]] * width
            for arc in range(tables.run_arc_starts[run], tables.run_arc_starts[run + 1]):
                group, weight = tables.arc_groups[arc], tables.arc_weights[arc]
                scratch.group_marks[group] = 1
                into = group * width
                add_scaled_row(
                    ring, scratch.group_values, into, chart.row_values, start, width, weight
                )
            run = bit_after(scratch.marked_runs, run)
        _add_segment(ring, tables, chart, scratch, column, awaited)
    for index in range(len(scratch.marked_runs)):
        scratch.marked_runs[index] = 0


@kernel_part
def _add_segment(
    ring: Ring, tables: Tables, chart: Columns, scratch: Scratch, column: int, awaited: int
) -> None:
    """Keep the marked groups as items, at the origins where their rule's head was predicted."""
    zero = zero_like(ring, chart.weights[0])
    nothing = zero_like(ring, load(scratch.group_values, 0))
    width, segment = padded(column), chart.segment_starts[column + 1]
    item, into = chart.segment_item_starts[segment], chart.item_value_starts[column + 1]
    first_group = tables.group_starts[awaited]
    demand, strained = nothing, False

    for index in range((tables.group_starts[awaited + 1] - first_group + 7) >> 3):
        marks, scratch.group_mark_words[index] = scratch.group_mark_words[index], 0
        while marks:
            group = 8 * index + (trailing_zeros(marks) >> 3)
            marks &= marks - 1
            target = tables.group_targets[first_group + group]
            head, is_kept = tables.node_heads[target], False
            for lane in range(0, width, LANES):
                predicted = load(chart.predicted, predicted_at(tables, head, lane))
                inner = only_where(
                    ring, predicted, load(scratch.group_values, group * width + lane)
                )
                store(scratch.group_values, group * width + lane, zero)
                store(chart.item_values, into + lane, inner)
                demand = plus(ring, demand, times(ring, inner, predicted))
                is_kept |= is_nonzero(ring, inner)
                strained |= may_underflow(ring, inner)
            chart.item_groups[item], chart.item_targets[item] = group, target
            item, into = item + is_kept, into + is_kept * width

    chart.strained[column] |= strained
    if item > chart.segment_item_starts[segment]:
        add_to_category(ring, scratch.vector, awaited, total(ring, demand))
        chart.segment_awaited[segment], chart.segment_item_starts[segment + 1] = awaited, item
        chart.segment_starts[column + 1], chart.item_value_starts[column + 1] = segment + 1, into


@kernel_part
def _predict(ring: Ring, tables: Tables, chart: Columns, scratch: Scratch, column: int) -> None:
    """Turn the demand into the forward weight of every left corner (section 4.5.1)."""
    demand, blocks = scratch.vector, chart.predicted_blocks[column]
    zero = zero_like(ring, chart.weights[0])
    chart.strained[column] |= close(ring, demand, tables.left_corners, scratch.lookahead)

    # The blocks that an earlier sentence filled are overwritten too.
    for index in range(len(blocks)):
        blocks[index], demand.blocks[index] = (
            demand.blocks[index],
            demand.blocks[index] | blocks[index],
        )
    block = bit_after(demand.blocks, NO_BIT)
    while block != NO_BIT:
        for category in range(block * LANES, (block + 1) * LANES):
            value = demand.values[category] if has_bit(scratch.lookahead, category) else zero
            chart.predicted[predicted_at(tables, category, column)] = value
        block = bit_after(demand.blocks, block)
    clear(demand, zero)
