"""Sets of nodes as one byte each, which is quicker to look up and to set than a bit.

A kernel first lists the work that the flags call for, without branching, and then does it. Rows
are so short that a mispredicted branch costs more than a row's arithmetic.
"""

from typing import Any

from llvmlite import ir
from numba import int64, types, uint64

from pgdsl.compute.arrays import Integers
from pgdsl.compute.kernels import kernel_part, primitive
from pgdsl.compute.numba_internals import cgutils
from pgdsl.pcfg.tables.records import KEYS_AT_ONCE

_FLAGS_OF_A_WORD = ir.VectorType(ir.IntType(8), 64)
_POSITIONS = ir.VectorType(ir.IntType(32), KEYS_AT_ONCE)
_OFFSETS = ir.VectorType(ir.IntType(8), KEYS_AT_ONCE)


@kernel_part
def list_flagged(flags: Integers, keys: Integers, first: int, stop: int, work: Integers) -> int:
    """List the positions in a range of *keys* whose flag is set, and return their number.

    *keys* must hold `KEYS_AT_ONCE` valid ones beyond *stop*, and *work* as much spare room.
    """
    count, start = 0, int64(first)
    while start < stop:
        bits = 0
        for offset in range(KEYS_AT_ONCE - 1, -1, -1):
            bits = 2 * bits + flags[keys[uint64(start + offset)]]
        bits &= (1 << min(int64(stop) - start, KEYS_AT_ONCE)) - 1
        count += _write_positions(work, count, start, bits)
        start += KEYS_AT_ONCE
    return count


@primitive
def _write_positions(_typing: Any, work: Any, _into: Any, _start: Any, _bits: Any) -> Any:
    """Write *start* plus the offset of each of the *bits* to *work*, and return their number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, into, start, bits = arguments
        offsets = builder.load(builder.gep(_offset_table(builder), [bits.type(0), bits]))
        start = builder.trunc(start, _POSITIONS.element)
        starts = _POSITIONS(ir.Undefined)
        for lane in range(KEYS_AT_ONCE):
            starts = builder.insert_element(starts, start, bits.type(lane))
        positions = builder.add(starts, builder.zext(offsets, _POSITIONS))
        array = context.make_array(work)(context, builder, arguments[0])
        address = builder.bitcast(builder.gep(array.data, [into]), _POSITIONS.as_pointer())
        builder.store(positions, address, align=4)
        return builder.ctpop(bits)

    return types.int64(work, types.int64, types.int64, types.int64), generate


def _offset_table(builder: Any) -> Any:
    """Return a constant with a row for each pattern of bits: its offsets, the set ones first."""
    rows = [
        _OFFSETS(sorted(range(KEYS_AT_ONCE), key=lambda offset: not bits >> offset & 1))
        for bits in range(1 << KEYS_AT_ONCE)
    ]
    return cgutils.global_constant(builder, "offsets", ir.ArrayType(_OFFSETS, len(rows))(rows))


def _word_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(array.data, _FLAGS_OF_A_WORD.as_pointer()), [arguments[1]])


@primitive
def flag_bits(_typing: Any, flags: Any, _word: Any) -> Any:
    """The 64 *flags* that make up this *word* of a bit set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        loaded = builder.load(_word_address(context, builder, signature, arguments), align=1)
        are_set = builder.icmp_unsigned("!=", loaded, loaded.type(None))
        return builder.bitcast(are_set, ir.IntType(64))

    return types.int64(flags, types.int64), generate


@primitive
def store_flag_bits(_typing: Any, flags: Any, _word: Any, _bits: Any) -> Any:
    """The reverse of `flag_bits`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        are_set = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), 64))
        address = _word_address(context, builder, signature, arguments)
        builder.store(builder.zext(are_set, _FLAGS_OF_A_WORD), address, align=1)
        return context.get_dummy_value()

    return types.none(flags, types.int64, types.int64), generate


@primitive
def lane_bits(_typing: Any, flags: Any, lane: Any) -> Any:
    """A bit for each of the first 64 bytes of *flags*: that byte's bit number *lane*."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        data = context.make_array(flags)(context, builder, arguments[0]).data
        loaded = builder.load(builder.bitcast(data, vector.as_pointer()), align=1)
        bit = builder.shl(ir.IntType(8)(1), builder.trunc(arguments[1], ir.IntType(8)))
        one = builder.insert_element(vector(ir.Undefined), bit, ir.IntType(32)(0))
        mask = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 64)(None))
        is_set = builder.icmp_unsigned("!=", builder.and_(loaded, mask), vector(None))
        return builder.bitcast(is_set, ir.IntType(64))

    return types.int64(flags, lane), generate
