"""The last pass: automata, lexicon and closures laid out as the kernel's tables."""

from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import (
    Integers,
    Values,
    number_distinct,
    rows_from_starts,
    starts_from_rows,
)
from pgdsl.compute.graphs import (
    find_components,
    find_reachable,
    group_positions,
    rank_for_elimination,
)
from pgdsl.pcfg.rule_table import RuleTable
from pgdsl.pcfg.tables.automata import (
    NOTHING,
    Arcs,
    WeightedArcs,
    factor_values,
    push_weights,
)
from pgdsl.pcfg.tables.closures import Edges, Factors, factorise
from pgdsl.pcfg.tables.minimising import shrink
from pgdsl.pcfg.tables.records import KEYS_AT_ONCE, LANES, Tables
from pgdsl.pcfg.tables.semirings import Semiring

#: Beyond this many lexical categories, neighbours share a row. That only filters less.
_MOST_LOOKAHEAD_ROWS = 511
#: A multiple of 64, and few enough for their bits to stay in the processor's cache.
_NODES_TRANSPOSED = 256
_LARGE_CYCLE = 1000


class Weighting(NamedTuple):
    """A rule table's weights in some semiring, with each category's empty and other trees."""

    semiring: Semiring
    rules: Values
    entries: Values
    empty: Values
    nonempty: Values


class PackedTables(NamedTuple):
    """Tables, and what re-estimation needs to trace them back; valid if no states were merged."""

    tables: Tables
    #: The position in `Arcs` of each arc of the tables, and of each of *units*.
    arc_origins: Integers
    unit_origins: Integers
    #: The position in the rule table of each entry of the tables.
    entry_origins: Integers
    #: From parent to child.
    units: Edges
    unit_children: Factors


