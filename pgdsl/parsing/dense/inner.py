"""The inner weights of sentences, span by span.

The sparse kernel looks for each weight that is not zero, which does not pay when few are zero. Here
`LANES` spans go through the grammar together, and share each weight that is loaded.
"""

from typing import Any, NamedTuple

from numba import int64, uint64

from pgdsl.compute.arrays import Integers, Values
from pgdsl.compute.kernels import bare_kernel, kernel_part
from pgdsl.parsing.dense.programs import STRETCH, Program, Programs
from pgdsl.parsing.dense.rows import (
    Rows,
    Workspace,
    add_products,
    stretch_of,
    sums_to_slots,
    write_rows,
)
from pgdsl.parsing.dense.schedule import IDLE, SPARE_ROW, Columns, Steps, column_within, span_at
from pgdsl.parsing.exact.arithmetic import (
    SUMS_AT_ONCE,
    Ring,
    load,
    next_numbers,
    plus,
    spread,
    store,
    times,
    zero_like,
)
from pgdsl.parsing.exact.vectors import fill_row
from pgdsl.parsing.token_vectors import Tokens, token_at
from pgdsl.pcfg.tables.records import LANES

#: Neighbouring steps read mostly the same rows. So the first step of a *round* adds up what it can
#: for the whole round, while those rows are in the processor's cache. The first of its second half
#: does so for that half, and so on.
STEPS_A_ROUND = 8


class Splits(NamedTuple):
    """Working space: the ways to split a span that one step adds up."""

    #: For each, the rows of its item and of what that awaits, and its span's place in the round.
    lefts: Integers
    rights: Integers
    places: Integers
    #: For each split and stretch, the bit set of the blocks that both rows have.
    blocks: Integers
    #: For each place, how many splits of its span have been added up.
    done: Integers


class Spans(NamedTuple):
    """The chart of several sentences."""

    columns: Columns
    steps: Steps
    #: The weight of what comes before the awaited category, and that category's own.
    items: Rows
    awaited: Rows
    #: The inner weight of the programs' first category over each whole column.
    wholes: Values
    #: Empty, or for each step a block for each of the programs' categories.
    categories: Values
    splits: Splits


@bare_kernel
def find_inner_weights(
    ring: Ring, programs: Programs, chart: Spans, work: Workspace, tokens: Tokens
) -> None:
    columns, steps, kept = chart.columns, chart.steps, 0
    stretch_count = chart.items.blocks.shape[1]
    for step in range(len(steps.columns)):
        has_words = steps.lengths[step, 0] == 1
        program = programs.for_words if has_words else programs.for_phrases
        if has_words:
            _enter_words(ring, programs, chart, work.slots, tokens, step)
        else:
            _join(ring, chart, work, step)

        for lane in range(LANES):
            column, span = steps.columns[step, lane], SPARE_ROW
            if column != IDLE:
                span = span_at(columns, column, steps.lengths[step, lane])
            work.lane_rows[0, lane], work.lane_rows[1, lane] = span, steps.awaited_rows[span]
        for stage in range(2 * stretch_count):
            run_stage(ring, program, work.slots, stage)
            side, stretch = stage // stretch_count, stage % stretch_count
            rows, outputs = chart.awaited if side else chart.items, program.output_slots[side]
            write_rows(ring, work, outputs, stretch, rows, work.lane_rows[side])

        for lane in range(LANES):
            if steps.columns[step, lane] != IDLE:
                # A column's last span is the whole of it.
                whole = work.slots[program.category_slots[0] + lane]
                chart.wholes[steps.columns[step, lane]] = whole
        if len(chart.categories):
            for slot in program.category_slots:
                store(chart.categories, kept, load(work.slots, slot))
                kept += LANES


@kernel_part
def _enter_words(
    ring: Ring, programs: Programs, chart: Spans, slots: Values, tokens: Tokens, step: int
) -> None:
    """Give each category's slot its weight for the last token of each lane's column."""
    columns, starts = chart.columns, programs.entry_starts
    fill_row(slots, 0, (1 + programs.for_words.input_count) * LANES, zero_like(ring, slots[0]))
    for lane in range(LANES):
        column = chart.steps.columns[step, lane]
        if column != IDLE:
            token = token_at(tokens, columns.first_tokens[column] + columns.lengths[column] - 1)
            for entry in range(len(token.weights)):
                category, weight = token.categories[entry], token.weights[entry]
                for edge in range(starts[category], starts[category + 1]):
                    at = uint64(programs.entry_slots[edge] + lane)
                    slots[at] = plus(
                        ring, slots[at], times(ring, weight, programs.entry_weights[edge])
                    )


