"""What expectations read: a chart's probabilities as plain arrays, and the relations of categories.

Categories are numbered as in the tables. As in the chart, a weight is divided by the conditional
probabilities of the words that it covers, so a product that covers a prefix is a posterior.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from pgdsl.compute.arrays import Flags, Floats, Integers, Values, rows_from_starts
from pgdsl.compute.kernels import bare_kernel
from pgdsl.grammar.labels import shown_label, split_function
from pgdsl.parsing.exact.arithmetic import Probability, is_nonzero, times
from pgdsl.parsing.exact.chart import Chart
from pgdsl.parsing.structure.paths import Paths, add, follow, in_lanes, read, write_paths
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.tables.closures import Edges, factorise
from pgdsl.pcfg.tables.dotted_rules import dot_rules
from pgdsl.pcfg.tables.records import LANES
from pgdsl.pcfg.tables.semirings import PROBABILITY


class Items(NamedTuple):
    """The rules that are under way at one column, with their inner weights by origin."""

    groups: Integers
    awaited: Integers
    #: The node that the awaited category leads to, which is the head if no word can follow it.
    targets: Integers
    heads: Integers
    values: Values


class PrefixChart:
    """The first *length* words of the sentence in *chart*, which must keep its rows."""

    def __init__(self, chart: Chart, length: int) -> None:
        self.chart, self.length, self.size = chart, length, len(chart.tables.categories)

    @cached_property
    def predicted(self) -> Floats:
        """The forward weights, by position and category."""
        return np.ascontiguousarray(self.chart.predicted(self.length))

    @cached_property
    def words(self) -> Floats:
        """The weight of being the token, by position and category."""
        words, tokens = np.zeros((self.length, self.size)), self.chart.tokens
        for at in range(self.length):
            own = slice(tokens.firsts[at], tokens.stops[at])
            weights = tokens.weights[own] / self.chart.columns.weights[at]
            np.add.at(words[at], tokens.categories[own], weights)
        return words

    @cached_property
    def items(self) -> list[Items]:
        """The items of each column, with that after the last word if the chart had room."""
        return list(map(self._items, range(min(self.length + 1, self.chart.columns.built[0]))))

    def rows(self, end: int) -> tuple[Integers, Values]:
        """Return the nodes that end at a column, and their padded inner weights by origin."""
        columns = self.chart.columns
        nodes = columns.row_nodes[columns.row_starts[end] : columns.row_starts[end + 1]]
        values = columns.row_values[slice(*columns.row_value_starts[end : end + 2])]
        return nodes, values.reshape(len(nodes), _padded(end))

    def last_words(self, lasts: range) -> Floats:
        """Return by column and category, in a lane for each of *lasts*, the weight of being it."""
        count = min(lasts.stop, self.length)
        begins = in_lanes(count * self.size).reshape(count, self.size, LANES)
        for lane, last in enumerate(range(lasts.start, count)):
            begins[last, :, lane] = self.words[last]
        return begins

    def close_predicted(self, paths: Paths, column: int, weights: Floats) -> None:
        """Multiply *weights* by a left-corner closure, where it matters at *column*."""
        follow(Probability(), paths, weights, self.predicted[column] > 0)

    def _items(self, column: int) -> Items:
        columns = self.chart.columns
        first, stop = columns.segment_starts[column : column + 2]
        starts = columns.segment_item_starts[first : stop + 1]
        targets = columns.item_targets[starts[0] : starts[-1]]
        values = columns.item_values[slice(*columns.item_value_starts[column : column + 2])]
        return Items(
            columns.item_groups[starts[0] : starts[-1]],
            columns.segment_awaited[first + rows_from_starts(starts)],
            targets,
            self.chart.tables.node_heads[targets],
            values.reshape(len(targets), _padded(column)),
        )


def batches(first: int, stop: int) -> list[range]:
    """Return the positions from *first* up to *stop*, `LANES` at a time. The last cost the most."""
    starts = range(stop - LANES, first - LANES, -LANES)
    return [range(max(start, first), start + LANES) for start in reversed(starts)]


def sum_by_label(labels: Integers, predicted: Floats, begins: Floats) -> Floats:
    """Return by label and lane the expected number of open nodes that start at one column."""
    by_label = csc_array((predicted, labels, np.arange(len(labels) + 1)))
    return np.asarray(by_label @ begins)


@bare_kernel
def complete(items: Items, nodes: Integers, awaited: Floats, sums: Floats) -> None:
    """Add each item times its *awaited* weight to *sums*, by origin and the item's node."""
    ring = Probability()
    for item, node in enumerate(nodes):
        rest = read(awaited, items.awaited[item])
        if is_nonzero(ring, rest):
            for origin in range(min(len(sums), items.values.shape[1])):
                if items.values[item, origin]:
                    add(ring, sums[origin], node, times(ring, rest, items.values[item, origin]))


def _padded(length: int) -> int:
    return -(-length // LANES) * LANES


def shown_labels(compiled: CompiledGrammar) -> list[str | None]:
    """Return the label that trees show for each category of the tables, if any."""
    names = compiled.rules.categories
    return [
        shown_label(names[number], compiled.settings) if 0 <= number < len(names) else None
        for number in compiled.tables.categories.tolist()
    ]


class Relations:
    """Which categories trees show, their functions, and which can begin or make up another."""

    def __init__(self, compiled: CompiledGrammar) -> None:
        numbers, settings = compiled.tables.categories, compiled.settings
        self.size, labels = len(numbers), shown_labels(compiled)
        self.is_shown = np.array([label is not None for label in labels])
        self.functions = [split_function(each or "", settings.function_mark)[1] for each in labels]

        dotted = dot_rules(compiled)
        # The last place takes the end of a rule, and the tables' padding.
        renumbered = np.full(compiled.rules.category_count + 1, -1)
        renumbered[numbers] = np.arange(self.size)
        renumbered[-1] = -1
        heads, awaited = renumbered[dotted.heads], renumbered[dotted.awaited]
        first = np.flatnonzero((dotted.opening_weights > 0) & (heads >= 0) & (awaited >= 0))
        #: From a category to the first of its children that has words, and to the only such child.
        self.corners = Edges(heads[first], awaited[first], dotted.opening_weights[first])
        alone = self.corners._replace(
            weights=self.corners.weights * dotted.nothing_ahead[first + 1]
        )
        self.units = _select(alone, alone.weights > 0)

    def matrix(self, edges: Edges) -> "csr_array[np.float64]":
        """Return the matrix that takes a column of weights one step down *edges*."""
        return csr_array((edges.weights, (edges.targets, edges.sources)), (self.size, self.size))

    def downward(self, edges: Edges, passes: Flags) -> Paths:
        """Return the paths down *edges* that leave only from the categories in *passes*."""
        factors = factorise(_select(edges, passes[edges.sources]), self.size, PROBABILITY)
        return write_paths(factors)

    def upward(self, edges: Edges, passes: Flags) -> Paths:
        """Return the paths up *edges* that leave only from the categories in *passes*."""
        factors = factorise(_select(edges, passes[edges.targets]), self.size, PROBABILITY)
        return write_paths(factors.reversed())


def _select(edges: Edges, chosen: Flags) -> Edges:
    return Edges(*(column[chosen] for column in edges))