def pack_tables(
    table: RuleTable, arcs: Arcs, weighting: Weighting, *, merge: bool = True, predicts: bool = True
) -> PackedTables:
    """Return the tables for the automata *arcs* of *table*, weighted by *weighting*.

    Unless it *predicts*, a kernel needs no left-corner closure, which takes most of the time here.
    """
    semiring = weighting.semiring
    values = factor_values(weighting.rules, weighting.empty, semiring)
    weighted = push_weights(arcs, values, weighting.nonempty, semiring)
    origins = np.flatnonzero(weighted.weights != semiring.zero)
    weighted = weighted.select(origins)
    if merge:
        weighted = shrink(weighted, arcs.node_depths, semiring)

    begins = weighted.select(weighted.lefts < table.category_count)
    rest = np.where(begins.awaited == NOTHING, semiring.one, weighting.nonempty[begins.awaited])
    corners = Edges(
        arcs.node_heads[begins.targets], begins.lefts, semiring.times(begins.weights, rest)
    )
    categories = _order_categories(table, arcs, weighted, corners)
    size = -(-len(categories) // LANES) * LANES
    nodes = np.concatenate((weighted.lefts, weighted.targets))
    states = np.unique(nodes[nodes >= table.category_count])
    # One more than there are nodes, so that NOTHING keeps its number.
    renumbered = np.full(len(arcs.node_heads) + 1, NOTHING)
    renumbered[categories] = np.arange(len(categories))
    renumbered[states] = size + np.arange(len(states))
    node_heads = np.append(np.arange(size), renumbered[arcs.node_heads[states]])
    lefts, awaited, targets = (renumbered[column] for column in weighted[:3])
    corners = Edges(renumbered[corners.sources], renumbered[corners.targets], corners.weights)

    unit_arcs = np.flatnonzero(awaited == NOTHING)
    units = Edges(targets[unit_arcs], lefts[unit_arcs], weighted.weights[unit_arcs])
    unit_children = factorise(units, size, semiring)

    binary_arcs = np.lexsort((lefts, targets, awaited))[len(unit_arcs) :]
    binary = WeightedArcs(lefts, awaited, targets, weighted.weights).select(binary_arcs)
    groups, group_examples = number_distinct(binary.awaited, binary.targets)

    entry_categories = renumbered[table.entry_categories]
    entries = np.flatnonzero((entry_categories != NOTHING) & (weighting.entries != semiring.zero))
    entry_terminals = rows_from_starts(table.entry_starts)[entries]
    from_states = binary.lefts >= size
    lookaheads, lookahead_rows = _lookaheads(
        len(node_heads),
        np.append(corners.sources, binary.lefts[from_states]),
        np.append(corners.targets, binary.awaited[from_states]),
        np.unique(entry_categories[entries]),
    )

    if not predicts:
        corners = Edges(*(column[:0] for column in corners))
    tables = Tables(
        start=int(renumbered[table.start]),
        empty_sentence=weighting.empty[[table.start]],
        categories=np.append(categories, np.full(size - len(categories), NOTHING)),
        node_heads=_compact(node_heads),
        entry_starts=_compact(starts_from_rows(entry_terminals, len(table.entry_starts) - 1)),
        entry_categories=_compact(entry_categories[entries]),
        entry_weights=weighting.entries[entries],
        lookaheads=lookaheads,
        lookahead_rows=_compact(lookahead_rows[:size]),
        arc_starts=_compact(starts_from_rows(binary.awaited, size)),
        arc_lefts=_compact(np.pad(binary.lefts, (0, KEYS_AT_ONCE))),
        arc_groups=_compact(groups),
        arc_weights=binary.weights,
        group_targets=_compact(binary.targets[group_examples]),
        left_corners=factorise(corners, size, semiring).pack(semiring),
        unit_parents=unit_children.reversed().pack(semiring),
    )
    return PackedTables(
        tables, origins[binary_arcs], origins[unit_arcs], entries, units, unit_children
    )


def _compact(indices: Integers) -> Integers:
    """Unsigned indices spare the kernel numba's test for negative ones."""
    return indices.astype(np.uint32)


def _order_categories(
    table: RuleTable, arcs: Arcs, weighted: WeightedArcs, corners: Edges
) -> Integers:
    """Return the categories in use, in an order that keeps the closures' factors sparse."""
    count = table.category_count
    mentioned = (weighted.lefts, weighted.awaited, arcs.node_heads[weighted.targets], [table.start])
    nodes = np.concatenate(mentioned)
    used = np.flatnonzero(np.bincount(nodes[(nodes != NOTHING) & (nodes < count)]))

    _, distinct = number_distinct(corners.sources, corners.targets)
    parents, children = corners.sources[distinct], corners.targets[distinct]
    components = find_components(count, parents, children)
    # Within a cycle the least connected go first. The grading is coarse, so that categories with
    # like names, which tend to have like rules, stay in one block.
    paths_through = np.bincount(parents, minlength=count) * np.bincount(children, minlength=count)
    grades = np.log2(1 + paths_through * components.cyclic) // 3
    ranks = -components.heights
    core = components.numbers == np.bincount(components.numbers).argmax()
    if core.sum() > _LARGE_CYCLE:
        # Each category of a cycle inherits the edges to all that come after it. So what lies
        # below a large one goes before it, children first, and is reached on the way down.
        is_below = find_reachable(count, parents, children, int(core.argmax()))
        ranks = np.where(is_below, 1 + components.heights, ranks)
        grades[core] = rank_for_elimination(count, parents, children, core)
    return np.asarray(used[np.lexsort((grades[used], ranks[used]))])


def _lookaheads(
    node_count: int, sources: Integers, targets: Integers, lexical: Integers
) -> tuple[Integers, Integers]:
    """Return the bit sets of nodes that lead to each row's *lexical* categories, and those rows."""
    row_count = min(len(lexical), _MOST_LOOKAHEAD_ROWS)
    rows = np.full(node_count, row_count)
    rows[lexical] = np.arange(len(lexical)) * row_count // max(len(lexical), 1)

    _, distinct = number_distinct(sources, targets)
    sources, targets = sources[distinct], targets[distinct]
    numbers, heights, _ = find_components(node_count, sources, targets)
    reached = np.zeros((node_count, row_count // 64 + 1), dtype="<i8")
    np.bitwise_or.at(reached, (numbers[lexical], rows[lexical] // 64), 1 << (rows[lexical] % 64))
    for level in group_positions(heights[sources]):
        np.bitwise_or.at(reached, numbers[sources[level]], reached[numbers[targets[level]]])

    blocks = []
    for start in range(0, node_count, _NODES_TRANSPOSED):
        block = reached[numbers[start : start + _NODES_TRANSPOSED]]
        by_node = np.unpackbits(block.view(np.uint8), axis=1, bitorder="little")
        by_row = np.ones((row_count + 1, -(-len(block) // 64) * 64), dtype=np.uint8)
        by_row[:row_count, : len(block)] = by_node[:, :row_count].T
        blocks.append(np.packbits(by_row, axis=1, bitorder="little"))
    return np.hstack(blocks).view("<i8"), rows
