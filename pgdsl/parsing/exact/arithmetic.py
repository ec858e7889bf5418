"""The semirings of the kernel, on single values and on blocks of `LANES` values.

A kernel is written once, with `plus` and `times`, and numba compiles it for the type of the ring
that it is given. Each operation is stated once here, in LLVM instructions, which are the same for
a number and for a vector. Explicit vectors are used because rows are too short for the loops that
the auto-vectoriser makes; LLVM splits them where the processor's registers are narrower.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from pgdsl.compute.kernels import primitive
from pgdsl.compute.numba_internals import cgutils
from pgdsl.pcfg.tables.records import LANES

#: The logarithm of zero. It is finite so that differences of it are not NaN.
LOG_ZERO = -1e300
#: No product of three values above this underflows.
SMALLEST_SAFE = 1e-100
#: This many sums are worked out side by side, since each addition must wait for the one before.
SUMS_AT_ONCE = 4


class Probability(NamedTuple):
    """Sums and products of real numbers."""

    logarithmic: bool = False


class Expectation(NamedTuple):
    """A probability, with probability times cost as its imaginary part (Eisner 2002)."""

    logarithmic: bool = False


class Best(NamedTuple):
    """The logarithm of the best probability."""

    logarithmic: bool = True


class Wide(NamedTuple):
    """`Expectation` with no limit on range: a log probability, with the mean cost as imaginary."""

    logarithmic: bool = True


Ring = Probability | Expectation | Best | Wide
#: A value's real part and, in a complex ring, its imaginary part: numbers or vectors of LLVM.
_Parts = list[Any]

_DOUBLE = ir.DoubleType()
_VECTOR = ir.VectorType(_DOUBLE, LANES)
_FUSE = ("contract",)


class _BlockType(types.Type):  # type: ignore[misc]
    def __init__(self, part_count: int) -> None:
        self.part_count = part_count
        super().__init__(f"Block{part_count}")


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, block: _BlockType) -> None:
        super().__init__(manager, block, ir.LiteralStructType([_VECTOR] * block.part_count))


class _Emitter:
    """Emits the instructions for one ring."""

    def __init__(self, builder: Any, ring: type) -> None:
        self.builder, self.ring = builder, ring
        self.logarithmic = ring in (Best, Wide)

    def times(self, first: _Parts, second: _Parts) -> _Parts:
        if self.logarithmic:
            return list(map(self._add, first, second))
        product = [self._multiply(first[0], second[0])]
        if self.ring is Expectation:
            product.append(self._add(*map(self._multiply, first, reversed(second))))
        return product

    def plus(self, first: _Parts, second: _Parts) -> _Parts:
        if not self.logarithmic:
            return list(map(self._add, first, second))
        emit = self.builder
        greater = emit.select(emit.fcmp_ordered(">", first[0], second[0]), first[0], second[0])
        if self.ring is Best:
            return [greater]
        shares = [self._call("exp", emit.fsub(value[0], greater)) for value in (first, second)]
        whole = self._add(*shares)
        cost = self._add(*map(self._multiply, shares, (first[1], second[1])))
        return [self._add(greater, self._call("log", whole)), emit.fdiv(cost, whole)]

    def reciprocal(self, value: _Parts) -> _Parts:
        emit = self.builder
        if self.logarithmic:
            return list(map(emit.fneg, value))
        inverse = emit.fdiv(_like(value[0], 1), value[0])
        slope = emit.fneg(inverse)
        return [inverse, *(emit.fmul(emit.fmul(cost, inverse), slope) for cost in value[1:])]

    def zero_like(self, value: _Parts) -> _Parts:
        real = _like(value[0], LOG_ZERO if self.logarithmic else 0)
        return [real, *(_like(part, 0) for part in value[1:])]

    def one_like(self, value: _Parts) -> _Parts:
        return [_like(value[0], not self.logarithmic), *self.zero_like(value)[1:]]

    def total(self, block: _Parts) -> _Parts:
        width = LANES
        while width > 1:
            width //= 2
            halves = (range(width), range(width, 2 * width))
            block = self.plus(*([_pick(self.builder, v, half) for v in block] for half in halves))
        return [self.builder.extract_element(part, ir.IntType(32)(0)) for part in block]

    def only_where(self, mask: _Parts, value: _Parts) -> _Parts:
        """Return *value*, with zero in the lanes where *mask* is zero."""
        keep = self._nonzero(mask[0])
        pairs = zip(value, self.zero_like(value), strict=True)
        return [self.builder.select(keep, *pair) for pair in pairs]

    def is_nonzero(self, value: _Parts) -> Any:
        """Return whether any lane is not zero."""
        if self.logarithmic or value[0].type == _DOUBLE:
            return self._any(self._nonzero(value[0]))
        # No probability is negative, so it is enough, and quicker, to test the bits.
        bits = self.builder.bitcast(value[0], ir.IntType(64 * LANES))
        return self.builder.icmp_unsigned("!=", bits, bits.type(0))

    def nonzero_lanes(self, block: _Parts) -> Any:
        """Return a bit for each lane that is not zero."""
        return _as_bits(self.builder, self._nonzero(block[0]))

    def tiny_part(self, value: _Parts) -> _Parts:
        """Return the lanes so small that a product could be lost, with zero in the others."""
        zero = self.zero_like(value)
        if self.logarithmic:
            return zero
        small = self.builder.fcmp_ordered("<", value[0], _like(value[0], SMALLEST_SAFE))
        return [self.builder.select(small, value[0], zero[0]), *zero[1:]]

    def may_underflow(self, value: _Parts) -> Any:
        return self.is_nonzero(self.tiny_part(value))

    def _nonzero(self, real: Any) -> Any:
        return self.builder.fcmp_unordered(">", real, _like(real, self.logarithmic * LOG_ZERO / 2))

    def _any(self, flags: Any) -> Any:
        bits = _as_bits(self.builder, flags)
        return self.builder.icmp_unsigned("!=", bits, bits.type(0))

    def _add(self, first: Any, second: Any) -> Any:
        return self.builder.fadd(first, second, flags=_FUSE)

    def _multiply(self, first: Any, second: Any) -> Any:
        return self.builder.fmul(first, second, flags=_FUSE)

    def _call(self, name: str, value: Any) -> Any:
        shape = "" if value.type == _DOUBLE else f"v{value.type.count}"
        signature = ir.FunctionType(value.type, [value.type])
        module = self.builder.module
        function = cgutils.get_or_insert_function(module, signature, f"llvm.{name}.{shape}f64")
        return self.builder.call(function, [value])


def _like(value: Any, number: float) -> Any:
    count = getattr(value.type, "count", None)
    return ir.Constant(value.type, [float(number)] * count if count else float(number))


def _as_bits(builder: Any, flags: Any) -> Any:
    bits = builder.bitcast(flags, ir.IntType(getattr(flags.type, "count", 1)))
    return builder.zext(bits, ir.IntType(64))


def _pick(builder: Any, vector: Any, lanes: Any, second: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector if second is None else second, mask)


def _take_apart(builder: Any, value: Any, *, as_block: bool) -> _Parts:
    parts = [value] if value.type == _DOUBLE else cgutils.unpack_tuple(builder, value)
    if as_block and parts[0].type == _DOUBLE:
        blank, first = _VECTOR(ir.Undefined), ir.IntType(32)(0)
        return [_pick(builder, builder.insert_element(blank, p, first), [0] * LANES) for p in parts]
    return parts


def _put_together(builder: Any, parts: _Parts) -> Any:
    is_real_number = len(parts) == 1 and parts[0].type == _DOUBLE
    return parts[0] if is_real_number else cgutils.make_anonymous_struct(builder, parts)


def _operation(emit: Callable[..., Any], ring: Any, *operands: Any, result: Any = None) -> Any:
    """Type and emit a call. A single value beside a block stands for a block full of it."""
    blocks = [operand for operand in operands if isinstance(operand, _BlockType)]
    result = result or (blocks or operands)[0]

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        values = [_take_apart(builder, value, as_block=bool(blocks)) for value in arguments[1:]]
        outcome = emit(_Emitter(builder, ring.instance_class), *values)
        return _put_together(builder, outcome) if isinstance(outcome, list) else outcome

    return result(ring, *operands), generate


def _unary(emit: Callable[..., Any], result: Any = None) -> Callable[..., Any]:
    return primitive(lambda _, ring, value: _operation(emit, ring, value, result=result))


def _binary(emit: Callable[..., Any]) -> Callable[..., Any]:
    return primitive(lambda _, ring, first, second: _operation(emit, ring, first, second))


plus, times = _binary(_Emitter.plus), _binary(_Emitter.times)
zero_like, one_like = _unary(_Emitter.zero_like), _unary(_Emitter.one_like)
reciprocal = _unary(_Emitter.reciprocal)
only_where = _binary(_Emitter.only_where)
is_nonzero = _unary(_Emitter.is_nonzero, types.boolean)
nonzero_lanes = _unary(_Emitter.nonzero_lanes, types.int64)
tiny_part = _unary(_Emitter.tiny_part)
may_underflow = _unary(_Emitter.may_underflow, types.boolean)


@primitive
def total(_typing: Any, ring: Any, block: Any) -> Any:
    """The sum of a block's lanes."""
    number = types.float64 if block.part_count == 1 else types.complex128
    return _operation(_Emitter.total, ring, block, result=number)