@kernel_part
def _join(ring: Ring, chart: Spans, work: Workspace, step: int) -> None:
    """Give each group's slot its item times its awaited category, over all ways to split a span."""
    count, items, splits, turn = 0, chart.items, chart.splits, step % STEPS_A_ROUND
    stop = min(step + (turn & -turn if turn else STEPS_A_ROUND), len(chart.steps.columns))
    for lane in range(LANES):
        for later in range(step, stop):
            count = _list_splits(chart, later, lane, step, count)
    for stretch in range(items.blocks.shape[1]):
        sums = work.sums[stretch * STEPS_A_ROUND * LANES * STRETCH :]
        for split in range(count):
            add_products(
                ring,
                (sums, splits.places[split] * STRETCH),
                stretch_of(items, splits.lefts[split], stretch),
                stretch_of(chart.awaited, splits.rights[split], stretch),
                splits.blocks[split, stretch],
            )
        sums_to_slots(ring, sums[turn * LANES * STRETCH :], work.slots, stretch, items.width)


@kernel_part
def _list_splits(chart: Spans, step: int, lane: int, now: int, count: int) -> int:
    """List the further splits of a span whose parts are ready *now*; return the list's length.

    They go from the middle outwards, since short parts are ready first. So the order of a sum, and
    its last digit, do not depend on what else is read.
    """
    columns, steps, place = chart.columns, chart.steps, step % STEPS_A_ROUND * LANES + lane
    column, length = steps.columns[step, lane], steps.lengths[step, lane]
    origin, splits = columns.lengths[column] - length, chart.splits
    for rank in range(splits.done[place], length - 1):
        offset = (rank + 1) // 2 if rank % 2 else -(rank // 2)
        split = origin + length // 2 + offset
        left = columns.span_starts[column_within(columns, column, split)] + origin
        right = columns.span_starts[column] + split
        if max(steps.of_spans[left], steps.of_spans[right]) >= now:
            break
        right = steps.awaited_rows[right]
        splits.lefts[count], splits.rights[count], splits.places[count] = left, right, place
        for stretch in range(splits.blocks.shape[1]):
            shared = chart.items.blocks[left, stretch] & chart.awaited.blocks[right, stretch]
            splits.blocks[count, stretch] = shared
        count, splits.done[place] = count + 1, rank + 1
    if step == now:
        splits.done[place] = 0
    return count


@kernel_part
def run_stage(ring: Ring, program: Program, slots: Values, stage: int) -> None:
    for step in range(program.stage_starts[stage], program.stage_starts[stage + 1]):
        start, stop = program.step_starts[step], program.step_starts[uint64(step + 1)]
        sums = sum_terms(ring, slots, program.term_slots, program.term_weights, start, stop)
        into = program.step_targets[step]
        for member in range(SUMS_AT_ONCE):
            store(slots, into + member * LANES, sums[member])


@kernel_part
def sum_terms(
    ring: Ring, slots: Values, sources: Integers, weights: Values, start: int, stop: int
) -> Any:
    """Return `SUMS_AT_ONCE` sums, which take the terms from *start* to *stop* in turn."""
    first = second = third = fourth = zero_like(ring, load(slots, 0))
    term = int64(start)
    while term < stop:
        # The number of loads is what limits this loop.
        at, factors = next_numbers(sources, term), spread(weights, term)
        first = plus(ring, first, times(ring, load(slots, at[0] * LANES), factors[0]))
        second = plus(ring, second, times(ring, load(slots, at[1] * LANES), factors[1]))
        third = plus(ring, third, times(ring, load(slots, at[2] * LANES), factors[2]))
        fourth = plus(ring, fourth, times(ring, load(slots, at[3] * LANES), factors[3]))
        term += SUMS_AT_ONCE
    return first, second, third, fourth
