"""Outer weights of spans (Stolcke 1995, section 5.2), given a sentence or `LANES` prefixes at once.

A span's inner weight times its outer weight is its expected count. Rules are not counted, so only
the nodes that fit a span take any work.
"""

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from pgdsl.compute.arrays import Flags, Floats, Integers, Values, starts_from_rows
from pgdsl.compute.kernels import bare_kernel, kernel_part
from pgdsl.parsing.charts import aligned_empty
from pgdsl.parsing.exact.arithmetic import Probability, Ring, is_nonzero, plus, times, zero_like
from pgdsl.parsing.exact.reader import Reader, to_wide_ring
from pgdsl.parsing.structure.paths import (
    Paths,
    add,
    follow,
    read,
    write,
    write_paths,
)
from pgdsl.parsing.structure.prefix_chart import Items, PrefixChart
from pgdsl.pcfg.tables.closures import factors_of
from pgdsl.pcfg.tables.records import LANES, Tables, map_weights

_NO_ROW = -1


class Column(NamedTuple):
    """The spans that end at one column: a row for each node, the categories first."""

    nodes: Integers
    category_count: int
    #: Each node's row, or `_NO_ROW`.
    rows: Integers
    inner: Values
    #: Row after row, the weights of the first *width* origins.
    outer: Values
    width: int
    #: Whether a row has any outer weight.
    is_used: Flags


class OuterWeights:
    """Passes backwards through the charts of its `reader`. Several threads may use one at once."""

    def __init__(self, tables: Tables) -> None:
        self.reader = Reader(tables, keeps_rows=True, keeps_states=True)
        self._group_starts = starts_from_rows(tables.arc_groups, len(tables.group_targets))
        self._unit_children = write_paths(factors_of(tables.unit_parents).reversed())
        self._spaces = threading.local()

    def span_counts(self, prefix: PrefixChart, labels: Integers) -> Floats:
        """Return the expected number of nodes by start, end and label, given a whole sentence.

        *labels* has a number for each category. Empty nodes are left out.
        """
        chart, length = prefix.chart, prefix.length
        counts = np.full((length + 1, length * (labels.max() + 1)), chart.zero, chart.dtype)
        for end, column in self._columns(prefix, range(length, 0, -1), length, None, ()):
            count_spans(chart.ring, column, column.inner, labels, counts[end], length)
        real = np.exp(counts.real) if chart.ring.logarithmic else counts
        return real.reshape(length + 1, labels.max() + 1, length).transpose(2, 0, 1)

    def given_prefixes(
        self, prefix: PrefixChart, lasts: range, begins: Floats, first_end: int, origin_count: int
    ) -> Iterator[tuple[int, Column]]:
        """Yield each column from the last down to *first_end*, valid until the next is asked for.

        Each lane is given the terminals up to one of *lasts*, which may be the sentence's end.
        *begins* has by column and category the weight of beginning with the words up to there.
        """
        ends = range(lasts[-1], first_end - 1, -1)
        return self._columns(prefix, ends, origin_count, begins, (prefix.length - lasts[0],))

    def _columns(
        self,
        prefix: PrefixChart,
        ends: range,
        origin_count: int,
        begins: Floats | None,
        lane_of_whole: tuple[int, ...],
    ) -> Iterator[tuple[int, Column]]:
        chart, ring, tables = prefix.chart, prefix.chart.ring, prefix.chart.tables
        paths = self._wide_unit_children if ring.logarithmic else self._unit_children
        arcs = self._group_starts, tables.arc_lefts, tables.arc_weights

        def zeros(purpose: str, count: int) -> Values:
            weights = self._space(purpose, count * (LANES if lane_of_whole else 1), chart.dtype)
            weights.fill(chart.zero)
            return weights.reshape(count, LANES) if lane_of_whole else weights

        sizes = [len(prefix.items[end].heads) * min(end, origin_count) for end in ends]
        of_items = dict(
            zip(ends, np.split(zeros("items", sum(sizes)), np.cumsum(sizes)), strict=False)
        )
        if begins is not None:
            for end in range(ends.stop + 1, len(begins)):
                _open_items(prefix.items[end], prefix.predicted, begins[end], of_items[end])
        not_kept, fits = zeros("nothing", 0), np.zeros(prefix.size, bool)
        for end in ends:
            (nodes, inner), width = prefix.rows(end), min(end, origin_count)
            rows = np.full(len(tables.node_heads), _NO_ROW, np.int32)
            rows[nodes] = np.arange(len(nodes))
            outer, is_used = zeros("rows", len(nodes) * width), np.zeros(len(nodes), bool)
            if end == prefix.length:
                root = int(rows[tables.start])
                whole = inner[root, 0]
                outer[root * width, *lane_of_whole] = -whole if ring.logarithmic else 1 / whole
            category_count = int(np.count_nonzero(nodes < prefix.size))
            column = Column(nodes, category_count, rows, inner, outer, width, is_used)
            _undo_items(ring, arcs, prefix.items[end], of_items.pop(end), column)
            vector, fits[:] = zeros("vector", prefix.size), False
            for origin in range(end):
                items, own = prefix.items[origin], of_items.get(origin, not_kept)
                _undo_span(ring, paths, items, own, column, origin, vector, fits)
            yield end, column

    def _space(self, purpose: str, length: int, dtype: DTypeLike) -> Values:
        """Return unfilled memory. It is kept, since fresh pages cost more than their use does."""
        space: Values | None = getattr(self._spaces, purpose, None)
        if space is None or len(space) < length or space.dtype != dtype:
            setattr(self._spaces, purpose, space := aligned_empty(2 * length, dtype))
        return space[:length]

    @cached_property
    def _wide_unit_children(self) -> Paths:
        return map_weights(self._unit_children, to_wide_ring)


