"""Expected counts of the spans of one sentence, by the inner kernel's steps in reverse.

A span's inner weight times its outer weight is its expected count (Stolcke 1995, section 5.2).
Outer weights go against the inner programs' edges, and so are a program too.
"""

from typing import NamedTuple

from pgdsl.compute.arrays import Integers, Values
from pgdsl.compute.kernels import bare_kernel, kernel_part
from pgdsl.parsing.dense.inner import Spans, run_stage
from pgdsl.parsing.dense.programs import STRETCH, Program
from pgdsl.parsing.dense.rows import (
    Rows,
    Workspace,
    add_products,
    stretch_of,
    sums_to_slots,
    write_rows,
)
from pgdsl.parsing.dense.schedule import IDLE, SPARE_ROW, span_at
from pgdsl.parsing.exact.arithmetic import Ring, load, times
from pgdsl.parsing.exact.vectors import add_block, fill_row
from pgdsl.pcfg.tables.records import LANES


class Counts(NamedTuple):
    """The outer weights of one sentence, in which a column's number is its length."""

    #: For each span, the outer weight of the node that each group leads to.
    targets: Rows
    #: The label of each of the programs' categories.
    labels: Integers
    #: By step, label and lane: the expected number of nodes.
    values: Values


@bare_kernel
def find_counts(ring: Ring, program: Program, chart: Spans, found: Counts, work: Workspace) -> None:
    """Add up the counts of a *chart* that has kept each span's awaited row under its number."""
    columns, steps, slots, width = chart.columns, chart.steps, work.slots, found.targets.width
    last, root = len(columns.lengths) - 1, (1 + 2 * width) * LANES
    fill_row(slots, 0, LANES, 0.0)
    for step in range(len(steps.columns) - 1, -1, -1):
        fill_row(slots, root, LANES, 0.0)
        for lane in range(LANES):
            end, length = steps.columns[step, lane], steps.lengths[step, lane]
            work.lane_rows[0, lane] = SPARE_ROW if end == IDLE else span_at(columns, end, length)
            if length == last:
                slots[root + lane] = 1 / chart.wholes[last]
        for stretch in range(found.targets.blocks.shape[1]):
            _split(ring, chart, found.targets, work.sums, step, stretch)
            for side in range(2):
                sums = work.sums[side * LANES * STRETCH :]
                sums_to_slots(ring, sums, slots[side * width * LANES :], stretch, width)
        for stretch in range(found.targets.blocks.shape[1]):
            run_stage(ring, program, slots, stretch)
            write_rows(
                ring, work, program.output_slots[0], stretch, found.targets, work.lane_rows[0]
            )

        for category in range(1, len(found.labels)):
            inner = load(chart.categories, (step * len(found.labels) + category) * LANES)
            count = times(ring, inner, load(slots, program.category_slots[category]))
            add_block(ring, found.values[step], found.labels[category] * LANES, count)


@kernel_part
def _split(ring: Ring, chart: Spans, outer: Rows, sums: Values, step: int, stretch: int) -> None:
    """Add up each lane's outer weights as an item and, `LANES` places on, as what is awaited."""
    starts, items, awaited = chart.columns.span_starts, chart.items, chart.awaited
    for lane in range(LANES):
        end = chart.steps.columns[step, lane]
        if end == IDLE:
            continue
        origin = end - chart.steps.lengths[step, lane]
        own = starts[end] + origin
        # Where a span's own weight is zero, its outer weight adds to no count.
        for later in range(end + 1, len(chart.columns.lengths)):
            whole, other = starts[later] + origin, starts[later] + end
            add_products(
                ring,
                (sums, lane * STRETCH),
                stretch_of(outer, whole, stretch),
                stretch_of(awaited, other, stretch),
                outer.blocks[whole, stretch]
                & awaited.blocks[other, stretch]
                & items.blocks[own, stretch],
            )
        for earlier in range(origin):
            whole, other = starts[end] + earlier, starts[origin] + earlier
            add_products(
                ring,
                (sums, (LANES + lane) * STRETCH),
                stretch_of(outer, whole, stretch),
                stretch_of(items, other, stretch),
                outer.blocks[whole, stretch]
                & items.blocks[other, stretch]
                & awaited.blocks[own, stretch],
            )
