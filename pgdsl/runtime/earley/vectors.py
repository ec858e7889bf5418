"""What kernels do with rows of blocks, bit sets and sparse vectors over categories."""

from typing import Any, NamedTuple

from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from pgdsl.compiler.arrays import Integers, Values
from pgdsl.compiler.tables import LANES, Closure, Sweep
from pgdsl.runtime.earley.arithmetic import (
    Ring,
    is_nonzero,
    load,
    may_underflow,
    plus,
    store,
    times,
)
from pgdsl.support.kernels import kernel_part

NO_BIT = -1


class CategoryVector(NamedTuple):
    """A value for each category, and the bit set of the blocks that may hold any but zero."""

    values: Values
    blocks: Integers


@kernel_part
def padded(length: int) -> int:
    """Round *length* up to whole blocks."""
    return (length + LANES - 1) & -LANES


@kernel_part
def has_bit(bits: Integers, position: int) -> Any:
    return (bits[position >> 6] >> (position & 63)) & 1


@kernel_part
def set_bit(bits: Integers, position: int) -> None:
    bits[position >> 6] |= 1 << (position & 63)


@kernel_part
def bit_after(bits: Integers, position: int) -> int:
    """Return the first set bit after *position*, or `NO_BIT`."""
    index = (position + 1) >> 6
    mask = -1 << ((position + 1) & 63)
    while index < len(bits):
        if bits[index] & mask:
            return (index << 6) + int(trailing_zeros(bits[index] & mask))
        index, mask = index + 1, -1
    return NO_BIT


@kernel_part
def bit_before(bits: Integers, position: int) -> int:
    """Return the last set bit before *position*, or `NO_BIT`."""
    index = (position - 1) >> 6
    mask = ~(-2 << ((position - 1) & 63))
    while index >= 0:
        if bits[index] & mask:
            return (index << 6) + 63 - int(leading_zeros(bits[index] & mask))
        index, mask = index - 1, -1
    return NO_BIT


@kernel_part
def add_block(ring: Ring, target: Values, position: int, block: Any) -> None:
    store(target, position, plus(ring, load(target, position), block))


@kernel_part
def add_scaled_row(
    ring: Ring, target: Values, into: int, source: Values, start: int, width: int, factor: Any
) -> None:
    """Add *factor* times the row of *source* at *start* to the row of *target* at *into*."""
    # Most rows are one or two blocks long, where a counted loop costs more than its work.
    lane = 0
    while True:
        add_block(ring, target, into + lane, times(ring, load(source, start + lane), factor))
        lane += LANES
        if lane >= width:
            break


@kernel_part
def fill_row(target: Values, start: int, width: int, value: Any) -> None:
    lane = 0
    while lane < width:
        store(target, start + lane, value)
        lane += LANES


@kernel_part
def add_to_category(ring: Ring, vector: CategoryVector, category: int, value: Any) -> None:
    vector.values[category] = plus(ring, vector.values[category], value)
    set_bit(vector.blocks, category // LANES)


@kernel_part
def clear(vector: CategoryVector, zero: Any) -> None:
    block = bit_after(vector.blocks, NO_BIT)
    while block != NO_BIT:
        store(vector.values, block * LANES, zero)
        vector.blocks[block >> 6] ^= 1 << (block & 63)
        block = bit_after(vector.blocks, block)


@kernel_part
def close(ring: Ring, vector: CategoryVector, closure: Closure, relevant: Integers) -> bool:
    """Multiply *vector* by *closure*, and return whether anything may have underflowed.

    Only the categories in the bit set *relevant* come out right; it must hold all that feed them.
    """
    values = vector.values
    strained = False
    block = bit_after(vector.blocks, NO_BIT)
    while block != NO_BIT:
        for category in range(block * LANES, (block + 1) * LANES):
            if is_nonzero(ring, values[category]) and has_bit(relevant, category):
                strained |= _pass_on(ring, vector, closure.upward, category)
        looped = times(ring, load(values, block * LANES), load(closure.loops, block * LANES))
        store(values, block * LANES, looped)
        block = bit_after(vector.blocks, block)

    block = bit_before(vector.blocks, len(values) // LANES)
    while block != NO_BIT:
        for category in range((block + 1) * LANES - 1, block * LANES - 1, -1):
            if is_nonzero(ring, values[category]) and has_bit(relevant, category):
                strained |= _pass_on(ring, vector, closure.downward, category)
        block = bit_before(vector.blocks, block)
    return strained


@kernel_part
def _pass_on(ring: Ring, vector: CategoryVector, sweep: Sweep, category: int) -> Any:
    value = vector.values[category]
    for piece in range(sweep.row_starts[category], sweep.row_starts[category + 1]):
        block = sweep.blocks[piece]
        passed = times(ring, load(sweep.weights, piece * LANES), value)
        add_block(ring, vector.values, block * LANES, passed)
        set_bit(vector.blocks, block)
    return may_underflow(ring, value)