@bare_kernel
def count_spans(
    ring: Ring, column: Column, inner: Values, labels: Integers, counts: Values, stride: int
) -> None:
    """Add *inner* times the outer weights to *counts*, which has *stride* origins a label."""
    for row in range(column.category_count):
        if column.is_used[row]:
            first = labels[column.nodes[row]] * stride
            for origin in range(column.width):
                outer = read(column.outer, row * column.width + origin)
                add(ring, counts, first + origin, times(ring, outer, inner[row, origin]))


@bare_kernel
def _open_items(items: Items, predicted: Floats, begins: Floats, outer: Floats) -> None:
    """Write the outer weights of the items whose awaited category holds a prefix's last word."""
    ring, width = Probability(), len(outer) // max(len(items.heads), 1)
    for item, head in enumerate(items.heads):
        rest = read(begins, items.awaited[item])
        if is_nonzero(ring, rest):
            for origin in range(width):
                if items.values[item, origin]:
                    write(outer, item * width + origin, times(ring, rest, predicted[origin, head]))


@bare_kernel
def _undo_items(
    ring: Ring, arcs: tuple[Integers, Integers, Values], items: Items, outer: Values, column: Column
) -> None:
    """Pass the *outer* weights of a column's items on to the nodes that they were made of."""
    (group_starts, lefts, weights), width = arcs, column.width
    for item, group in enumerate(items.groups):
        first, stop = item * width, (item + 1) * width
        while first < stop and not is_nonzero(ring, read(outer, first)):
            first += 1
        if first == stop:
            continue
        for arc in range(group_starts[group], group_starts[group + 1]):
            row = column.rows[lefts[arc]]
            if row != _NO_ROW:
                column.is_used[row] = True
                for at in range(first, stop):
                    passed = times(ring, read(outer, at), weights[arc])
                    add(ring, column.outer, at + (row - item) * width, passed)


@bare_kernel
def _undo_span(
    ring: Ring,
    unit_children: Paths,
    items: Items,
    of_items: Values,
    column: Column,
    origin: int,
    vector: Values,
    fits: Flags,
) -> None:
    """Finish a span's outer weights, and add to those of the *items* that it completes."""
    _undo_completion(ring, items, of_items, column, origin)
    if origin >= column.width:
        return
    for row in range(column.category_count):
        category = column.nodes[row]
        if is_nonzero(ring, column.inner[row, origin]):
            write(vector, category, read(column.outer, row * column.width + origin))
            fits[category] = True
        elif fits[category]:
            write(vector, category, zero_like(ring, read(vector, category)))
            fits[category] = False
    follow(ring, unit_children, vector, fits)
    for row in range(column.category_count):
        if fits[column.nodes[row]]:
            outer = read(vector, column.nodes[row])
            write(column.outer, row * column.width + origin, outer)
            column.is_used[row] |= is_nonzero(ring, outer)


@kernel_part
def _undo_completion(
    ring: Ring, items: Items, of_items: Values, column: Column, origin: int
) -> None:
    width = min(origin, column.width)
    for item, awaited in enumerate(items.awaited):
        row = column.rows[awaited]
        if row == _NO_ROW or not is_nonzero(ring, column.inner[row, origin]):
            continue
        target = column.rows[items.targets[item]]
        if target == _NO_ROW or not column.is_used[target]:
            continue
        inner, total = column.inner[row, origin], zero_like(ring, read(column.outer, 0))
        for start in range(width):
            outer = read(column.outer, target * column.width + start)
            total = plus(ring, total, times(ring, outer, items.values[item, start]))
            if len(of_items):
                add(ring, of_items, item * width + start, times(ring, outer, inner))
        if origin < column.width:
            add(ring, column.outer, row * column.width + origin, total)
