"""Closures of the left-corner and unit relations, by Gaussian elimination in any semiring."""

import heapq
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Flags, Integers, Values, number_distinct, starts_from_rows
from pgdsl.errors import InputError
from pgdsl.pcfg.tables.records import LANES, Closure, Sweep
from pgdsl.pcfg.tables.semirings import Semiring

MOST_CLOSURE_ENTRIES = 30_000_000


class Edges(NamedTuple):
    """A sparse matrix; weights of the same edge add up."""

    sources: Integers
    targets: Integers
    weights: Values

    def reversed(self) -> "Edges":
        """Return the transpose."""
        return Edges(self.targets, self.sources, self.weights)

    def select(self, which: Integers | Flags) -> "Edges":
        return Edges(*(column[which] for column in self))


class Factors(NamedTuple):
    """The paths of a graph: any that go upward, then loops at the top, then any going downward."""

    upward: Edges
    loops: Values
    downward: Edges

    def reversed(self) -> "Factors":
        """Return the factors of the graph with all its edges reversed."""
        return Factors(self.downward.reversed(), self.loops, self.upward.reversed())

    def pack(self, semiring: Semiring) -> Closure:
        """Return the factors in the kernel's form."""
        size = len(self.loops)
        return Closure(
            _pack(self.upward, size, semiring, direction=1),
            self.loops,
            _pack(self.downward, size, semiring, direction=-1),
        )


def factorise(edges: Edges, size: int, semiring: Semiring) -> Factors:
    """Return the factors of the closure of *edges*.

    Only rows with an edge that does not go upward take any work, so with categories in
    topological order the cost is that of the cycles alone.
    """
    numbers, examples = number_distinct(edges.sources, edges.targets)
    sources, targets = edges.sources[examples], edges.targets[examples]
    weights = semiring.sum_by(numbers, edges.weights, len(examples))
    starts = starts_from_rows(sources, size)
    loops = np.full(size, semiring.one, dtype=weights.dtype)
    cyclic_rows = np.unique(sources[targets <= sources])
    is_plain = ~np.isin(sources, cyclic_rows)
    upward = [Edges(sources[is_plain], targets[is_plain], weights[is_plain])]
    downward = [Edges(sources[:0], targets[:0], weights[:0])]
    upward_rows: dict[int, tuple[Integers, Values]] = {}

    def given_row(row: int) -> tuple[Integers, Values]:
        return targets[starts[row] : starts[row + 1]], weights[starts[row] : starts[row + 1]]

    row_weights = np.full(size, semiring.zero, dtype=weights.dtype)
    in_row = np.zeros(size, dtype=bool)
    leads_up = np.bincount(sources[is_plain], minlength=size) > 0
    entry_count = 0
    for row in cyclic_rows.tolist():
        columns, row_weights[given_row(row)[0]] = given_row(row)
        in_row[columns] = True
        pending = columns[(columns < row) & leads_up[columns]].tolist()
        while pending:
            via = heapq.heappop(pending)
            columns, onward = upward_rows.get(via) or given_row(via)
            detour = semiring.times(row_weights[via], onward)
            row_weights[columns] = semiring.plus(row_weights[columns], detour)
            fresh = columns[~in_row[columns]]
            if len(fresh):
                in_row[fresh] = True
                for column in fresh[(fresh < row) & leads_up[fresh]].tolist():
                    heapq.heappush(pending, column)

        columns = np.flatnonzero(in_row)
        lower, higher = columns[columns < row], columns[columns > row]
        loops[row] = semiring.star(row_weights[row])
        upward_rows[row] = higher, semiring.times(loops[row], row_weights[higher])
        leads_up[row] = len(higher) > 0
        upward.append(Edges(np.full(len(higher), row), *upward_rows[row]))
        looped = semiring.times(row_weights[lower], loops[lower])
        downward.append(Edges(np.full(len(lower), row), lower, looped))
        row_weights[columns], in_row[columns] = semiring.zero, False
        entry_count += len(columns)
        if entry_count > MOST_CLOSURE_ENTRIES:
            raise InputError("too many of the grammar's categories can begin with each other")
    return Factors(join_edges(upward), loops, join_edges(downward))


def join_edges(parts: list[Edges]) -> Edges:
    return Edges(*map(np.concatenate, zip(*parts, strict=True)))


def _pack(edges: Edges, size: int, semiring: Semiring, direction: int) -> Sweep:
    source_blocks, source_lanes = np.divmod(edges.sources, LANES)
    blocks, lanes = np.divmod(edges.targets, LANES)
    in_turn = source_blocks * LANES + (source_lanes if direction > 0 else LANES - 1 - source_lanes)
    pieces, examples = number_distinct(in_turn, blocks)
    weights = np.full(len(examples) * LANES, semiring.zero, dtype=edges.weights.dtype)
    weights[pieces * LANES + lanes] = edges.weights

    source_blocks, blocks = source_blocks[examples], blocks[examples]
    reaches, reach_examples = number_distinct(source_blocks, blocks // 64)
    reach_bits = np.zeros(len(reach_examples), np.int64)
    np.bitwise_or.at(reach_bits, reaches, 1 << (blocks.astype(np.int64) % 64))
    return Sweep(
        piece_starts=starts_from_rows(source_blocks, size // LANES).astype(np.uint32),
        sources=edges.sources[examples].astype(np.uint32),
        targets=(blocks * LANES).astype(np.uint32),
        weights=weights,
        reach_starts=starts_from_rows(source_blocks[reach_examples], size // LANES).astype(
            np.uint32
        ),
        reach_words=(blocks[reach_examples] // 64).astype(np.uint32),
        reach_bits=reach_bits,
    )


def factors_of(closure: Closure) -> Factors:
    return Factors(sweep_edges(closure.upward), closure.loops, sweep_edges(closure.downward))


def sweep_edges(sweep: Sweep) -> Edges:
    """Return the edges of a sweep of real or complex weights."""
    positions = np.flatnonzero(sweep.weights)
    pieces, lanes = np.divmod(positions, LANES)
    targets = sweep.targets[pieces] + lanes
    return Edges(sweep.sources[pieces].astype(np.int64), targets, sweep.weights[positions])
