"""The chart has a row of groups for each span, and a program has a block of lanes for each group.

Here are the loops that work on rows, and that turn the one form into the other.
"""

from typing import Any, NamedTuple

import numpy as np

from pgdsl.compute.arrays import Integers, Values
from pgdsl.compute.kernels import kernel_part
from pgdsl.parsing.dense.programs import STRETCH
from pgdsl.parsing.exact.arithmetic import (
    Ring,
    gather,
    load,
    nonzero_lanes,
    plus,
    prefetch,
    store,
    times,
    transposed,
    zero_like,
)
from pgdsl.parsing.exact.flags import lane_bits
from pgdsl.parsing.exact.vectors import add_block, take_lowest
from pgdsl.pcfg.tables.records import LANES

_SUMS_OF_LANES = np.arange(LANES, dtype=np.uint32) * STRETCH
_WRITTEN_SOON = 16 * LANES

#: An array, and where a stretch begins in it.
Stretch = tuple[Values, int]


class Rows(NamedTuple):
    """A value for each group of arcs, in each row.

    Memory is slower than arithmetic here, so blocks of zeros are neither written nor read.
    """

    width: int
    values: Values
    #: For each row and stretch, the bit set of the blocks that are not zero.
    blocks: Integers


class Workspace(NamedTuple):
    slots: Values
    #: For each stretch, its sums for each of several spans. They are zero between uses.
    sums: Values
    #: For each block of a stretch, a bit for each lane in which it is not zero.
    filled: Integers
    #: The row that each lane is written to: as an item or a prediction, and as what is awaited.
    lane_rows: Integers
    #: What is added to each value that goes into a row. Above zero, it gives upper bounds.
    floor: Any


@kernel_part
def stretch_of(rows: Rows, row: int, stretch: int) -> Stretch:
    return rows.values, row * rows.width + stretch * STRETCH


@kernel_part
def add_products(ring: Ring, sums: Stretch, left: Stretch, right: Stretch, blocks: int) -> None:
    """Add the product of two stretches to a third, in the *blocks* of a bit set."""
    while blocks:
        block, blocks = take_lowest(0, blocks)
        at = block * LANES
        product = times(ring, load(left[0], left[1] + at), load(right[0], right[1] + at))
        add_block(ring, sums[0], sums[1] + at, product)


@kernel_part
def take_sums(ring: Ring, sums: Values, first: int) -> Any:
    """Clear a block of groups in `LANES` places of the sums, and return a block for each group."""
    square = gather(sums[first:], _SUMS_OF_LANES, 0)
    for lane in range(LANES):
        store(sums, lane * STRETCH + first, zero_like(ring, square[0]))
    return transposed(square)


@kernel_part
def sums_to_slots(ring: Ring, sums: Values, slots: Values, stretch: int, width: int) -> None:
    """Move a stretch of groups from the first `LANES` places of the sums to a program's inputs."""
    for first in range(0, min(STRETCH, width - stretch * STRETCH), LANES):
        square = take_sums(ring, sums, first)
        for member in range(LANES):
            store(slots, (1 + stretch * STRETCH + first + member) * LANES, square[member])


@kernel_part
def write_rows(
    ring: Ring, work: Workspace, group_slots: Integers, stretch: int, rows: Rows, numbers: Integers
) -> None:
    """Write the slots of a stretch of groups into the rows that have these *numbers*, by lane."""
    width, first = rows.width, stretch * STRETCH
    block_count = min(STRETCH, width - first) // LANES
    for block in range(block_count):
        group = first + block * LANES
        square = gather(work.slots, group_slots, group)
        total = plus(ring, square[0], work.floor)
        for member in range(1, LANES):
            total = plus(ring, total, square[member])
        work.filled[block] = filled = nonzero_lanes(ring, total)
        if not filled:
            continue
        square = transposed(square)
        for lane in range(LANES):
            # Zeros go to the spare row, which is quicker than to ask whether to write them.
            position = numbers[lane] * width + group
            values = plus(ring, square[lane], work.floor)
            store(rows.values, position & -((filled >> lane) & 1), values)
            prefetch(rows.values, position + _WRITTEN_SOON)
    for lane in range(LANES):
        bits = lane_bits(work.filled, lane)
        rows.blocks[numbers[lane], stretch] = bits & ~(-2 << (block_count - 1))