def _block_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    position = context.cast(builder, arguments[1], signature.args[1], types.intp)
    doubles = ir.VectorType(_DOUBLE, LANES * _part_count(signature.args[0]))
    return builder.bitcast(builder.gep(array.data, [position]), doubles.as_pointer())


def _part_count(array: Any) -> int:
    return int(array.dtype.bitwidth) // 64


def _load_block(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    count = _part_count(signature.args[0])
    doubles = builder.load(_block_address(context, builder, signature, arguments), align=8)
    lanes = (range(part, count * LANES, count) for part in range(count))
    return _put_together(builder, [_pick(builder, doubles, picked) for picked in lanes])


@primitive
def load(_typing: Any, array: Any, position: Any) -> Any:
    """The block of *array* that starts at *position*."""
    return _BlockType(_part_count(array))(array, position), _load_block


@primitive
def store(_typing: Any, array: Any, position: Any, block: Any) -> Any:
    """Write *block* into *array* from *position* on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = _take_apart(builder, arguments[2], as_block=True)
        woven = [part * LANES + lane for lane in range(LANES) for part in range(len(parts))]
        doubles = _pick(builder, parts[0], woven, parts[-1])
        builder.store(doubles, _block_address(context, builder, signature, arguments), align=8)
        return context.get_dummy_value()

    return types.none(array, position, block), generate


@primitive
def gather(_typing: Any, array: Any, positions: Any, first: Any) -> Any:
    """The *square* of `LANES` blocks that start at the *positions* from the *first* on."""
    block = _BlockType(_part_count(array))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        listed = context.make_array(positions)(context, builder, arguments[1]).data
        start = builder.gep(listed, [context.cast(builder, arguments[2], first, types.intp)])
        blocks = []
        for row in range(LANES):
            position = builder.load(builder.gep(start, [ir.IntType(32)(row)]))
            one = block(array, positions.dtype)
            blocks.append(_load_block(context, builder, one, (arguments[0], position)))
        return context.make_tuple(builder, signature.return_type, blocks)

    return types.UniTuple(block, LANES)(array, positions, first), generate


@primitive
def spread(_typing: Any, array: Any, first: Any) -> Any:
    """The next `SUMS_AT_ONCE` values of *array*, each as a block full of it, from one load."""
    count = _part_count(array)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(_DOUBLE, SUMS_AT_ONCE * count)
        address = _block_address(context, builder, signature, arguments)
        doubles = builder.load(builder.bitcast(address, vector.as_pointer()), align=8)
        # Each is then one shuffle of a full register. The fence keeps LLVM from loading it anew.
        doubles = _pick(builder, doubles, [*range(vector.count)] * 2)
        name = f"llvm.arithmetic.fence.v{2 * vector.count}f64"
        shape = ir.FunctionType(doubles.type, [doubles.type])
        doubles = builder.call(
            cgutils.get_or_insert_function(builder.module, shape, name), [doubles]
        )
        parts = [_pick(builder, doubles, [vector.count + at] * LANES) for at in range(vector.count)]
        blocks = [
            _put_together(builder, parts[at : at + count]) for at in range(0, len(parts), count)
        ]
        return context.make_tuple(builder, signature.return_type, blocks)

    return types.UniTuple(_BlockType(count), SUMS_AT_ONCE)(array, first), generate


@primitive
def next_numbers(_typing: Any, array: Any, first: Any) -> Any:
    """The next `SUMS_AT_ONCE` unsigned numbers of *array*, from as few loads as can hold them."""
    bits, word = array.dtype.bitwidth, ir.IntType(64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, all_bits = (
            context.make_array(array)(context, builder, arguments[0]).data,
            ir.IntType(bits * SUMS_AT_ONCE),
        )
        address = builder.bitcast(builder.gep(data, [arguments[1]]), all_bits.as_pointer())
        packed = builder.load(address, align=1)
        shifts = [bits * at for at in range(SUMS_AT_ONCE)][
            :: 1 if sys.byteorder == "little" else -1
        ]
        numbers = (
            builder.trunc(builder.lshr(packed, all_bits(by)), ir.IntType(bits)) for by in shifts
        )
        return context.make_tuple(
            builder, signature.return_type, [builder.zext(n, word) for n in numbers]
        )

    return types.UniTuple(types.int64, SUMS_AT_ONCE)(array, first), generate


@primitive
def transposed(_typing: Any, square: Any) -> Any:
    """A square of blocks, with its rows and lanes exchanged."""

    def transpose(builder: Any, rows: list[Any]) -> list[Any]:
        # Swap the off-diagonal corners of ever larger squares.
        for size in (1 << power for power in range(LANES.bit_length() - 1)):
            upper = [lane + (LANES - size) * bool(lane & size) for lane in range(LANES)]
            for row in (row for row in range(LANES) if not row & size):
                rows[row], rows[row + size] = (
                    _pick(builder, rows[row], [lane + shift for lane in upper], rows[row + size])
                    for shift in (0, size)
                )
        return rows

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        blocks = cgutils.unpack_tuple(builder, arguments[0])
        parts = zip(*(_take_apart(builder, block, as_block=True) for block in blocks), strict=True)
        turned = zip(*(transpose(builder, list(rows)) for rows in parts), strict=True)
        return context.make_tuple(builder, square, [_put_together(builder, [*p]) for p in turned])

    return square(square), generate


@primitive
def prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Start to fetch a block that will soon be written. It may lie outside the array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, number = _block_address(context, builder, signature, arguments), ir.IntType(32)
        address = builder.bitcast(address, cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(2), number(1)])
        return context.get_dummy_value()

    return types.none(array, position), generate
