"""The unit closure and the arcs of some tables, as straight lines of sums that have no branches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import (
    Flags,
    Integers,
    Values,
    rows_from_starts,
    starts_from_lengths,
    starts_from_rows,
    take_rows,
)
from pgdsl.parsing.exact.arithmetic import SUMS_AT_ONCE
from pgdsl.pcfg.tables.closures import Edges, Factors, factors_of, join_edges
from pgdsl.pcfg.tables.records import LANES, Tables

#: Groups are handled in *stretches* of this many, which stay in the processor's nearest caches.
#: One word of a bit set has a bit for each block of a stretch.
STRETCH = 64 * LANES
#: Sums of like length go together, but only within this many neighbours, which share their terms.
_NEIGHBOURS = 256
#: The slot that is always zero.
ZERO = 0


class Program(NamedTuple):
    """Sums over *slots*, each of which holds a value for `LANES` spans.

    The inputs fill the slots after `ZERO`. A *step* fills `SUMS_AT_ONCE` slots from its target on,
    with sums whose terms are interleaved, and padded with `ZERO`. The steps come in *stages*. After
    each, one stretch of the outputs is ready: first those of the items, then those of the awaited
    categories. The next stage uses the slots of those outputs again.
    """

    input_count: int
    slot_count: int
    stage_starts: Integers
    step_starts: Integers
    step_targets: Integers
    #: See `slot_numbers`.
    term_slots: Integers
    term_weights: Values
    #: For each group of arcs the slot of its item, and in a second row that of what it awaits.
    output_slots: Integers
    #: The slots of the categories that were asked for.
    category_slots: Integers


class Programs(NamedTuple):
    """What the inner kernel runs on. Its groups of arcs are in a given order, padded to blocks."""

    #: Where a token's weight for each category goes: to that category's input, and through the
    #: first level of unit rules. Those are many, and a token takes few of them.
    entry_starts: Integers
    entry_slots: Integers
    entry_weights: Values
    #: Its inputs are the categories.
    for_words: Program
    #: Its inputs are the groups, each summed over all ways to split a span.
    for_phrases: Program


def write_programs(tables: Tables, order: Integers, categories: Integers) -> Programs:
    """Return the programs of real or complex *tables*, which also give some *categories*."""
    arcs, targets = _arcs(tables, order), tables.group_targets[order]
    awaited, units = awaited_categories(tables)[order], tables.unit_parents
    levels = _closure_levels(factors_of(units))
    has_readers = np.zeros(len(tables.node_heads), bool)
    for sources in (categories, arcs.sources, *(level.sources for level in levels)):
        has_readers[sources] = True

    def write(inputs: Integers, levels: list[Edges]) -> Program:
        writer = _Writer(inputs, has_readers, units.loops.dtype)
        for level in levels:
            writer.add_to_nodes(level)
        items = arcs._replace(sources=writer.node_slots[arcs.sources])
        return writer.finish([items, writer.terms_of(awaited)], len(order), categories)

    every = np.arange(len(tables.categories))
    entries = join_edges([Edges(every, every, np.ones_like(units.loops)), levels[0]])
    entries = entries.select(np.argsort(entries.sources, kind="stable"))
    return Programs(
        starts_from_rows(entries.sources, len(every)).astype(np.uint32),
        slot_positions(entries.targets + 1),
        entries.weights,
        write(every, levels[1:]),
        write(targets, levels),
    )


def write_outer_program(tables: Tables, order: Integers, categories: Integers) -> Program:
    """Return the transpose of the programs of real *tables*, which also gives some *categories*.

    Its inputs are a row of items, a row of awaited categories, and the start symbol. Its only row
    of outputs is for the nodes that the groups lead to.
    """
    node_count, width, targets = len(tables.node_heads), row_width(len(order)), tables.group_targets
    # Each item is a node here, and so is the padding of the rows, which nothing reads.
    items = node_count + np.arange(width)
    awaited = np.append(awaited_categories(tables)[order], items[len(order) :])
    arcs = _arcs(tables, order).reversed()
    levels = [
        arcs._replace(sources=items[arcs.sources]),
        *_closure_levels(factors_of(tables.unit_parents).reversed()),
    ]
    # Most unit rules lead down to categories of words, whose outer weights are not wanted.
    is_wanted, has_readers = np.zeros((2, node_count + width), bool)
    is_wanted[targets] = is_wanted[categories] = has_readers[categories] = True
    for number in reversed(range(len(levels))):
        levels[number] = level = levels[number].select(is_wanted[levels[number].targets])
        is_wanted[level.sources] = has_readers[level.sources] = True
    writer = _Writer(np.concatenate([items, awaited, [tables.start]]), has_readers, np.dtype(float))
    for level in levels:
        writer.add_to_nodes(level)
    return writer.finish([writer.terms_of(targets[order])], len(order), categories)


def _arcs(tables: Tables, order: Integers) -> Edges:
    """Return the edges from nodes to the groups of their arcs, which are numbered in *order*."""
    groups = np.argsort(order)[tables.arc_groups]
    return Edges(tables.arc_lefts[: len(groups)], groups, tables.arc_weights)


def _closure_levels(factors: Factors) -> list[Edges]:
    return [*_levels(factors.upward), loop_edges(factors.loops), *_levels(factors.downward)]


def row_width(count: int) -> int:
    """Round *count* up to whole blocks: at least one, so that every program has a stage."""
    return max(1, -(-count // LANES)) * LANES


def awaited_categories(tables: Tables) -> Integers:
    """Return the category that each group of arcs awaits."""
    awaited = np.zeros(len(tables.group_targets), np.int64)
    awaited[tables.arc_groups] = rows_from_starts(tables.arc_starts)
    return awaited


def loop_edges(factors: Values) -> Edges:
    """Return the edges from a category to itself that multiply it by its factor."""
    looping = np.flatnonzero(factors != 1)
    return Edges(looping, looping, factors[looping] - 1)


def _levels(edges: Edges) -> Iterator[Edges]:
    """Yield acyclic *edges* in levels, of which each needs only the targets of earlier ones."""
    while len(edges.sources):
        must_wait = np.isin(edges.targets, edges.targets[np.isin(edges.sources, edges.targets)])
        yield edges.select(~must_wait)
        edges = edges.select(must_wait)


class _Writer:
    """Keeps the slot that holds each node's value so far. Its *terms* lead from slots to sums.

    A node that no sum reads is at most an output, so its terms are put off until its stage.
    """

    def __init__(self, inputs: Integers, has_readers: Flags, dtype: np.dtype) -> None:
        self.one, self.has_readers = np.ones(1, dtype), has_readers
        self.input_count = row_width(len(inputs))
        self.next_slot = self.slot_count = 1 + self.input_count
        self.put_off = [Edges(np.zeros(0, int), np.zeros(0, int), self.one[:0])]
        self.steps: list[tuple[Integers, Integers, Integers, Values]] = []
        terms = Edges(1 + np.arange(len(inputs)), inputs, self.one.repeat(len(inputs)))
        self.node_slots = self.sum(terms, len(has_readers))

    def add_to_nodes(self, edges: Edges) -> None:
        terms = edges._replace(sources=self.node_slots[edges.sources])
        is_read = self.has_readers[terms.targets]
        self.put_off.append(terms.select(~is_read))
        changed, rows = np.unique(terms.targets[is_read], return_inverse=True)
        added = terms.select(is_read)._replace(targets=rows)
        self.node_slots[changed] = self.sum(
            join_edges([self._so_far(changed), added]), len(changed)
        )

    def terms_of(self, nodes: Integers) -> Edges:
        """Return the terms of a sum for each of the *nodes*."""
        put_off = join_edges(self.put_off)
        order = np.argsort(put_off.targets, kind="stable")
        starts, found = take_rows(starts_from_rows(put_off.targets, len(self.node_slots)), nodes)
        added = put_off.select(order[found])._replace(targets=rows_from_starts(starts))
        return join_edges([self._so_far(nodes), added])

    def _so_far(self, nodes: Integers) -> Edges:
        return Edges(self.node_slots[nodes], np.arange(len(nodes)), self.one.repeat(len(nodes)))

    def sum(self, terms: Edges, count: int) -> Integers:
        """Add the steps that work out *count* sums, and return the slot of each."""
        slots, rows, weights = terms = terms.select(terms.sources != ZERO)
        results, lengths = np.full(count, ZERO), np.bincount(rows, minlength=count)
        is_copy = (lengths[rows] == 1) & (weights == 1)
        results[rows[is_copy]], lengths[rows[is_copy]] = slots[is_copy], 0
        summed = np.flatnonzero(lengths)
        summed = summed[np.lexsort((lengths[summed], np.arange(len(summed)) // _NEIGHBOURS))]
        results[summed] = self.next_slot + np.arange(len(summed))
        padded_lengths = np.pad(lengths[summed], (0, -len(summed) % SUMS_AT_ONCE))
        sizes = padded_lengths.reshape(-1, SUMS_AT_ONCE).max(axis=1, initial=0) * SUMS_AT_ONCE

        kept = np.flatnonzero(~is_copy)
        slots, rows, weights = terms.select(kept[np.argsort(rows[kept], kind="stable")])
        ranks = np.arange(len(rows)) - starts_from_lengths(lengths)[rows]
        steps, columns = np.divmod(results[rows] - self.next_slot, SUMS_AT_ONCE)
        places = starts_from_lengths(sizes)[steps] + ranks * SUMS_AT_ONCE + columns
        all_slots, all_weights = np.full(sizes.sum(), ZERO), self.one.repeat(sizes.sum())
        all_slots[places], all_weights[places] = slots, weights
        targets = self.next_slot + SUMS_AT_ONCE * np.arange(len(sizes))
        self.steps.append((sizes, targets, all_slots, all_weights))
        self.next_slot += len(padded_lengths)
        self.slot_count = max(self.slot_count, self.next_slot)
        return results

    def finish(self, outputs: list[Edges], group_count: int, categories: Integers) -> Program:
        width, first_free = row_width(group_count), self.next_slot
        stage_starts, output_slots = [0], np.zeros((len(outputs), width), np.int64)
        for terms, slots in zip(outputs, output_slots, strict=True):
            for first in range(0, width, STRETCH):
                own = terms.select(terms.targets // STRETCH == first // STRETCH)
                self.next_slot, count = first_free, min(STRETCH, width - first)
                slots[first : first + count] = self.sum(
                    own._replace(targets=own.targets - first), count
                )
                stage_starts.append(sum(len(sizes) for sizes, *_ in self.steps))
        sizes, targets, term_slots, weights = map(np.concatenate, zip(*self.steps, strict=True))
        return Program(
            self.input_count,
            self.slot_count,
            np.array(stage_starts, np.uint32),
            starts_from_lengths(sizes).astype(np.uint32),
            slot_positions(targets),
            slot_numbers(term_slots, self.slot_count),
            weights,
            slot_positions(output_slots),
            slot_positions(self.node_slots[categories]),
        )


def slot_positions(slots: Integers) -> Integers:
    """Return where *slots* begin among the values, which is how kernels name them."""
    return (slots * LANES).astype(np.uint32)


def slot_numbers(slots: Integers, slot_count: int) -> Integers:
    """Return the slots of terms in as few bytes as will do, which is quicker than by position."""
    return slots.astype(np.uint16 if slot_count <= 1 << 16 else np.uint32)
